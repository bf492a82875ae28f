"""What both decoders give: cells of word indices on a grid where no two overlap."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from .page import Array
from .targets import close_up_lanes

FAINTEST = 0.001  # the least chance that is kept of an answer that was not chosen


@dataclass(frozen=True)
class FoundCell:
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
    if not any((row, col) in taken for row in cell.rows for col in cell.cols):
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


def settle_cells(cells: Iterable[FoundCell]) -> FoundTable:
    """A spanning cell gives way to smaller ones, and a cell with no room joins the one there: no word is lost."""
    settled: list[FoundCell] = []
    taken: dict[tuple[int, int], int] = {}
    for cell in sorted(cells, key=lambda cell: len(cell.rows) * len(cell.cols)):
        if fitted := free_extent(cell, taken):
            taken |= {(row, col): len(settled) for row in fitted.rows for col in fitted.cols}
            settled.append(fitted if fitted is cell else replace(fitted, confidence=min(cell.confidence, 0.5)))
        else:
            index = taken[cell.rows.start, cell.cols.start]
            host = settled[index]
            settled[index] = replace(
                host, words=host.words + cell.words, confidence=min(host.confidence, cell.confidence, 0.5)
            )
    rows = close_up_lanes([(cell.rows.start, cell.rows.stop) for cell in settled])
    cols = close_up_lanes([(cell.cols.start, cell.cols.stop) for cell in settled])
    closed = [
        replace(cell, rows=range(*row), cols=range(*col)) for cell, row, col in zip(settled, rows, cols, strict=True)
    ]
    return sorted(closed, key=lambda cell: (cell.rows.start, cell.cols.start))


def best_header_end(cells: FoundTable, support: Array) -> int:
    """The number of leading rows whose cells have the most `support` for being in the header.

    It never ends inside a cell, but for the stub's heading, which may reach down beside a row of units.
    """
    n_rows = max(cell.rows.stop for cell in cells)
    totals, crossed = np.bincount([cell.rows.start + 1 for cell in cells], support, n_rows + 1), np.zeros(n_rows, bool)
    for cell in cells:
        crossed[cell.rows.start + 1 : cell.rows.stop] |= cell.cols.start > 0 or cell.rows.start > 0
    return int(np.where(crossed, -np.inf, totals.cumsum()[:-1]).argmax())


def is_table(cells: FoundTable) -> bool:
    """Two columns and two rows, or one row of which the model is sure: a table's last row can fall on a new page."""
    has_rows = any(cell.rows.start for cell in cells) or all(cell.confidence > 0.9 for cell in cells)
    return has_rows and any(cell.cols.start for cell in cells)
