"""The heuristic baseline of "Layout-Aware Neural Model for Resolving Hierarchical Table Structure".

The paper gives neither its keywords nor a rule for rows, so those are ours.
"""

import re
from itertools import groupby, pairwise
from statistics import median

import numpy as np
from scipy import ndimage

from spatial_modernbert.training.annotated import Record

# A figure with its signs and brackets, or a mark that stands for one.
NUMERIC = re.compile(r"[\W_]*(\d[\d\W]*[a-z]?)?|n/?a|n\.a\.|nm|x|f", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d([-–/]\d{2,4})?")
CAPTION = re.compile(r"\b(in (thousands|millions|billions|lakhs|crores)|except (for )?per|unaudited)\b", re.IGNORECASE)
LEAST_INDENT = 0.3  # in text heights


def content_corner(cells: list[Record]) -> tuple[int, int]:
    """The first row and column of the largest block of numeric cells. Empty places do not part a block."""
    shape = [max(cell[axis] + cell.get(f"{axis}_span", 1) for cell in cells) for axis in ("row", "col")]
    numeric, worded = np.zeros(shape, bool), np.zeros(shape, bool)
    for cell in cells:
        if NUMERIC.fullmatch(cell["text"]) and not YEAR.fullmatch(cell["text"]):
            numeric[cell["row"], cell["col"]] = True
        else:
            worded[cell["row"], cell["col"]] = True
    if not numeric.any():
        return 1, 1
    blocks, _ = ndimage.label(~worded)
    rows, cols = np.nonzero(numeric & (blocks == np.bincount(blocks[numeric]).argmax()))
    return int(rows.min()), int(cols.min())


def cell_kind(cell: Record, corner: tuple[int, int]) -> str:
    if CAPTION.search(cell["text"]):
        return "caption"
    return "column_header" if cell["row"] < corner[0] else "row_header" if cell["col"] < corner[1] else "content"


def column_parents(headers: dict[int, Record]) -> dict[int, int]:
    """Each header's parent is the nearest one on the level above."""
    centres = {index: (cell["bbox"][0] + cell["bbox"][2]) / 2 for index, cell in headers.items()}
    rows = {index: cell["row"] for index, cell in headers.items()}
    levels = [list(level) for _, level in groupby(sorted(rows, key=rows.__getitem__), rows.__getitem__)]
    return {
        child: min((abs(centres[parent] - centres[child]), parent) for parent in above)[1]
        for above, level in pairwise(levels)
        for child in level
    }


def row_parents(headers: dict[int, Record]) -> dict[int, int]:
    """Each header's parent is the last one before it that starts further left."""
    if not headers:
        return {}
    step = LEAST_INDENT * median(cell["bbox"][3] - cell["bbox"][1] for cell in headers.values())
    parents, path = {}, list[int]()
    for index in sorted(headers, key=lambda index: (headers[index]["row"], headers[index]["col"])):
        while path and headers[path[-1]]["bbox"][0] > headers[index]["bbox"][0] - step:
            path.pop()
        if path:
            parents[index] = path[-1]
        path.append(index)
    return parents


def label_table(table: Record) -> Record:
    """A copy of a table whose cells have boxes, with each `kind` and `parent` set by rule, and no caption links."""
    if not table["cells"]:
        return table
    corner = content_corner(table["cells"])
    cells = [cell | {"kind": cell_kind(cell, corner), "caption": None} for cell in table["cells"]]
    parents: dict[int, int] = {}
    for kind, find_parents in (("column_header", column_parents), ("row_header", row_parents)):
        parents |= find_parents({index: cell for index, cell in enumerate(cells) if cell["kind"] == kind})
    return table | {"cells": [cell | {"parent": parents.get(index)} for index, cell in enumerate(cells)]}


def label_document(document: Record) -> Record:
    return document | {"tables": [label_table(table) | {"title": None} for table in document["tables"]]}
