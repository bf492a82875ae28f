"""PubTabNet 2.0: a line for each table. It boxes cells and not words, so each cell's text is set into its box."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from ...inference.page import Array
from ...inference.words_reader import checked_boxes
from ..annotated import Record
from .html_tokens import html_to_cells, without_box
from .samples import Sample, files_in, in_reading_order, our_split, page_to_record, with_kinds

LAYOUT = "PubTabNet_2.0.0.jsonl"
SPACE = 0.5  # of the width of a character
ONE_LINE = 20  # the percentile of a table's cell heights that is taken for the height of a line


def set_into_box(words: list[str], box: Array, line_height: float) -> list[list[float]]:
    """As many lines as the box holds, about equally long and aligned left, with every character equally wide."""
    x0, y0, x1, y1 = box.tolist()
    widths = np.array([len(word) for word in words], float)
    ends = np.cumsum(widths + SPACE) - SPACE
    numbers = ((ends - widths / 2) / ends[-1] * max(1, round((y1 - y0) / line_height))).astype(int)
    lines = [list(line) for _, line in groupby(range(len(words)), numbers.__getitem__)]
    starts = ends - widths
    unit = (x1 - x0) / max(ends[line[-1]] - starts[line[0]] for line in lines)
    height = min(y1 - y0, line_height)
    boxes = []
    for line, top in zip(lines, np.linspace(y0, y1 - height, len(lines)).tolist(), strict=True):
        left = x0 - unit * starts[line[0]]
        boxes += [[left + unit * starts[word], top, left + unit * ends[word], top + height] for word in line]
    return boxes


def read_table(line: bytes) -> Iterator[tuple[str, Record]]:
    table = json.loads(line)
    cells, header_rows = html_to_cells(table["html"])
    boxed = [cell for cell in cells if cell["bbox"]]
    outlines = checked_boxes([cell["bbox"] for cell in boxed], len(boxed))
    line_height = max(1, float(np.percentile(outlines[:, 3] - outlines[:, 1], ONE_LINE, method="lower")))
    words, boxes = list[str](), []
    for cell, outline in zip(boxed, outlines, strict=True):
        own = cell["text"].split()
        cell["words"] = range(len(words), len(words) + len(own))
        words += own
        boxes += set_into_box(own, outline, line_height)
    # The picture is not needed: its margins are taken to be the same on both sides.
    size = outlines[:, 2:].max(0) + outlines[:, :2].min(0).clip(0)
    page, places = in_reading_order(words, boxes, *size.tolist())
    cells = [without_box(cell) | {"words": [places[word] for word in cell.get("words", ())]} for cell in cells]
    record = page_to_record(Path(table["filename"]).stem, page)
    yield our_split(table["split"]), record | {"tables": [{"cells": with_kinds(cells, header_rows)}]}


def find_samples(source: Path) -> Iterator[Sample]:
    for path in [source] if source.is_file() else files_in(source, ".jsonl"):
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield Sample(f"{path}, line {number}", partial(read_table, line))
