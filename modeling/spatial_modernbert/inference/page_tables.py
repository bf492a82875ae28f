"""A decoder's cells of word indices to Tables, with text and with boxes on the page as displayed."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .cell_captions import governing_captions
from .document import Cell, Region, Table
from .grid import FoundTable, best_header_end, words_of
from .layout import Layout, page_to_layout
from .page import Array, Page, group_hulls, hull
from .right_to_left import with_phrases_as_read
from .row_roles import kinds_to_roles
from .table_titles import tables_to_headings
from .table_units import set_units
from .writing_systems import words_to_text


def rounded(values: Any, page: Page) -> list[Any]:
    """To about a hundred-thousandth of the page, whatever its unit."""
    return np.asarray(values).round(5 - math.ceil(math.log10(max(page.width, page.height, 1e-9)))).tolist()


def in_reading_order(found: FoundTable, page: Page, upright: Page, ranks: list[int]) -> list[list[int]]:
    """The words of each cell."""
    ordered = [sorted(cell.words, key=ranks.__getitem__) for cell in found]
    for words in ordered if upright.angles.any() else ():
        if len(words) > 1 and upright.angles[words].all():
            alone = with_phrases_as_read(page.select(np.array(words)).upright())
            words[:] = [words[index] for index in page_to_layout(alone).order]
    return ordered


def tags_to_roles(found: FoundTable, in_header: Array, n_rows: int) -> list[str | None]:
    """A model with no cell heads knows the header from its row tags, and no other role."""
    end = best_header_end(found, np.array([in_header[cell.words].mean() - 0.5 for cell in found]))
    return ["header" if row < end else None for row in range(n_rows)]


def found_to_table(found: FoundTable, in_header: Array, page: Page, upright: Page, ranks: list[int]) -> Table:
    kinds = [cell.kind for cell in found]
    captions = governing_captions(kinds, [cell.rows for cell in found], [cell.cols for cell in found])
    owners = np.arange(len(found)).repeat([len(cell.words) for cell in found])
    hulls = group_hulls(page.boxes.take(words_of(found), 0), owners)
    cells = [
        Cell(
            row=cell.rows.start,
            col=cell.cols.start,
            row_span=len(cell.rows),
            col_span=len(cell.cols),
            kind=cell.kind,
            parent=cell.parent,
            caption=caption,
            text=words_to_text(words, page),
            page=page.number,
            bbox=box,
            confidence=round(cell.confidence, 3),
            words=words,
        )
        for cell, caption, box, words in zip(
            found, captions, rounded(hulls, page), in_reading_order(found, page, upright, ranks), strict=True
        )
    ]
    n_rows = max(cell.rows.stop for cell in found)
    return Table(
        regions=[Region(page=page.number, bbox=rounded(hull(hulls), page))],
        n_rows=n_rows,
        n_cols=max(cell.cols.stop for cell in found),
        confidence=min(cell.confidence for cell in cells),
        row_roles=kinds_to_roles(cells, n_rows) if any(kinds) else tags_to_roles(found, in_header, n_rows),
        cells=cells,
    )


def found_to_tables(
    found: list[FoundTable], in_header: Array, page: Page, upright: Page, layout: Layout, titles: Array | None = None
) -> list[Table]:
    """In the order of their first words. `titles` is [words, TITLE_TAGS] of chances."""
    ranks = layout.ranks.tolist()
    ordered = sorted(found, key=lambda cells: min(map(ranks.__getitem__, words_of(cells))))
    tables = [found_to_table(cells, in_header, page, upright, ranks) for cells in ordered]
    for table, heading in zip(tables, tables_to_headings(ordered, titles, upright, layout), strict=True):
        table.title = heading.title
        set_units(table, [*heading.lead, heading.title or ""])
    return tables
