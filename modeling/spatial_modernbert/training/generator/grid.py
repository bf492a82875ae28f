"""A table's content, before it has a look."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...inference.targets import close_up_lanes
from .marks import unmarked

FIGURE = re.compile(r"[^A-Za-z]*\d[^A-Za-z]*(?:[a-zA-Z]{1,3}\W*)?|[$€£]? ?[-–—.]+ ?%?|n/?[am]\.?|x", re.IGNORECASE)


def is_figure(text: str) -> bool:
    text = unmarked(text)
    return len(text) < 22 and bool(FIGURE.fullmatch(text))


@dataclass(frozen=True)
class GridCell:
    row: int
    col: int
    text: str  # a newline forces a line break
    row_span: int = 1
    col_span: int = 1
    header: bool = False
    indent: int = 0
    total: bool = False
    drop: int = 0  # empty lines above its text
    kind: str | None = ""  # "" follows `header` and `total`; None is not known
    depth: int | None = 0  # of a row header in its tree, which its indentation need not show; None is not known

    @property
    def rows(self) -> range:
        return range(self.row, self.row + self.row_span)

    @property
    def cols(self) -> range:
        return range(self.col, self.col + self.col_span)


@dataclass(frozen=True)
class Grid:
    cells: list[GridCell]
    financial: bool = False
    scientific: bool = False
    repeating: bool = False  # each group has the same rows, which shows how far its label spans

    @classmethod
    def of(cls, cells: Iterable[GridCell], *, financial: bool = False) -> Grid:
        """Leaves out empty cells, and then the rows and columns that nothing shows."""
        kept = sorted((cell for cell in cells if cell.text.strip()), key=lambda cell: (cell.row, cell.col))
        rows = close_up_lanes([cell.rows for cell in kept])
        cols = close_up_lanes([cell.cols for cell in kept])
        placed = [
            cell
            if (row, col) == (cell.rows, cell.cols)
            else replace(cell, row=row.start, col=col.start, row_span=len(row), col_span=len(col))
            for cell, row, col in zip(kept, rows, cols, strict=True)
        ]
        return cls(placed, financial)

    @property
    def n_rows(self) -> int:
        return max((cell.rows.stop for cell in self.cells), default=0)

    @property
    def n_cols(self) -> int:
        return max((cell.cols.stop for cell in self.cells), default=0)

    @property
    def header_rows(self) -> int:
        return max((cell.rows.stop for cell in self.cells if cell.header), default=0)

    def part(self, rows: Sequence[int], cols: Sequence[int]) -> Grid:
        cells = []
        for cell in self.cells:
            kept_rows = [index for index, row in enumerate(rows) if row in cell.rows]
            kept_cols = [index for index, col in enumerate(cols) if col in cell.cols] if kept_rows else []
            if kept_cols:
                cells.append(
                    replace(cell, row=kept_rows[0], row_span=len(kept_rows), col=kept_cols[0], col_span=len(kept_cols))
                )
        return replace(self, cells=Grid.of(cells).cells)
