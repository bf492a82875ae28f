"""A line that was nearly taken into a table has no cell to be unsure of, so the nearest cell is marked for it."""

from __future__ import annotations

from dataclasses import replace

from .grid import FoundTable, words_of
from .page import Array, Page, centres, hull

REACH = 3  # text heights around a table
LEAST_DOUBT = 0.01


def with_doubts_at_edges(tables: list[FoundTable], in_table: Array, page: Page) -> list[FoundTable]:
    """`in_table` is each word's chance of being in a table."""
    held, is_left_out = [words_of(table) for table in tables], in_table > LEAST_DOUBT
    for words in held:
        is_left_out[words] = False
    if not len(left_out := is_left_out.nonzero()[0]):
        return tables
    middles, marked = centres(page.places), [list(table) for table in tables]
    for table, words in zip(marked, held, strict=True):
        area, (xs, ys) = hull(page.places[words]), middles[words].T
        owners = [index for index, cell in enumerate(table) for _ in cell.words]
        near = left_out[((area[:2] - REACH < middles[left_out]) & (middles[left_out] < area[2:] + REACH)).all(1)]
        for (x, y), sure in zip(middles[near].tolist(), (1 - in_table[near]).tolist(), strict=True):
            if sure < table[nearest := owners[((xs - x) ** 2 + (ys - y) ** 2).argmin()]].confidence:
                table[nearest] = replace(table[nearest], confidence=sure)
    return marked
