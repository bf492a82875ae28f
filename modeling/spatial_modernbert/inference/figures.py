"""Repairs that keep a figure in a cell of its own, with the signs that belong to it."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np

from .grid import FoundCell, FoundTable, settle_cells
from .page import Page

OPENING, CLOSING = "(", ")%"
SPACE = 0.5  # text heights; a currency sign this close after a figure is that figure's
LEVEL = 0.3  # text heights between the middles of words on one line


def is_sign(text: str) -> bool:
    return all(mark in OPENING + CLOSING or unicodedata.category(mark) == "Sc" for mark in text)


def has_no_letters(cell: FoundCell, page: Page) -> bool:
    return not any(character.isalpha() for word in cell.words for character in page.words[word])


def find_figure(sign: FoundCell, in_row: FoundTable, page: Page) -> FoundCell | None:
    before = next((cell for cell in in_row if cell.cols.stop == sign.cols.start), None)
    after = next((cell for cell in in_row if cell.cols.start == sign.cols.stop), None)
    mark = page.words[sign.words[0]][0]
    if mark in OPENING or before is None:
        return None if mark in CLOSING else after
    gap = page.places[sign.words, 0].min() - page.places[before.words, 2].max()
    closer_after = after and page.places[after.words, 0].min() - page.places[sign.words, 2].max() < gap
    trails = has_no_letters(before, page) and not closer_after and (after is None or gap < SPACE)
    return before if mark in CLOSING or trails else after


def with_signs_joined(table: FoundTable, page: Page) -> FoundTable:
    """Only a column of nothing but signs is folded in: under a header such as "Unit", a sign is a value."""
    plain, filled = [cell for cell in table if len(cell.cols) == 1], set()
    for cell in plain:
        if cell.cols not in filled and not all(is_sign(page.words[word]) for word in cell.words):
            filled.add(cell.cols)
    if not (signs := [cell for cell in plain if cell.cols not in filled]):
        return table
    others = [cell for cell in table if len(cell.cols) != 1 or cell.cols in filled]
    rows: dict[range, FoundTable] = defaultdict(list)
    for cell in others:
        rows[cell.rows].append(cell)
    # A sign that takes its figure's place is merged with it when the cells settle.
    moved = [replace(sign, cols=(find_figure(sign, rows[sign.rows], page) or sign).cols) for sign in signs]
    return settle_cells(others + moved)


def with_stacks_split(table: FoundTable, page: Page) -> FoundTable:
    """Figures one above another that are each level with a different row are cells of those rows, not one cell."""
    ys = ((page.places[:, 1] + page.places[:, 3]) / 2).tolist()

    def is_one_line(cell: FoundCell) -> bool:
        return max(own := [ys[word] for word in cell.words]) - min(own) < LEVEL

    stacks = [len(cell.words) > 1 and not is_one_line(cell) and has_no_letters(cell, page) for cell in table]
    if not any(stacks):
        return table
    row_lines = [(ys[cell.words[0]], cell.rows) for cell in table if len(cell.rows) == 1 and is_one_line(cell)]
    line_ys, cells = np.array([y for y, _ in row_lines]), []
    for cell, is_stack in zip(table, stacks, strict=True):
        parts: dict[range | None, list[int]] = {}
        for word in cell.words if is_stack else ():
            level = np.flatnonzero(np.abs(line_ys - ys[word]) < LEVEL)
            parts.setdefault(row_lines[level[0]][1] if len(level) else None, []).append(word)
        if len(parts) < 2 or None in parts:
            cells.append(cell)
        else:
            cells += [
                FoundCell(words, rows, cell.cols, min(cell.confidence, 0.5)) for rows, words in parts.items() if rows
            ]
    return table if len(cells) == len(table) else settle_cells(cells)
