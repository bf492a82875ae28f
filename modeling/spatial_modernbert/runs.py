"""One run of `extract`: files in, results written, and what an earlier run has done skipped."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, Protocol

from .batch import FileReading, errors_of, lost_to_document, read_in_workers
from .exports.files import Destination, Names, file_digest
from .exports.formats import Format
from .exports.terminal_text import no_tables_note
from .exports.writing import Writer, document_to_line
from .inference.document import Document
from .inference.page import InputError
from .receipts import Receipts
from .worker import Tell
from .workers import Lost


class Display(Protocol):
    def error(self, message: str) -> None: ...
    def remark(self, message: str) -> None: ...
    def track(self, items: Sequence[Any], unit: str) -> Iterator[Any]: ...
    def show_pages(self, counts: tuple[int, int]) -> None: ...
    def hide_bars(self) -> None: ...


@dataclass
class Outcome:
    errors: list[str]
    remark: str = ""
    is_read: bool = True
    content: Any = None  # for an output that all share: the Document, or its line if the format is JSON


@dataclass
class Saving(FileReading):
    """A worker also writes a document's own files: a workbook or an overlay takes longer than the reading."""

    destination: Destination
    receipts: Receipts | None
    is_alone: bool

    def __call__(self, job: tuple[str, str], tell: Tell) -> Outcome | Exception:
        source, name = job
        digest = file_digest(source) if self.receipts else ""  # first, so that a change during the reading shows later
        document = self.read(source, tell)
        outcome, line = self.document_to_outcome(document), ""
        writer = Writer(self.destination, self.options["password"], outcome.errors.append)
        try:
            if self.destination.path and self.destination.has_files_for_each:
                writer.write_own_files(document, self.destination.path, name, is_alone=self.is_alone)
            elif self.receipts:
                line = outcome.content if isinstance(outcome.content, str) else document_to_line(document)
            if self.receipts and digest and not outcome.errors:
                self.receipts.write(name, source, digest, writer.written, line)
        except (InputError, OSError) as error:  # a full disk, say, is no fault of this file, and ends the run
            return error
        return outcome

    def document_to_outcome(self, document: Document) -> Outcome:
        outcome, form = Outcome(errors_of(document), is_read=not document.error), self.destination.form
        if outcome.is_read and form in (Format.CSV, Format.LONG):  # which have no way to say that there are none
            outcome.remark = no_tables_note(document).strip()
        if not self.destination.has_files_for_each:  # each line of JSON is a file that was read
            outcome.content = document_to_line(document) * outcome.is_read if form is Format.JSON else document
        return outcome

    def earlier_outcome(self, name: str) -> Outcome:
        if self.destination.has_files_for_each or not self.receipts:
            return Outcome([])
        line = self.receipts.line(name)
        if self.destination.form is Format.JSON:
            return Outcome([], content=line)
        return self.document_to_outcome(Document.from_dict(json.loads(line)))


def receipt_names(files: Iterable[str]) -> Iterator[str]:
    """A file that is named twice has two, or two workers might write one at the same time."""
    counts = Counter[str]()
    for file in files:
        yield f"{file}\0{counts[file]}" if counts[file] else file
        counts[file] += 1


def files_to_outcomes(files: Sequence[str], saving: Saving, display: Display, workers: int) -> Generator[Outcome]:
    destination, receipts = saving.destination, saving.receipts
    names = list(map(Names(destination.taken).new, files) if destination.has_files_for_each else receipt_names(files))
    to_do = [True] * len(files)
    if receipts and receipts.folder.is_dir():
        compared = zip(display.track(files, "files compared"), names, strict=True)
        to_do = [not receipts.is_done(name, file) for file, name in compared]
        if done := to_do.count(False):
            display.remark(f"{destination.path}: {done:,} of {len(files):,} files were done before")
    jobs = compress(zip(files, names, strict=True), to_do)
    with closing(read_in_workers(saving, jobs, workers, display.show_pages)) as results:
        for file, name, is_due in zip(display.track(files, "files"), names, to_do, strict=True):
            outcome = next(results) if is_due else saving.earlier_outcome(name)
            if isinstance(outcome, Exception):
                raise outcome
            if isinstance(outcome, Lost):
                outcome = saving.document_to_outcome(lost_to_document(outcome, file))
            if destination.is_stream:
                display.hide_bars()
            display.show_pages((0, 0))
            for message in outcome.errors:
                display.error(message)
            if outcome.remark:
                display.remark(outcome.remark)
            yield outcome


def write_as_one(outcomes: Iterator[Outcome], destination: Destination) -> bool:
    """A run that reads nothing leaves an earlier result alone, and gives False."""
    first = []
    for outcome in outcomes:
        first.append(outcome)
        if outcome.is_read:
            break
    else:
        return False
    contents: Iterable[Any] = (outcome.content for outcome in chain(first, outcomes))
    if destination.form is Format.JSON:
        Writer(destination).write_texts(contents, destination.path)
    else:
        Writer(destination).write(contents)
    return True


def run_files(
    files: Sequence[str], reading: FileReading, destination: Destination, display: Display, workers: int
) -> None:
    """One file alone leaves no receipt."""
    receipts = None
    if destination.path and not destination.is_stream and len(files) > 1:
        receipts = Receipts.beside(destination.path, reading, destination)
    saving = Saving(**vars(reading), destination=destination, receipts=receipts, is_alone=len(files) == 1)
    outcomes = files_to_outcomes(files, saving, display, workers)
    with closing(outcomes):
        if destination.has_files_for_each:
            for _ in outcomes:
                pass
        elif write_as_one(outcomes, destination) and receipts:
            receipts.keep_only(receipt_names(files))
