"""Writes a batch of Documents to standard output, one file or a folder."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain, count
from pathlib import Path
from shutil import get_terminal_size
from tempfile import TemporaryDirectory
from typing import TextIO

from ..inference.document import Document
from .csv_text import table_to_csv
from .terminal_text import document_to_text, no_tables_note

FILE_WIDTH = 160  # columns, where there is no terminal to fit
RESULT_MARK = ".tables"  # in the name of each file written to a folder, so that no input is overwritten


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"

    @classmethod
    def for_output(cls, output: str | None) -> Format:
        return {".json": cls.JSON, ".jsonl": cls.JSON, ".csv": cls.CSV}.get(
            Path(output or "").suffix.lower(), cls.TABLE
        )


def document_to_parts(document: Document, form: Format, width: int = FILE_WIDTH) -> dict[str, str]:
    """Each text that the format makes of a Document, by the ending of its file name."""
    if form is Format.CSV:
        return {f"-{number}.csv": table_to_csv(table) for number, table in enumerate(document.tables, 1)}
    if form is Format.JSON:
        return {".json": json.dumps(document.to_dict()) + "\n"}
    return {".txt": document_to_text(document, width)}


@contextmanager
def whole_file(path: Path) -> Iterator[TextIO]:
    """The file appears complete or not at all."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / path.name
        # Excel needs the byte-order mark to read a CSV file as UTF-8.
        with draft.open("w", encoding="utf-8-sig" if path.suffix.lower() == ".csv" else "utf-8", newline="") as file:
            yield file
        draft.replace(path)


def write_stream(documents: Iterable[Document], form: Format, file: TextIO) -> None:
    width, separator = get_terminal_size().columns if file.isatty() else FILE_WIDTH, ""
    for document in documents:
        for text in document_to_parts(document, form, width).values():
            file.write(separator + text)
            file.flush()
            separator = "\r\n" if form is Format.CSV else ""


def write_folder(documents: Iterable[Document], form: Format, folder: Path) -> None:
    used: set[str] = set()
    for document in documents:
        stem = Path(document.source or "document").stem
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}").casefold() not in used)
        used.add(name.casefold())
        for ending, text in document_to_parts(document, form).items():
            with whole_file(folder / f"{name}{RESULT_MARK}{ending}") as file:
                file.write(text)


def noting_no_tables(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        sys.stderr.write(no_tables_note(document))
        yield document


def write_documents(documents: Iterable[Document], form: Format, output: str | None) -> None:
    """None and "-" are standard output. A folder is one that exists, ends in a slash, or is new and has no suffix."""
    if form is Format.CSV:  # which has no way to say that there are none
        documents = noting_no_tables(documents)
    if output is None or output == "-":
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        write_stream(documents, form, sys.stdout)
        return
    path, remaining = Path(output), iter(documents)
    if path.is_dir() or output.endswith(("/", "\\")) or not (path.suffix or path.exists()):
        write_folder(remaining, form, path)
    elif (first := next(remaining, None)) is not None:  # a run that reads nothing leaves an earlier result alone
        is_device = path.exists() and not path.is_file()
        with path.open("w", encoding="utf-8", newline="") if is_device else whole_file(path) as file:
            write_stream(chain([first], remaining), form, file)
