"""Joins tables across pages as the pages are read. `docs/output.md` gives the rules."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .collector import collector_paused
from .document import Region, Table
from .join_breaks import Link, link
from .join_carried import mark_carried, mark_open_end, sum_of
from .join_context import Chain, Surroundings
from .join_items import TableItems
from .join_lines import names_a_carried_sum
from .join_parts import Part, Placed, Row, Sheet, table_words, words_of
from .join_rows import into_joint_columns, parts_to_rows
from .join_trees import resolved
from .page import Page, hull
from .page_fields import PageResult

CANDIDATES = 3  # tables on each side of a break; a letterhead or a footer may be set as a table


def rows_to_table(parts: Sequence[Part], rows: Sequence[Row], printed: Sequence[list[Placed]]) -> Table:
    """`printed` are the cells of each part."""
    cells = [placed for row in rows for placed in row.cells]
    indices: dict[Placed | None, int] = {placed: index for index, placed in enumerate(cells)}
    filled = sorted({placed.cell.col for placed in cells})  # a column may have been emptied into its neighbours
    for number, row in enumerate(rows):
        for placed in row.cells:
            cell = placed.cell
            parent, caption = placed.parent and resolved(placed.parent), placed.caption and resolved(placed.caption)
            cell.row, cell.row_span = number, min(cell.row_span, len(rows) - number)
            start, end = bisect_left(filled, cell.col), bisect_left(filled, cell.col + cell.col_span)
            cell.col, cell.col_span = start, end - start
            is_parent = parent and parent.cell.kind == cell.kind and indices.get(parent, len(cells)) < indices[placed]
            cell.parent = indices[parent] if is_parent else None
            is_caption = caption and caption.cell.kind == "caption" and cell.kind == "content"
            cell.caption = indices.get(caption) if is_caption else None
    regions = []
    for part, own in zip(parts, printed, strict=True):
        merged = []
        for placed in own:
            if placed in indices:
                continue
            host = resolved(placed)
            if not (host in indices and host and host.cell.page == part.page):
                at = host.cell if host and host in indices else cells[0].cell
                merged.append(replace(placed.cell, row=at.row, col=at.col, parent=None, caption=None))
        bbox = hull(np.array([placed.cell.bbox for placed in own])).tolist()
        regions.append(Region(page=part.page, bbox=bbox, merged=merged))
    tables = [part.table for part in parts if part.table]
    notes = {
        name: next(filter(None, (getattr(table, name) for table in tables)), None)
        for name in ("scale", "scale_note", "currency")
    }
    return replace(
        tables[0],
        regions=regions,
        n_rows=len(rows),
        n_cols=len(filled),
        confidence=min(placed.cell.confidence for placed in cells),
        row_roles=[row.role for row in rows],
        cells=[placed.cell for placed in cells],
        **notes,
    )


@collector_paused()
def join_parts(parts: Sequence[Part], pages: dict[int, PageResult]) -> None:
    """The joined table takes the place of its first part."""
    lanes = into_joint_columns(parts)
    printed = [part.cells() for part in parts]
    rows, tails = parts_to_rows(parts, lanes)
    TableItems(parts, rows, tails, pages).rewrite_pages()
    joined = rows_to_table(parts, rows, printed)
    for part in parts:
        tables = pages[part.page].tables
        tables[:] = [
            joined if own is part.table else own for own in tables if own is not part.table or part is parts[0]
        ]


def is_fragment(part: Part) -> bool:
    """A carried sum, say, that the model took for a table by itself."""
    return len(part.rows) <= 2 and all(row.is_wordy or names_a_carried_sum(row) for row in part.rows)


def drop_fragments(part: Part, sheet: Sheet) -> None:
    """The tables whose lines have become rows of the part."""
    if len(tables := sheet.result.tables) > bool(part.table):
        words = words_of(part.cells())
        tables[:] = [table for table in tables if table is part.table or not table_words(table) <= words]


def share_copies(result: PageResult) -> None:
    """An item's span takes its text and numbers from the cell that it copies. A long statement has 300,000 such."""
    cells = {cell.words[0]: cell for table in result.tables for cell in table.cells if cell.words}
    for span in (span for item in result.items for span in item.values()):
        cell = cells.get(span.words[0]) if span.words else None
        if cell and cell.bbox == span.bbox and cell.text == span.text:
            span.bbox[:], span.text = cell.bbox, cell.text


class Joiner:
    """Takes each page in turn, and changes the results in `pages`. Without `join` it only finds carried sums."""

    def __init__(self, page_count: int, *, join: bool = True) -> None:
        self.page_count, self.join, self.pages = page_count, join, dict[int, PageResult]()
        self.sheet: Sheet | None = None  # the last page that a table may go on from
        self.chain: Chain | None = None  # the table of several pages that reaches it
        self.last_page, self.was_cut = 0, False
        self.text_pages = 0  # since that page

    def skip(self, page: Page) -> None:
        """A blank page hides no rows, but one that could not be read may."""
        if page.error or page.number != self.last_page + 1:
            self.close(is_cut=True)
        self.last_page = page.number

    def add(self, sheet: Sheet) -> None:
        page = sheet.page
        self.skip(page)
        is_cut = self.was_cut
        self.pages[page.number] = sheet.result
        chains = self.open_chains()
        if found := self.find_link(chains, sheet):
            self.extend(*found, sheet)
        elif chains and not sheet.result.tables and self.passes_over(chains[0], sheet):
            mark_open_end(sheet, at_head=True, is_cut=False)
            return
        else:
            self.close(is_cut=False)
        mark_open_end(sheet, at_head=True, is_cut=is_cut or found is not None)
        self.sheet, self.text_pages, self.was_cut = sheet, 0, False
        if page.error:
            self.close(is_cut=True)

    def passes_over(self, chain: Chain, sheet: Sheet) -> bool:
        """A page of nothing but furniture is as good as blank. One of text may be the terms on the back of a sheet."""
        self.text_pages += bool(Surroundings(chain, sheet, None).after_furniture())
        return self.text_pages <= 1

    def open_chains(self) -> list[Chain]:
        """For the tables that the last page ends with, lowest first."""
        if not (sheet := self.sheet):
            return []
        tables = [table for table in sheet.result.tables[-CANDIDATES:] if table is not sheet.continuing]
        chains = [*(Chain([sheet.part(table)], sheet, sheet) for table in tables), *filter(None, [self.chain])]
        return sorted(chains, key=lambda own: (is_fragment(own.parts[-1]), -own.bottom))

    def find_link(self, chains: Sequence[Chain], sheet: Sheet) -> tuple[Chain, Link] | None:
        for lower in (
            [*sorted(map(sheet.part, sheet.result.tables[:CANDIDATES]), key=is_fragment), None] if chains else ()
        ):
            for chain in chains:
                if found := link(chain, sheet, lower, over_pages=self.text_pages > 0):
                    return chain, found
        return None

    def extend(self, chain: Chain, found: Link, sheet: Sheet) -> None:
        mark_carried(found.foot, chain.sheet)
        mark_carried(found.head, sheet)
        mark_open_end(chain.sheet, at_head=False, is_cut=True)
        if self.join:
            chain.sheet.complete(found.upper)
            sheet.complete(found.lower)
            share_copies(sheet.result)
            drop_fragments(found.upper, chain.sheet)
            drop_fragments(found.lower, sheet)
        sheet.continuing = found.lower.table
        if chain is not self.chain:
            self.end_chain()
        chain.earlier_sum += sum_of(found.upper)
        chain.extend(found.upper, found.lower, sheet)
        self.chain = chain

    def close(self, *, is_cut: bool) -> None:
        if self.sheet:
            mark_open_end(self.sheet, at_head=False, is_cut=is_cut)
        self.end_chain()
        self.sheet, self.was_cut = None, is_cut

    def end_chain(self) -> None:
        if self.chain and self.join:
            join_parts(self.chain.parts, self.pages)
        self.chain = None

    def finish(self) -> list[PageResult]:
        self.close(is_cut=self.last_page < self.page_count)
        return list(self.pages.values())
