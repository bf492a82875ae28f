"""The chance that a whole table, or a field, is right: a logistic model over the signs of a fault.

The heads are surest where authors disagree, as on whether two stacked headers are one cell, so the shape counts too.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from .document import Cell, Document, KeyValue, Table

Signs = dict[str, float]
Calibration = Mapping[str, Mapping[str, float]]  # for "tables" and "fields", the weight of each sign

SUREST = 0.9995  # confidences have three places
NEAR = 4  # cell heights between two tables that could be one


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - SUREST), SUREST)
    return math.log(chance / (1 - chance))


def least_sure(cells: Sequence[Cell]) -> float:
    return log_odds(min((cell.confidence for cell in cells), default=1)) / 4


def has_neighbour(table: Table, on_page: Sequence[Table], reach: float) -> bool:
    left, top, right, bottom = table.regions[0].bbox
    boxes = (other.regions[0].bbox for other in on_page if other is not table)
    return any(x0 < right and left < x1 and y0 < bottom + reach and top - reach < y1 for x0, y0, x1, y1 in boxes)


def table_signs(table: Table, on_page: Sequence[Table]) -> Signs:
    cells, filled = table.cells, Counter(cell.row for cell in table.cells)
    unit = median(min(cell.bbox[2] - cell.bbox[0], cell.bbox[3] - cell.bbox[1]) for cell in cells)
    head = [cell for cell in cells if table.row_roles[cell.row] == "header"]
    places = {(cell.row, cell.col, cell.col_span) for cell in head}
    return {
        "always": 1,
        "least_sure_cell": least_sure(cells),
        # Row labels are often unsure only of their parent, which is no fault of the grid, and would hide these two.
        "least_sure_header": least_sure(head),
        "least_sure_content": least_sure([cell for cell in cells if cell.kind == "content"]),
        "doubt": math.log1p(sum(1 - cell.confidence for cell in cells)),
        "cells": math.log(len(cells) / 40),
        "spanning_header": any(cell.col_span > 1 for cell in head),
        "stacked_headers": any((cell.row + cell.row_span, cell.col, cell.col_span) in places for cell in head),
        "stacked_spans": any((c.row + c.row_span, c.col, c.col_span) in places for c in head if c.col_span > 1),
        "no_header": not head,
        "opens_with_a_label": filled[0] == 1 and cells[0].col == 0,
        "labels_alone": any(filled[cell.row] == 1 and cell.col == 0 for cell in cells if cell.row),
        "neighbour": has_neighbour(table, on_page, NEAR * unit),
    }


def field_signs(pair: KeyValue, checked: set[bool]) -> Signs:
    """`checked` holds whether each check that names the field passed."""
    return {
        "always": 1,
        "label": log_odds(pair.confidence) / 4,
        "words": math.log(len(pair.text.split()) or 1),
        "date": pair.value_type == "date",
        "no_key": not pair.key,
        "passed_a_check": checked == {True},
        "failed_a_check": False in checked,
    }


def document_signs(document: Document) -> Iterator[tuple[str, Table | KeyValue, Signs]]:
    """Of its tables and then its fields, each in their order. It must not have been calibrated."""
    pages: dict[int, list[Table]] = {}
    for table in document.tables:
        pages.setdefault(table.regions[0].page, []).append(table)
    for table in document.tables:
        yield "tables", table, table_signs(table, pages[table.regions[0].page])
    for label, pair in document.fields.items():
        checked = {check["passed"] for check in document.checks if label in check["fields"]}
        yield "fields", pair, field_signs(pair, checked)


def signs_to_chance(signs: Signs, weights: Mapping[str, float]) -> float:
    odds = sum(weight * signs[name] for name, weight in weights.items())
    return (1 + math.tanh(odds / 2)) / 2  # the logistic function, in a form that cannot overflow


def calibrate(document: Document, calibration: Calibration) -> None:
    for sort, judged, signs in document_signs(document) if calibration else ():
        if sort in calibration:
            judged.confidence = round(signs_to_chance(signs, calibration[sort]), 3)
