"""A decoder's cells of word indices to Tables, with text and with boxes on the page as displayed."""

from __future__ import annotations

from typing import Any

import numpy as np

from .document import Cell, Region, Table
from .grid import FoundTable, words_of
from .layout import Layout, page_to_layout
from .page import Array, Page, hull


def rounded(values: Any, page: Page) -> list[Any]:
    """To about a hundred-thousandth of the page, whatever its unit."""
    return np.round(values, 5 - int(np.ceil(np.log10(max(page.width, page.height, 1e-9))))).tolist()


def in_reading_order(words: list[int], page: Page, ranks: Array) -> list[int]:
    angles = page.angles[words]
    if len(words) > 1 and angles.all():
        return [words[index] for index in page_to_layout(page.select(np.array(words)).upright()).order]
    return sorted(words, key=ranks.__getitem__)


def count_header_rows(cells: FoundTable, in_header: Array) -> int:
    """The number of leading rows that the row tags best support; a header never ends inside a cell."""
    n_rows = max(cell.rows.stop for cell in cells)
    support, crossed = np.zeros(n_rows), np.zeros(n_rows, bool)
    for cell in cells:
        support[cell.rows.start + 1 :] += in_header[cell.words].mean() - 0.5
        crossed[cell.rows.start + 1 : cell.rows.stop] = True
    return int(np.where(crossed, -np.inf, support).argmax())


def found_to_table(found: FoundTable, in_header: Array, page: Page, upright: Page, ranks: Array) -> Table:
    cells = []
    for cell in found:
        words = in_reading_order(cell.words, upright, ranks)
        cells.append(
            Cell(
                row=cell.rows.start,
                col=cell.cols.start,
                row_span=len(cell.rows),
                col_span=len(cell.cols),
                text=" ".join(page.words[word] for word in words),
                page=page.number,
                bbox=rounded(hull(page.boxes[words]), page),
                confidence=round(cell.confidence, 3),
                words=words,
            )
        )
    n_rows, header_rows = max(cell.rows.stop for cell in found), count_header_rows(found, in_header)
    return Table(
        regions=[Region(page=page.number, bbox=hull(np.array([cell.bbox for cell in cells])).tolist())],
        n_rows=n_rows,
        n_cols=max(cell.cols.stop for cell in found),
        confidence=min(cell.confidence for cell in cells),
        row_roles=["header" if row < header_rows else None for row in range(n_rows)],
        cells=cells,
    )


def found_to_tables(
    found: list[FoundTable], in_header: Array, page: Page, upright: Page, layout: Layout
) -> list[Table]:
    """In the order of their first words."""
    ranks = np.argsort(layout.order)
    ordered = sorted(found, key=lambda cells: ranks[words_of(cells)].min())
    return [found_to_table(cells, in_header, page, upright, ranks) for cells in ordered]
