"""The `table-extraction` pipeline: a file in, a Document out."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from typing import Any

from transformers import Pipeline

from .arranging import arranged
from .checks import run_checks
from .confidence import calibrate
from .configuration_spatial_modernbert import TASK
from .document import UNNAMED, Document, PageInfo
from .fields import finish
from .finding import Findings, find
from .join_parts import Sheet
from .joining import Joiner
from .layout import page_to_layout
from .page import InputError, Page
from .page_errors import UnreadableInputWarning, page_errors, warn_of_page_errors
from .page_fields import PageResult, findings_to_result
from .page_tables import rounded
from .reading import PageChoice, Source, open_pages, page_indices, parse_pages, source_name
from .repo_saving import ReplacesWeights
from .row_roles import close_sections
from .threads import ONE_THREAD
from .values import Evidence

OPTIONS = ("pages", "join", "words", "password")

Progress = Callable[[Sequence[int]], Iterable[int]]  # wraps the page indices, as tqdm does
Watch = Callable[[Page, Findings], None]  # is shown what the model said of each page that has words


class TableExtractionPipeline(ReplacesWeights, Pipeline):
    """Takes a PDF, a picture, words or an OCR file, or a list of those, and gives `Document.to_dict()`.

    The steps `preprocess`, `_forward` and `postprocess` handle one page, so that a long document is never held whole.
    In a list, a file that cannot be read gives a Document with no pages and an `error`, and the others are done.
    """

    _load_processor: Any = True
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    model: Any
    processor: Any

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(options.keys() - {*OPTIONS}):
            raise TypeError(f"{TASK} has no option {unknown[0]!r}; its options are {', '.join(OPTIONS)}")
        return options, {}, {}

    def __call__(self, inputs: Any, *args: Any, **options: Any) -> Any:
        if isinstance(inputs, list | tuple):
            return super().__call__(list(inputs), *args, **options) if inputs else []
        return super().__call__(inputs, *args, **options)

    def run_single(self, inputs: Source, options: dict[str, Any], *_: Any) -> dict[str, Any]:
        return warn_of_page_errors(self.extract(inputs, **options)).to_dict()

    def get_iterator(
        self, inputs: Any, num_workers: int, batch_size: int, options: dict[str, Any], *_: Any
    ) -> Iterator[dict[str, Any]]:
        parse_pages(options.get("pages"))  # a bad option is the caller's fault, not each file's
        for source in inputs:
            try:
                yield self.run_single(source, options)
            except InputError as error:
                warnings.warn(str(error), UnreadableInputWarning, stacklevel=2)
                yield Document(source=source_name(source), pages=[], tables=[]).to_dict() | {"error": str(error)}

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
        for page in pages:
            document.pages.append(page_info(page, words))
            if not page.words:
                joiner.skip(page)
                continue
            state = self._forward(self.preprocess(page))
            if watch:
                watch(page, state["findings"])
            evidence.observe([page.words[word] for word in state["layout"].order.tolist()])
            joiner.add(Sheet(page, state["upright"], state["layout"], self.postprocess(state)))
        fill_document(document, joiner.finish(), evidence)
        calibrate(document, self.model.config.calibration)
        if not words:
            drop_word_indices(document)
        return document

    def preprocess(self, page: Page) -> dict[str, Any]:  # type: ignore[override]
        upright = arranged(page)
        return {"page": page, "upright": upright, "layout": page_to_layout(upright)}

    def _forward(self, state: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        with ONE_THREAD if self.model.config.positions == "words" else nullcontext():
            return state | {"findings": find(self.model, self.processor, state["upright"], state["layout"])}

    def postprocess(self, state: dict[str, Any]) -> PageResult:  # type: ignore[override]
        return findings_to_result(labels=self.model.config.labels, **state)

    def save_pretrained(self, save_directory: Any, **options: Any) -> None:
        """The base class would leave the processor out."""
        self.model.save_pretrained(save_directory, processor=self.processor, **options)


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
