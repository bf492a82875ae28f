"""Keeps sideways margin text, stamps and watermarks out of cells, whatever the model made of them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .grid import FoundTable, settle_cells, words_of
from .page import Array, Page, hull


def is_within(box: Array, area: Array, page: Page) -> bool:
    """Over the table's level words, or beside them between its rules, as a label in an outer column is."""
    if box[2] > area[0] and box[0] < area[2]:
        return True
    x0, ys, x1, y1 = page.rules.T
    reach = 2 * page.text_height
    crossing = ys[
        (ys == y1) & (x0 <= box[0]) & (box[2] <= x1) & (min(area[1], box[1]) - reach < ys) & (ys < area[3] + reach)
    ]
    return len(crossing) > 1 and crossing.min() <= box[1] and box[3] <= crossing.max()


def without_strays(table: FoundTable, page: Page) -> FoundTable:
    if not page.angles.any():
        return table
    words = np.array(words_of(table))
    level = words[page.angles[words] == 0]
    if len(level) in (0, len(words)):
        return table if len(level) else []
    area, cells = hull(page.boxes[level]), []
    # Column headers may be slanted, but then there are several; a lone slanted cell is a stamp.
    headers = [cell for cell in table if cell.rows.start == 0 and (page.angles[cell.words] % 90).all()]
    for cell in table:
        angles, slanted_header = page.angles[cell.words], len(headers) > 1 and cell in headers
        kept = [
            word
            for word, angle in zip(cell.words, angles.tolist(), strict=True)
            if angle == 0 or ((angle % 90 == 0 or slanted_header) and is_within(page.boxes[word], area, page))
        ]
        if kept:
            cells.append(replace(cell, words=kept))
    return settle_cells(cells)
