"""The pages of a print, read as a user's would be, with each word put in its cell by the mark in its colour."""

from __future__ import annotations

import ctypes
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...inference.layout import page_to_layout
from ...inference.page import Array, InputError, Page, centres, hull
from ...inference.pdf_characters import read_characters
from ...inference.pdf_reader import read_page
from ...inference.pdfium_api import LOCK, pdfium, raw
from ..annotated import Record
from ..converters.samples import page_to_record, words_to_span
from .browser import MARK_BITS
from .cell_joins import DoubtError, by_row, closed_up
from .cell_texts import is_amount
from .survey import Cell

MOST_LOOSE_FIGURES = 8  # outside tables and apart from any text; more may be a table that is set without `table`


def read_marks(pdf_page: Any, page: Page) -> Array:
    """For each word, the mark of its characters: 0 for plain text."""
    colour, low = [ctypes.c_uint() for _ in range(4)], (1 << MARK_BITS) - 1
    with closing(pdf_page.get_textpage()) as text_page:
        characters = read_characters(text_page.raw)
        channels = []
        for index in characters.indices.tolist():
            raw.FPDFText_GetFillColor(text_page.raw, index, *colour)
            channels.append((colour[0].value, colour[1].value, colour[2].value))
    marks = ((np.array(channels) & low) << MARK_BITS * np.arange(3)).sum(1)
    left, _, _, top = pdf_page.get_bbox()
    middles = centres(characters.boxes) - [left, -top]
    order = np.argsort(middles[:, 1])
    (x, y), marks = middles[order].T, marks[order]
    found = []
    for (start, end), (x0, _, x1, _) in zip(
        np.searchsorted(y, page.boxes[:, [1, 3]]), page.boxes.tolist(), strict=True
    ):
        own = set(marks[start:end][(x[start:end] >= x0) & (x[start:end] <= x1)].tolist())
        if len(own) > 1:
            raise DoubtError("where the text of two cells runs together")
        found.append(own.pop() if own else 0)
    return np.array(found)


def letter_counts(text: str) -> Counter[str]:
    """Order is left out, as raised marks and right-to-left text are read in another."""
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def with_labels_narrowed(cells: Sequence[Cell], boxes: Sequence[Array]) -> list[Cell]:
    """Nothing on the page shows that a short label spans, unless borders do."""
    edge = min((box[0] for cell, box in zip(cells, boxes, strict=True) if cell.cols.start == 1), default=0)
    firsts = (row[0] for row in by_row(cells) if len(row) == 1 or any(is_amount(cell.text) for cell in row[1:]))
    labels = {cell.numbers for cell in firsts if not (cell.cols.start or cell.boxed or cell.in_head)}
    return [
        replace(cell, cols=range(1)) if cell.numbers in labels and box[2] < edge else cell
        for cell, box in zip(cells, boxes, strict=True)
    ]


def part_on_page(cells: Mapping[int, Cell], words: Mapping[int, list[int]], page: Page) -> Record:
    """Of one table, whose cells are given by their marks."""
    shown = {mark: cell for mark, cell in cells.items() if mark in words}
    rows = {cell.rows.start for cell in shown.values()}
    for mark, cell in cells.items():
        printed = "".join(page.words[word] for word in words.get(mark, ()))
        if (mark in shown or not rows.isdisjoint(cell.rows)) and letter_counts(printed) != letter_counts(cell.text):
            raise DoubtError("where a cell is cut")
    boxes = [hull(page.boxes[words[mark]]) for mark in shown]
    placed = closed_up(with_labels_narrowed(closed_up([*shown.values()]), boxes))
    is_part = len(shown) < len(cells)
    if is_part and (sum(len(row) > 1 for row in by_row(placed)) < 2 or is_header_alone(shown, cells)):
        raise DoubtError("with a scrap of a table")
    lowest = {cell.numbers: box[3] for cell, box in zip(placed, boxes, strict=True)}
    bottoms = [
        min(lowest[cell.numbers] for cell in row) for row in by_row([cell for cell in placed if len(cell.rows) == 1])
    ]
    if any(lower < upper for upper, lower in pairwise(bottoms)):
        raise DoubtError("where a table runs on in another column")
    places = {number: index for index, cell in enumerate(placed) for number in cell.numbers} | {None: None}
    records = []
    for mark, cell in zip(shown, placed, strict=True):
        record: Record = {
            "row": cell.rows.start,
            "col": cell.cols.start,
            "row_span": len(cell.rows),
            "col_span": len(cell.cols),
        }
        record |= words_to_span(page, words[mark]) | cell.labels
        if "parent" in record and (parent := record.pop("parent")) in places:
            record["parent"] = places[parent]
        records.append(record)
    return {"bbox": hull(np.array(boxes)).round(2).tolist(), "cells": records}


def is_header_alone(shown: Mapping[int, Cell], cells: Mapping[int, Cell]) -> bool:
    if all(cell.labels.get("kind") == "column_header" for cell in shown.values()):
        return True
    has_amounts = [any(cell.cols.start and is_amount(cell.text) for cell in part.values()) for part in (shown, cells)]
    return has_amounts == [False, True]


def check_headless(tables: Sequence[Record], middles: Array) -> None:
    """Without a header, a table may read as a numbered list, or as the rest of the one above. `middles`: words' y."""

    def width(table: Record) -> int:
        return int(max(cell["col"] + cell["col_span"] for cell in table["cells"]))

    for above, table in pairwise([None, *sorted(tables, key=lambda table: table["bbox"][1])]):
        if table is None or any("kind" in cell for cell in table["cells"]):
            continue
        labels, others = ([cell for cell in table["cells"] if bool(cell["col"]) == side] for side in (False, True))
        amounts = [cell["row"] for cell in others if is_amount(cell["text"])]
        if width(table) == 2 and not amounts and all(is_amount(cell["text"].rstrip("*†")) for cell in labels):
            raise DoubtError("with a table that reads as a list")
        if above and amounts and min(amounts) == min(cell["row"] for cell in others) and width(above) == width(table):
            is_between = (middles > above["bbox"][3]) & (middles < table["bbox"][1])
            if not is_between.any():
                raise DoubtError("with two tables that read as one")


def page_to_tables(page: Page, marks: Array, tables: Sequence[Mapping[int, Cell]]) -> list[Record]:
    layout, words = page_to_layout(page), defaultdict(list)
    for word in layout.order.tolist():
        words[int(marks[word])].append(word)
    plain = np.array(words.pop(0, []), int)
    if not words.keys() <= {mark for cells in tables for mark in cells}:
        raise DoubtError("with text that is not the document's own")
    is_text = np.array([not is_amount(page.words[word]) for word in plain.tolist()], bool)
    loose = plain[~np.isin(layout.phrases[plain], layout.phrases[plain[is_text]])]
    figures = [word for word in loose.tolist() if sum(map(str.isdigit, page.words[word])) > 2]
    if len(figures) > MOST_LOOSE_FIGURES:
        raise DoubtError("with columns of figures outside any table")
    found = [part_on_page(cells, words, page) for cells in tables if not words.keys().isdisjoint(cells)]
    check_headless(found, centres(page.boxes)[:, 1])
    return found


def pdf_to_records(pdf: bytes, find_truth: Callable[[Page, Array], Record], left_out: Counter[str]) -> list[Record]:
    """Page records that lack `id` and `pdf`. `find_truth` takes a page and its marks. Blank pages are passed over."""
    with LOCK, closing(pdfium.PdfDocument(pdf)) as document:
        records = []
        for index in range(len(document)):
            try:
                with closing(document[index]) as pdf_page:
                    page, _ = read_page(pdf_page)
                    if page.words:
                        truth = find_truth(page, read_marks(pdf_page, page))
                        records.append(page_to_record("", page) | {"page": index + 1} | truth)
            except DoubtError as doubt:
                left_out[f"pages {doubt}"] += 1
            except InputError:
                left_out["pages that cannot be read"] += 1
    return records
