"""A file in, a Document out, with whichever engine runs the network."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from .arranging import arranged
from .checks import run_checks
from .confidence import calibrate
from .document import UNNAMED, Document, PageInfo
from .fields import finish
from .finding import Findings, find_all
from .join_parts import Sheet
from .joining import Joiner
from .layout import Layout, page_to_layout
from .page import InputError, Page
from .page_errors import page_errors
from .page_fields import PageResult, findings_to_result
from .page_reading import Reader
from .page_tables import rounded
from .reading import PageChoice, Source, open_pages, page_indices, parse_pages, source_name
from .row_roles import close_sections
from .threads import ONE_BLAS_THREAD
from .values import Evidence

Progress = Callable[[Sequence[int]], Iterable[int]]  # wraps the page indices, as tqdm does
Watch = Callable[[Page, Findings], None]  # is shown what the model said of each page that has words


class Seen(NamedTuple):
    """What the model made of a page that has words."""

    upright: Page
    layout: Layout
    findings: Findings


def prepared(page: Page) -> tuple[Page, Layout]:
    upright = arranged(page)
    return upright, page_to_layout(upright)


class Extractor:
    """Pages go through a batch at a time, so that a long document is never held whole."""

    def __init__(self, reader: Reader) -> None:
        self.own_reader = reader

    @property
    def reader(self) -> Reader:
        return self.own_reader

    def extract(
        self,
        source: Source,
        *,
        pages: PageChoice = None,
        join: bool = True,
        words: bool = False,
        password: str | None = None,
        progress: Progress = iter,
        watch: Watch | None = None,
    ) -> Document:
        """Raises InputError if no page can be read."""
        name, ranges = source_name(source), parse_pages(pages)
        try:
            with open_pages(source, password) as all_pages:
                chosen = (all_pages[index] for index in progress(page_indices(ranges, len(all_pages))))
                document = self.pages_to_document(chosen, len(all_pages), join=join, words=words, watch=watch)
        except InputError as error:
            raise InputError(f"{name or UNNAMED}: {error}") from error
        document.source = name
        if all(page.text_source is None for page in document.pages):
            others = len(document.pages) - 1
            raise InputError(page_errors(document)[0] + f". None of the {others + 1} pages can be read" * bool(others))
        return document

    def pages_to_document(
        self, pages: Iterable[Page], count: int, *, join: bool = True, words: bool = False, watch: Watch | None = None
    ) -> Document:
        """`count` is the number of pages in their file."""
        document, evidence, joiner = Document(source=None, pages=[], tables=[]), Evidence(), Joiner(count, join=join)
        reader = self.reader
        config = reader.network.config
        with ONE_BLAS_THREAD:
            for page, seen in self.see(reader, pages):
                document.pages.append(page_info(page, words))
                if not seen:
                    joiner.skip(page)
                    continue
                if watch:
                    watch(page, seen.findings)
                evidence.observe([page.words[word] for word in seen.layout.order.tolist()])
                result = findings_to_result(page=page, labels=config.labels, **seen._asdict())
                joiner.add(Sheet(page, seen.upright, seen.layout, result))
        fill_document(document, joiner.finish(), evidence)
        calibrate(document, config.calibration)
        if not words:
            drop_word_indices(document)
        return document

    def see(self, reader: Reader, pages: Iterable[Page]) -> Iterator[tuple[Page, Seen | None]]:
        remaining = iter(pages)
        while batch := list(islice(remaining, reader.network.batch_size)):
            ready = [prepared(page) for page in batch if page.words]
            seen = (Seen(*own, findings) for own, findings in zip(ready, find_all(reader, ready), strict=True))
            for page in batch:
                yield page, next(seen) if page.words else None


def fill_document(document: Document, results: Sequence[PageResult], evidence: Evidence) -> None:
    """Values are read after joining, so that a column's evidence on one page counts on all."""
    for result in results:
        document.tables += result.tables
        document.key_values += result.pairs
        document.line_items += result.items
    for table in document.tables:
        close_sections(table)
    guesses = [guess for result in results for guess in result.guesses]
    finish(document, [result.types for result in results], guesses, evidence)
    document.checks = run_checks(document)


def drop_word_indices(document: Document) -> None:
    regions = (region for table in document.tables for region in table.regions)
    for span in chain(document.spans(), *(region.merged or () for region in regions)):
        span.words = None
    for pair in document.key_values:
        pair.key_words = None


def page_info(page: Page, with_words: bool) -> PageInfo:
    width, height = rounded([page.width, page.height], page)
    info = PageInfo(page=page.number, width=width, height=height, text_source=page.text_source, error=page.error)
    info.watermark = page.watermark
    if not with_words:
        return info
    level = page.level
    return replace(
        info,
        words=page.words,
        boxes=rounded(page.boxes, page),
        angles=page.angles.tolist() if page.angles.any() else None,
        bold=None if page.bold is None else page.bold.tolist(),
        looks=None if page.looks is None else page.looks.tolist(),
        rules=rounded(page.rules, page) or None,
        level={"boxes": rounded(level.boxes, page), "rules": rounded(level.rules, page)} if level else None,
    )
