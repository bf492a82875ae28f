"""What only a PDF says of its words: slant, shading, and the order in which they were drawn.

Most programs draw a table cell by cell, so the lines of a wrapped cell follow one another and those of two rows do not.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .page import ITALIC, SHADED, TURN, Array, Page, centres
from .rules import BLOCK

N_LOOKS = 9


def to_looks(italic: Array) -> Array:
    """Of unshaded words, given in the order of their drawing."""
    return np.column_stack([italic, np.zeros(len(italic)), np.arange(len(italic))]).astype(int)


def with_shading(page: Page, rectangles: Array) -> Page:
    """A tint behind every word sets none of them apart."""
    if page.looks is None:
        return page
    looks, (x, y) = page.looks.copy(), centres(page.boxes).T
    for start in range(0, len(rectangles), BLOCK):
        left, top, right, bottom = rectangles[start : start + BLOCK].T[..., None]
        covered = (left < x) & (x < right) & (top < y) & (y < bottom)
        looks[:, SHADED] |= covered[~covered.all(1)].any(0)
    return replace(page, looks=looks)


def looks_to_features(looks: Array, phrase: Array, above: Array, below: Array, ys: Array) -> Array:
    """[words, N_LOOKS] for words in reading order, each with its phrase, those over and under it, and its height."""
    count, drawn = len(looks), np.argsort(looks[:, TURN], kind="stable")
    before, after, words = np.empty(count, int), np.empty(count, int), np.arange(count)
    before[drawn], after[drawn] = np.append(drawn[0], drawn[:-1]), np.append(drawn[1:], drawn[-1])
    firsts = np.flatnonzero(np.diff(phrase, prepend=-1))
    source, target = before[firsts][phrase], after[np.append(firsts[1:], count) - 1][phrase]
    steps = [
        before == words - 1,
        after == words + 1,
        phrase[source] == above,
        phrase[target] == below,
        ys[source] > ys + 0.5,  # the pen went back up, as from one wrapped cell to the next
        ys[target] < ys - 0.5,
    ]
    return np.column_stack([np.ones(count), looks[:, [ITALIC, SHADED]] != 0, *steps])
