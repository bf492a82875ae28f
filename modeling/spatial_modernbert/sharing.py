"""One long file's pages among several processes, for a run that has more workers than files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from .inference.document import Document
from .inference.extraction import Extractor, Progress, Seen
from .inference.page import InputError, Page
from .inference.page_reading import Reader
from .inference.reading import Source, open_pages, source_name
from .inference.threads import ONE_BLAS_THREAD
from .loading import cached_extractor
from .worker import TIMEOUT, Tell
from .workers import Lost, in_workers, stop_spare

SeenPage = tuple[Page, Seen | None]

LEAST_PAGES = 100  # starting a process takes as long as reading 30
PAGES_A_JOB = 8
PAGED_SUFFIXES = (".pdf", ".tif", ".tiff")  # other files are parsed whole, which each process would repeat


@dataclass
class Seeing:
    """Reads pages and runs the model on them. The file stays open, as its fonts serve many pages."""

    model: str | None
    path: str
    password: str | None
    indices: Sequence[int]

    def prepare(self) -> None:
        self.extractor, self.opened = cached_extractor(self.model, None), ExitStack()
        self.pages = self.opened.enter_context(open_pages(self.path, self.password))

    def __call__(self, start: int, tell: Tell) -> list[SeenPage]:
        chosen, seen = (self.pages[index] for index in self.indices[start : start + PAGES_A_JOB]), []
        with ONE_BLAS_THREAD:
            for page in self.extractor.see(self.extractor.reader, chosen):
                seen.append(page)
                tell(start + len(seen), 1)
        return seen


class Sharer(Extractor):
    """All that needs more than one page is done here, in order, so the Document is that of one process."""

    def __init__(self, extractor: Extractor, model: str | None, processes: int, timeout: float) -> None:
        super().__init__(extractor.reader)
        self.model, self.processes, self.timeout = model, processes, timeout
        self.shared: Iterator[SeenPage]  # the pages that the other processes read

    def extract(self, source: Source, *, progress: Progress = iter, **options: Any) -> Document:
        def own_pages(indices: Sequence[int]) -> Iterable[int]:
            if len(indices) < LEAST_PAGES or not path.lower().endswith(PAGED_SUFFIXES):
                return progress(indices)
            self.shared = self.seen_by_others(Seeing(self.model, path, options.get("password"), indices), progress)
            return ()

        path = source_name(source) or ""
        self.shared = iter(())
        return super().extract(source, progress=own_pages, **options)

    def see(self, reader: Reader, pages: Iterable[Page]) -> Iterator[SeenPage]:
        yield from super().see(reader, pages)
        yield from self.shared

    def seen_by_others(self, seeing: Seeing, progress: Progress) -> Iterator[SeenPage]:
        counted, done = iter(progress(seeing.indices)), -1

        def reach(count: int) -> None:
            """`progress` takes a page for done when the next is asked for."""
            nonlocal done
            for _ in range(done, count):
                next(counted, None)
            done = max(done, count)

        starts = range(0, len(seeing.indices), PAGES_A_JOB)
        with closing(in_workers(seeing, starts, self.processes, self.timeout, reach)) as results:
            for start, result in zip(starts, results, strict=True):
                if isinstance(result, Lost):
                    raise InputError(result.cause)
                reach(start + len(result))
                yield from result
        stop_spare()  # it holds the file open


def extractor_for(
    model: str | os.PathLike[str] | None, device: str | None, processes: int, timeout: float = TIMEOUT
) -> Extractor:
    if processes < 1:
        raise InputError(f"workers must be at least 1, not {processes!r}")
    extractor = cached_extractor(model, device)
    if processes == 1 or device not in (None, "cpu"):  # a GPU wants all the pages in its batches
        return extractor
    return Sharer(extractor, os.fspath(model) if model else None, processes, timeout)
