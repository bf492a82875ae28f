"""FinTabNet 1.0: a line for each table, with boxes from the bottom left of a PDF of one page."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz

from ...inference.layout import page_to_layout
from ...inference.page import Array, InputError, Page, areas_of, hull, shared_areas, turned_boxes
from ...inference.pdf_reader import crop, open_pdf
from ...inference.pdfium_api import LOCK
from ...inference.words_reader import checked_boxes
from ...metric import letters_and_digits
from ..annotated import Record
from .html_tokens import html_to_cells, without_box
from .samples import SPLITS, Sample, page_to_record, sorted_on_disk, words_to_span

LAYOUT = "pdf/ and FinTabNet_1.0.0_cell_train.jsonl, FinTabNet_1.0.0_table_train.jsonl and their like"
LEAST_AGREEMENT = 90  # percent of a table's characters that must be found in their cells' boxes
MARGIN = 2  # points around a table that is cut out of its page


def read_pdf(path: Path, boxes: Array) -> tuple[Page, Array]:
    """The page in reading order, and the boxes on it as displayed. They count from the corner of the media box."""
    if not path.is_file():
        raise InputError(f"{path} is missing")
    with open_pdf(path) as pages:
        with LOCK, closing(pages.document[0]) as own:
            (x, y, *_), (left, bottom, right, top), turns = own.get_mediabox(), own.get_bbox(), own.get_rotation() // 90
        page = pages[0]
    if page.error:
        raise InputError(f"{path}: {page.error}")
    boxes = boxes[:, [0, 3, 2, 1]] * [1, -1, 1, -1] + np.tile([x - left, top - y], 2)
    return page.select(page_to_layout(page.upright()).order), turned_boxes(boxes, right - left, top - bottom, turns)


def with_words(cells: list[Record], page: Page) -> Record:
    """A word belongs to the cell that covers most of it. The text is as printed: the set's joins lines unspaced."""
    outlines = np.array([cell["bbox"] or [0, 0, 0, 0] for cell in cells])
    overlaps = shared_areas(page.boxes, outlines)
    owners = np.where(overlaps.max(1) > 0.3 * areas_of(page.boxes), overlaps.argmax(1), -1)
    found = [words_to_span(page, np.flatnonzero(owners == index).tolist()) for index in range(len(cells))]
    listed, printed = ([letters_and_digits(span["text"]) for span in spans] for spans in (cells, found))
    agreement = np.average(list(map(fuzz.ratio, listed, printed)), weights=[len(text) + 1 for text in listed])
    if agreement < LEAST_AGREEMENT:
        raise InputError(f"only {agreement:.0f}% of a table's text is where its boxes say")
    return {
        "cells": [
            without_box(cell) | (span if span["words"] else {"words": []})
            for cell, span in zip(cells, found, strict=True)
        ]
    }


def cut_out(page: Page, cells: list[Record]) -> tuple[Page, list[Record]]:
    area = hull(np.array([cell["bbox"] for cell in cells if cell["bbox"]])) + np.repeat([-MARGIN, MARGIN], 2)
    shift, (width, height) = np.tile(area[:2], 2), (area[2:] - area[:2]).tolist()
    moved = replace(page, boxes=page.boxes - shift, rules=page.rules - shift, width=width, height=height)
    return crop(moved), [cell | {"bbox": cell["bbox"] and (cell["bbox"] - shift).tolist()} for cell in cells]


def to_record(name: str, page: Page, tables: list[list[Record]]) -> Record:
    """With all that our reader found, so that the set needs no PDF."""
    record = page_to_record(name, page) | {"angles": page.angles.tolist(), "rules": page.rules.round(2).tolist()}
    fonts = {name: value.tolist() for name in ("bold", "looks") if (value := getattr(page, name)) is not None}
    return record | fonts | {"tables": [with_words(cells, page) for cells in tables]}


def read_page(path: Path, starts: Sequence[int], split: str, is_whole: bool) -> Iterator[tuple[str, Record]]:
    with path.open("rb") as file:
        lines = []
        for start in starts:
            file.seek(start)
            lines.append(json.loads(file.readline()))
    name = Path(lines[0]["filename"])
    if name.is_absolute() or ".." in name.parts:
        raise InputError("its filename leads out of the pdf folder")
    tables = [html_to_cells(line["html"])[0] for line in lines]
    boxed = [cell for cells in tables for cell in cells if cell["bbox"]]
    page, boxes = read_pdf(path.parent / "pdf" / name, checked_boxes([cell["bbox"] for cell in boxed], len(boxed)))
    for cell, box in zip(boxed, boxes.tolist(), strict=True):
        cell["bbox"] = box
    stem = name.with_suffix("").as_posix()
    if is_whole:
        yield split, to_record(stem, page, tables)
        return
    for line, cells in zip(lines, tables, strict=True):
        part, moved = cut_out(page, cells)
        yield split, to_record(f"{stem}#{line['table_id']}", part, [moved])


def index_lines(kind: bytes, path: Path) -> Iterator[tuple[bytes, int]]:
    """For each line, its page and the kind of file, and where it starts. A line with no page stands for itself."""
    start = 0
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                page = json.loads(line)["filename"].encode()
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                page = b"%s line %d" % (kind, number)
            if line.strip():
                yield page + b"\0" + kind, start
            start += len(line)


def find_samples(source: Path) -> Iterator[Sample]:
    """The "table" files list the pages on which all tables are annotated; on others each table is cut out."""
    for name, split in SPLITS.items():
        paths = {
            kind: path for kind in (b"cell", b"table") for path in source.glob(f"Fin*_{kind.decode()}_{name}.jsonl")
        }
        rows = sorted_on_disk(row for kind, path in paths.items() for row in index_lines(kind, path))
        for page, own in groupby(rows, lambda row: row[0].rpartition(b"\0")[0]):
            starts: dict[bytes, list[int]] = {}
            for key, start in own:
                starts.setdefault(key.rpartition(b"\0")[2], []).append(start)
            kind, lines = max(starts.items(), key=lambda item: len(item[1]))
            read = partial(read_page, paths[kind], lines, split, b"table" in starts)
            yield Sample(f"{paths[kind]}, {page.decode()}", read)
