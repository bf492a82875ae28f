"""Generated pages, printed by the browser, with their whole truth moved onto the printed words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import partial
from random import Random

import numpy as np

from ...inference.page import Array, Page, hull
from ..annotated import AnnotatedPage, Record, table_words
from ..converters.samples import KeptPdf
from ..generator.canvas import Canvas
from .browser import Printer
from .canvas_html import SHARED_CSS, canvas_to_html, gaps
from .cell_joins import DoubtError
from .looks import Look
from .printed_pages import pdf_to_records

TABLE_CLEARANCE = 2  # points at a table's sides that other text must leave free


def check_apart(page: Page, tables: list[list[int]]) -> None:
    """`tables` are their words."""
    boxes = page.boxes
    if (boxes[:, :2] < 0).any() or (boxes[:, 2:] > [page.width - 2, page.height - 2]).any():
        raise DoubtError("whose text runs off the sheet")
    overlaps = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    if np.triu((overlaps > [0.5, 0.25 * page.text_height]).all(2), 1).any():
        raise DoubtError("where text collides")
    for words in tables:
        others, box = np.delete(boxes, words, 0), hull(boxes[words])
        if ((gaps(others, box, 0) < TABLE_CLEARANCE) & (gaps(others, box, 1) < 0)).any():
            raise DoubtError("where text collides")


def page_to_truth(sheets: Mapping[int, tuple[str, AnnotatedPage]], page: Page, marks: Array) -> Record:
    """`sheets` are the seeds and truths of the generated pages, by their first marks."""
    first_mark = max((first for first in sheets if first <= marks.max()), default=min(sheets))
    (seed, source), sources = sheets[first_mark], marks - first_mark
    if sorted(zip(sources.tolist(), map(str.strip, page.words), strict=True)) != list(enumerate(source.page.words)):
        raise DoubtError("where a word is lost, split or off the sheet")
    truth = source.reindexed(page, sources)
    words = [table_words(table) for table in truth.tables or ()]
    check_apart(page, words)
    tables = [
        table | {"bbox": hull(page.boxes[own]).round(2).tolist()}
        for table, own in zip(truth.tables or (), words, strict=True)
    ]
    return {name: value for name, value in truth.truth.items() if value is not None} | {"tables": tables, "seed": seed}


def print_canvases(printer: Printer, canvases: Mapping[str, Canvas], name: str, left_out: Counter[str]) -> list[Record]:
    """`canvases` are given by their seeds. They share a PDF, as the browser is slow to start a print."""
    sheets, parts, first_mark = {}, [], 1
    for seed, canvas in canvases.items():
        sheets[first_mark] = seed, (truth := canvas.annotated())
        parts.append(canvas_to_html(canvas, truth.page, first_mark, Random(f"look {seed}")))
        first_mark += len(canvas.words)
    body, css = map("".join, zip(*parts, strict=True))
    with printer.open(f"<!doctype html><style>{SHARED_CSS}{css}</style>{body}".encode()) as document:
        pdf = KeptPdf(name, document.print(range(len(document.survey.blocks)), {}, [], Look("")))
    records = pdf_to_records(pdf.content, partial(page_to_truth, sheets), left_out)
    return [record | dict.fromkeys(("id", "doc"), f"{name}#{record['page']}") | {"pdf": pdf} for record in records]
