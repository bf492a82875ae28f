"""Closes up Chinese, Japanese and Korean labels that are spread over their column, which would read as many columns."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .layout import page_to_layout
from .page import Array, Page, centres
from .writing_systems import SQUARE, has_any

NEAR = 12  # text heights to the rows that show where the columns are
NARROWEST_GUTTER = 0.6  # text heights


def has_gutter(start: float, end: float, boxes: Array, unit: float) -> bool:
    """Whether a strip between the two places is clear of all the boxes."""
    inside = boxes[(boxes[:, 2] > start) & (boxes[:, 0] < end)]
    inside = inside[np.argsort(inside[:, 0])]
    free = np.append(inside[:, 0], end) - np.maximum.accumulate(np.append(start, inside[:, 2]))
    return bool(free.max() > NARROWEST_GUTTER * unit)


def with_labels_closed_up(page: Page) -> Page:
    """Lone characters are one label where other rows fill the gap, and neither a rule nor figures show two columns."""
    if not has_any(SQUARE, page.words):
        return page
    layout, unit, boxes, middles = page_to_layout(page), page.text_height, page.boxes.copy(), centres(page.boxes)
    is_lone = [bool(SQUARE.fullmatch(word)) for word in page.words]
    is_figure = np.array([not SQUARE.search(word) and any(map(str.isdigit, word)) for word in page.words])
    in_row = layout.phrase_counts()[layout.lines] > 1
    x0, y0, x1, y1 = page.rules.T
    for first, second in pairwise(layout.order.tolist()):
        if not (is_lone[first] and is_lone[second] and layout.lines[first] == layout.lines[second]):
            continue
        if layout.phrases[first] == layout.phrases[second]:
            continue
        (left, y), right = middles[first], middles[second, 0]
        near = in_row & (np.abs(middles[:, 1] - y) < NEAR * unit)
        figures = page.boxes[near & is_figure & (middles[:, 1] > y)]
        is_walled = ((x0 == x1) & (left < x0) & (x0 < right) & (y0 < y) & (y < y1)).any()
        heads_two = ((figures[:, 2] > left - unit) & (figures[:, 2] < right - unit / 2)).any() and (
            (figures[:, 0] > left + unit / 2) & (figures[:, 0] < right + unit)
        ).any()
        if not (is_walled or heads_two or has_gutter(left, right, page.boxes[near], unit)):
            boxes[first, 2] = max(boxes[first, 2], boxes[second, 0] - unit / 4)
    return replace(page, boxes=boxes)
