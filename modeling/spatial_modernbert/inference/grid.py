"""What both decoders give: cells of word indices on a grid where no two overlap."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import product
from operator import attrgetter

import numpy as np

from .page import Array
from .targets import close_up_lanes

FAINTEST = 0.001  # the least chance that is kept of an answer that was not chosen


@dataclass(slots=True)
class FoundCell:
    """Never changed once made. It is not frozen only because that makes it five times as slow to make."""

    words: list[int]
    rows: range
    cols: range
    confidence: float
    kind: str | None = None
    parent: int | None = None  # an index into its table
    kind_chances: dict[str, float] | None = field(default=None, compare=False)
    parent_chances: dict[int | None, float] | None = field(default=None, compare=False)


FoundTable = list[FoundCell]


def words_of(cells: Iterable[FoundCell]) -> list[int]:
    return [word for cell in cells for word in cell.words]


def free_extent(cell: FoundCell, taken: dict[tuple[int, int], int]) -> FoundCell | None:
    """The largest part of a cell's extent that is free, as one run of columns over one run of rows."""
    if taken.keys().isdisjoint(product(cell.rows, cell.cols)):
        return cell
    best: tuple[range, range] = range(0), range(0)
    for top in cell.rows:
        free = set(cell.cols)
        for bottom in range(top, cell.rows.stop):
            free -= {col for col in free if (bottom, col) in taken}
            start = cell.cols.start
            for col in cell.cols:
                if col not in free:
                    start = col + 1
                elif (bottom + 1 - top) * (col + 1 - start) > len(best[0]) * len(best[1]):
                    best = range(top, bottom + 1), range(start, col + 1)
    return replace(cell, rows=best[0], cols=best[1]) if best[0] else None


def without_overlaps(cells: FoundTable) -> FoundTable:
    """A spanning cell gives way to smaller ones, and a cell with no room joins the one there: no word is lost."""
    settled: FoundTable = []
    taken: dict[tuple[int, int], int] = {}
    for cell in sorted(cells, key=lambda cell: len(cell.rows) * len(cell.cols)):
        if fitted := free_extent(cell, taken):
            taken |= dict.fromkeys(product(fitted.rows, fitted.cols), len(settled))
            settled.append(fitted if fitted is cell else replace(fitted, confidence=min(cell.confidence, 0.5)))
        else:
            index = taken[cell.rows.start, cell.cols.start]
            host = settled[index]
            settled[index] = replace(
                host, words=host.words + cell.words, confidence=min(host.confidence, cell.confidence, 0.5)
            )
    return settled


def settle_cells(found: Iterable[FoundCell]) -> FoundTable:
    """A table with no overlaps or empty lanes, in reading order. This comes before cells have kinds and parents."""
    cells = list(found)
    places = [(row, col) for cell in cells for row in cell.rows for col in cell.cols]
    if len(set(places)) < len(places):
        cells = without_overlaps(cells)
    cells.sort(key=attrgetter("rows.start", "cols.start"))
    rows, cols = close_up_lanes([cell.rows for cell in cells]), close_up_lanes([cell.cols for cell in cells])
    return [FoundCell(cell.words, row, col, cell.confidence) for cell, row, col in zip(cells, rows, cols, strict=True)]


def best_header_end(cells: FoundTable, support: Array) -> int:
    """The number of leading rows whose cells have the most `support` for being in the header.

    It never ends inside a cell, but for the stub's heading, which may reach down beside a row of units.
    """
    n_rows = max([cell.rows.stop for cell in cells])
    totals = np.bincount([cell.rows.start + 1 for cell in cells], support, n_rows + 1).cumsum()[:-1]
    for cell in cells:
        if len(cell.rows) > 1 and (cell.cols.start > 0 or cell.rows.start > 0):
            totals[cell.rows.start + 1 : cell.rows.stop] = -np.inf
    return int(totals.argmax())


def is_table(cells: FoundTable) -> bool:
    """Two columns and two rows, or one row of which the model is sure: a table's last row can fall on a new page."""
    has_rows = any(cell.rows.start for cell in cells) or all(cell.confidence > 0.9 for cell in cells)
    return has_rows and any(cell.cols.start for cell in cells)
