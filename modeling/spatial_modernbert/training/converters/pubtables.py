"""PubTables-1M and FinTabNet.c: crops of one table each: boxes of its rows and columns in PASCAL VOC, and its words."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ...inference.page import Array, InputError, Page, centres
from ..annotated import Record
from .samples import SPLITS, Sample, files_in, in_reading_order, page_to_record, with_kinds, words_to_span

LAYOUT = "the structure part: train/, val/ or test/ with NAME.xml, and words/ with NAME_words.json"
CORNERS = ("xmin", "ymin", "xmax", "ymax")
SPANNING = ("table spanning cell", "table projected row header")


class WithoutDoctype(ElementTree.TreeBuilder):
    def doctype(self, *declaration: str) -> None:
        raise InputError("it has a DOCTYPE, which could declare entities; those are not expanded")


def boxes_of(annotation: ElementTree.Element, *names: str) -> Array:
    found = [own for own in annotation.iterfind("object") if own.findtext("name") in names]
    return np.reshape([float(own.findtext(f"bndbox/{corner}", "")) for own in found for corner in CORNERS], (-1, 4))


def lanes_of(annotation: ElementTree.Element, name: str, axis: int) -> Array:
    """[lanes, 2]: where each row or column starts and ends, in order."""
    lanes = boxes_of(annotation, name)[:, [axis, axis + 2]]
    if not len(lanes):
        raise InputError(f"it has no {name!r}. The detection part has none: use the structure part")
    return lanes[np.argsort(lanes.sum(1))]


def covered(lanes: Array, start: float, end: float) -> list[int]:
    return np.flatnonzero((start <= lanes.mean(1)) & (lanes.mean(1) <= end)).tolist()


def places_to_lanes(places: Array, lanes: Array) -> Array:
    """The lane of each place, or -1 outside the table. A gap between two lanes is halved."""
    found = np.searchsorted((lanes[:-1, 1] + lanes[1:, 0]) / 2, places)
    return np.where((lanes[0, 0] <= places) & (places <= lanes[-1, 1]), found, -1)


def annotation_to_cells(annotation: ElementTree.Element, page: Page) -> list[Record]:
    """A word belongs to the row and column that hold its middle."""
    rows, cols = lanes_of(annotation, "table row", 1), lanes_of(annotation, "table column", 0)
    merged: dict[tuple[int, int], tuple[int, int, int, int]] = {}
    for x0, y0, x1, y1 in boxes_of(annotation, *SPANNING):
        down, across = covered(rows, y0, y1), covered(cols, x0, x1)
        for place in ((row, col) for row in down for col in across):
            if place in merged and merged[place] != (down[0], across[0], len(down), len(across)):
                raise InputError(f"two spanning cells overlap at row {place[0]}, column {place[1]}")
            merged[place] = down[0], across[0], len(down), len(across)
    members: dict[tuple[int, int, int, int], list[int]] = {}
    x, y = centres(page.boxes).T
    for word, place in enumerate(
        zip(places_to_lanes(y, rows).tolist(), places_to_lanes(x, cols).tolist(), strict=True)
    ):
        if min(place) >= 0:
            members.setdefault(merged.get(place, (*place, 1, 1)), []).append(word)
    if len({row + below for row, _, height, _ in members for below in range(height)}) < len(rows) / 2:
        raise InputError("most of its rows hold no word, so its words are of another picture")
    cells = [
        dict(zip(("row", "col", "row_span", "col_span"), place, strict=True)) | words_to_span(page, words)
        for place, words in sorted(members.items())
    ]
    headers = [row for _, y0, _, y1 in boxes_of(annotation, "table column header") for row in covered(rows, y0, y1)]
    return with_kinds(cells, max(headers, default=-1) + 1)


def read_table(path: Path, split: str) -> Iterator[tuple[str, Record]]:
    annotation = ElementTree.parse(path, ElementTree.XMLParser(target=WithoutDoctype())).getroot()
    tokens = json.loads((path.parents[1] / "words" / f"{path.stem}_words.json").read_bytes())
    size = (float(annotation.findtext(f"size/{side}", "")) for side in ("width", "height"))
    page, _ = in_reading_order([token["text"] for token in tokens], [token["bbox"] for token in tokens], *size)
    yield split, page_to_record(path.stem, page) | {"tables": [{"cells": annotation_to_cells(annotation, page)}]}


def find_samples(source: Path) -> Iterator[Sample]:
    for name, split in SPLITS.items():
        for path in files_in(source / name, ".xml"):
            if not (source / "words").is_dir():
                raise InputError(f"{source}: it has no words folder. It should hold {LAYOUT}")
            yield Sample(str(path), partial(read_table, path, split))
