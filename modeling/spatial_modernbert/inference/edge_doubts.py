"""A line that was nearly taken into a table has no cell to be unsure of, so the nearest cell is marked for it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from .grid import FoundTable, words_of
from .page import Array, Page, centres, hull

REACH = 3  # text heights around a table
LEAST_DOUBT = 0.01


def with_doubts_at_edges(tables: list[FoundTable], in_table: Array, page: Page) -> list[FoundTable]:
    """`in_table` is each word's chance of being in a table."""
    held = [word for table in tables for word in words_of(table)]
    left_out, middles = np.setdiff1d(np.flatnonzero(in_table > LEAST_DOUBT), held), centres(page.boxes)
    reach, marked = REACH * page.text_height, []
    for table in tables:
        words, sure = words_of(table), np.array([cell.confidence for cell in table])
        area = hull(page.boxes[words])
        near = left_out[((area[:2] - reach < middles[left_out]) & (middles[left_out] < area[2:] + reach)).all(1)]
        if len(near):
            owners = np.repeat(np.arange(len(table)), [len(cell.words) for cell in table])
            np.minimum.at(sure, owners[KDTree(middles[words]).query(middles[near])[1]], 1 - in_table[near])
            table = [replace(cell, confidence=own) for cell, own in zip(table, sure.tolist(), strict=True)]
        marked.append(table)
    return marked
