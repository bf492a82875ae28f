"""Many inputs through worker processes, where a bad one costs only itself."""

from __future__ import annotations

import os
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .folders import find_files
from .inference.document import UNNAMED, Document
from .inference.page import InputError
from .inference.page_errors import UnreadableInputWarning, page_errors
from .inference.picture_reader import portable
from .inference.reading import PageChoice, Source, parse_pages, source_name
from .worker import TIMEOUT, Tell
from .workers import Lost, in_workers

# A step that is not a page takes a time that grows with the file, and so does the time allowed for it.
BYTES_A_TIMEOUT = 10_000_000  # to open it
PAGES_A_TIMEOUT = 50  # to join, check and write it


def size_of(source: Source) -> int:
    with suppress(OSError, ValueError):
        if name := source_name(source):
            return Path(name).stat().st_size
    return len(source) if isinstance(source, bytes | bytearray) else 0


def told(pages: Sequence[int], tell: Tell) -> Iterator[int]:
    """Tells the parent how many pages are done, and of how many."""
    for done, page in enumerate(pages):
        tell((done, len(pages)), 1)
        yield page
    tell((len(pages), len(pages)), 1 + len(pages) / PAGES_A_TIMEOUT)


@dataclass
class FileReading:
    """What a worker does with each input. The model is loaded there alone."""

    model: str | None
    device: str | None
    options: dict[str, Any]
    timeout: float = field(default=TIMEOUT, kw_only=True)
    processes_a_file: int = field(default=1, kw_only=True)

    def prepare(self) -> None:
        from .sharing import extractor_for

        self.extractor = extractor_for(self.model, self.device, self.processes_a_file, self.timeout)

    def read(self, source: Source, tell: Tell, **more_options: Any) -> Document:
        tell((0, 0), 1 + size_of(source) / BYTES_A_TIMEOUT)
        options: dict[str, Any] = {"progress": lambda pages: told(pages, tell)} | self.options | more_options
        try:
            return self.extractor.extract(source, **options)
        except InputError as error:
            return Document(source=source_name(source), pages=[], tables=[], error=str(error))

    def __call__(self, job: Any, tell: Tell) -> Any:
        return self.read(job, tell)


def read_in_workers(
    reading: FileReading, jobs: Iterator[Any], workers: int, watch: Callable[[Any], None] = lambda note: None
) -> Generator[Any]:
    """With fewer files than workers, those left over share the pages of the long files."""
    first = list(islice(jobs, workers))
    reading.processes_a_file = workers // max(len(first), 1)
    return in_workers(reading, chain(first, jobs), workers, reading.timeout, watch)


def lost_to_document(lost: Lost, name: str | None) -> Document:
    return Document(source=name, pages=[], tables=[], error=f"{name or UNNAMED}: {lost.cause}")


def errors_of(document: Document) -> list[str]:
    return [document.error] if document.error else page_errors(document)


def warn(message: str) -> None:
    warnings.warn(message, UnreadableInputWarning, stacklevel=3)


def extract_many(
    sources: Iterable[Source] | str | os.PathLike[str],
    *,
    workers: int = 1,
    timeout: float = TIMEOUT,
    pages: PageChoice = None,
    join: bool = True,
    words: bool = False,
    password: str | None = None,
    model: str | os.PathLike[str] | None = None,
    device: str | None = None,
) -> Iterator[Document]:
    """A Document for each source, in their order, as `extract` gives it. A folder stands for the documents below it.

    The sources are read in other processes. One that cannot be read, or that crashes or hangs its process, gives a
    warning and a Document with only an `error`.

    Args:
        workers: how many sources are read at once. Each worker holds a model.
        timeout: seconds after which a page that makes no progress counts as hung.
    """
    if workers < 1 or not timeout > 0:
        raise InputError(f"workers must be at least 1 and timeout above 0, not {workers!r} and {timeout!r}")
    pages = list(pages) if isinstance(pages, Iterator) else pages
    parse_pages(pages)
    options = {"pages": pages, "join": join, "words": words, "password": password}
    reading = FileReading(os.fspath(model) if model else None, device, options, timeout=timeout)
    is_one = isinstance(sources, str | bytes | bytearray | Mapping) or not isinstance(sources, Iterable)
    return sources_to_documents([sources] if is_one else sources, reading, workers)  # type: ignore[arg-type]


def sendable(source: Source) -> Source:
    if hasattr(source, "getbands"):  # a PIL image
        with suppress(InputError):  # sending or reading it will name the error
            return portable(source)
    return bytes(source) if isinstance(source, memoryview) else source


def sources_to_documents(sources: Iterable[Source], reading: FileReading, workers: int) -> Iterator[Document]:
    names: deque[str | None] = deque()  # of the sources whose results are still to come

    def jobs() -> Iterator[Source]:
        for given in sources:
            name = source_name(given)
            for source in [given] if name is None else find_files([name], warn):
                names.append(source_name(source))
                yield sendable(source)

    with closing(read_in_workers(reading, jobs(), workers)) as results:
        for result in results:
            name = names.popleft()
            document = lost_to_document(result, name) if isinstance(result, Lost) else result
            for message in errors_of(document):
                warn(message)
            yield document
