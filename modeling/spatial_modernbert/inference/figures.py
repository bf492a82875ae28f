"""Repairs that keep a figure in a cell of its own, with the signs that belong to it."""

from __future__ import annotations

import unicodedata
from dataclasses import replace

from .grid import FoundCell, FoundTable, settle_cells
from .page import Page, centres

OPENING, CLOSING = "(", ")%"
SPACE = 0.5  # text heights; a currency sign this close after a figure is that figure's


def is_sign(text: str) -> bool:
    return all(mark in OPENING + CLOSING or unicodedata.category(mark) == "Sc" for mark in text)


def has_no_letters(cell: FoundCell, page: Page) -> bool:
    return not any(character.isalpha() for word in cell.words for character in page.words[word])


def find_figure(sign: FoundCell, table: FoundTable, page: Page) -> FoundCell | None:
    in_row = [cell for cell in table if cell.rows == sign.rows]
    before = next((cell for cell in in_row if cell.cols.stop == sign.cols.start), None)
    after = next((cell for cell in in_row if cell.cols.start == sign.cols.stop), None)
    mark = page.words[sign.words[0]][0]
    if mark in OPENING or before is None:
        return None if mark in CLOSING else after
    gap = page.boxes[sign.words, 0].min() - page.boxes[before.words, 2].max()
    closer_after = after and page.boxes[after.words, 0].min() - page.boxes[sign.words, 2].max() < gap
    trails = has_no_letters(before, page) and not closer_after and (after is None or gap < SPACE * page.text_height)
    return before if mark in CLOSING or trails else after


def with_signs_joined(table: FoundTable, page: Page) -> FoundTable:
    """Only a column of nothing but signs is folded in: under a header such as "Unit", a sign is a value."""
    plain = [cell for cell in table if len(cell.cols) == 1]
    filled = {cell.cols for cell in plain if not all(is_sign(page.words[word]) for word in cell.words)}
    signs = [cell for cell in plain if cell.cols not in filled]
    if not signs:
        return table
    others = [cell for cell in table if cell not in signs]
    # A sign that takes its figure's place is merged with it when the cells settle.
    moved = [replace(sign, cols=figure.cols) if (figure := find_figure(sign, others, page)) else sign for sign in signs]
    return settle_cells(others + moved)


def with_stacks_split(table: FoundTable, page: Page) -> FoundTable:
    """Figures one above another that are each level with a different row are cells of those rows, not one cell."""
    ys, reach = centres(page.boxes)[:, 1].tolist(), 0.3 * page.text_height
    is_one_line = [
        max(ys[word] for word in cell.words) - min(ys[word] for word in cell.words) < reach for cell in table
    ]
    row_lines = [
        (ys[cell.words[0]], cell.rows)
        for cell, one in zip(table, is_one_line, strict=True)
        if one and len(cell.rows) == 1
    ]
    cells = []
    for cell, one in zip(table, is_one_line, strict=True):
        parts: dict[range | None, list[int]] = {}
        for word in cell.words if not one and has_no_letters(cell, page) else ():
            parts.setdefault(next((rows for y, rows in row_lines if abs(y - ys[word]) < reach), None), []).append(word)
        if len(parts) < 2 or None in parts:
            cells.append(cell)
        else:
            cells += [
                FoundCell(words, rows, cell.cols, min(cell.confidence, 0.5)) for rows, words in parts.items() if rows
            ]
    return table if len(cells) == len(table) else settle_cells(cells)
