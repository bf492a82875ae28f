"""Plain geometry of an upright page: phrases, lines and reading order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .page import Array, Page, group_hulls

WIDEST_SPACE = 0.7  # text heights; a typewriter's space is 0.6
LINE_TOLERANCE = 0.45  # text heights between the middles of words on one line
TALLEST_LINE = 1.5  # text heights; larger type gets no more tolerance
TIE = 1e-7  # text heights; in whole pixels, a gap can be exactly on a limit
BESIDE = np.arange(-3, 3)[:, None, None]  # places in a band, from the first point to the right of another


@dataclass(frozen=True)
class Layout:
    order: Array  # [words] word indices in reading order: line by line across the whole page
    lines: Array  # [words] line number of each word
    phrases: Array  # [words] phrase number of each word, counted in reading order

    @cached_property
    def ranks(self) -> Array:
        """Each word's place in reading order."""
        return np.argsort(self.order)

    def phrase_counts(self) -> Array:
        """Of each line."""
        return np.bincount(self.lines[np.unique(self.phrases, return_index=True)[1]])


def points_around(xs: Array, ys: Array, near_xs: Array, near_ys: Array) -> Array:
    """[12, near points] indices of the points left and right of each, at about its height. Some are far off, or -1.

    The page is cut into bands, laid end to end, and two of those hold all that can be on a point's line.
    """
    height, length = 2 * LINE_TOLERANCE * TALLEST_LINE, max(xs.max(), near_xs.max()) + 1
    along = np.floor(ys / height) * length + xs
    order = np.lexsort((ys, along))
    bands = np.floor(near_ys / height - 0.5) + np.arange(2)[:, None]
    places = np.searchsorted(along[order], bands * length + near_xs)
    places[1] = np.maximum(places[1], places[0] + len(BESIDE))  # so that none comes twice
    return np.concatenate([[-1], order, [-1]]).take(places + BESIDE + 1, mode="clip").reshape(-1, len(near_xs))


def connected(firsts: Array, seconds: Array, count: int) -> Array:
    """Number the sets of items that these pairs join."""
    roots = np.arange(count)
    while ((ours := roots[firsts]) != (theirs := roots[seconds])).any():
        np.minimum.at(roots, np.maximum(ours, theirs), np.minimum(ours, theirs))
        while ((higher := roots[roots]) != roots).any():
            roots = higher[higher]
    return (np.cumsum(roots == np.arange(count)) - 1)[roots]


def words_to_phrases(page: Page) -> Array:
    """Number the runs of words that stand no more than a space apart."""
    x0, y0, x1, y1 = page.places.T
    ys, sizes, is_level = (y0 + y1) / 2, np.maximum(y1 - y0, 0.7), page.angles == 0
    candidates = points_around(x0, ys, x1, ys)
    gaps, steps = np.abs(np.append(x0, np.inf)[candidates] - x1), np.abs(ys[candidates] - ys)
    pairs = np.flatnonzero((steps < LINE_TOLERANCE * TALLEST_LINE) & (gaps < WIDEST_SPACE * sizes.max()))
    left, right, distances = pairs % len(ys), candidates.take(pairs), gaps**2 + steps**2
    size, xs = np.maximum(sizes[left], sizes[right]), x0 + x1
    joined = (
        (gaps.take(pairs) < WIDEST_SPACE * size - TIE)
        & (steps.take(pairs) < LINE_TOLERANCE * size - TIE)
        & (xs[right] > xs[left])
        & (is_level[left] & is_level[right])
        # Among the three nearest, as a narrow word's own left edge and its predecessor's can be the nearest two.
        & ((distances.take(left, 1) < distances.take(pairs)).sum(0) < 3)
    )
    return connected(left[joined], right[joined], len(ys))


def page_to_layout(page: Page) -> Layout:
    """Only words with the very same box stay in the order given."""
    if not page.words:
        return Layout(*np.zeros((3, 0), int))
    phrases, (x0, y0, x1, y1) = words_to_phrases(page), page.places.T
    middles = np.bincount(phrases, y0 + y1) / (2 * np.bincount(phrases))
    left, top, _, bottom = group_hulls(page.places, phrases).T
    reaches = LINE_TOLERANCE * np.minimum(np.maximum(bottom - top, 0.5), 1) + TIE
    downwards, numbers, line, line_start = np.lexsort((left, middles)), [], -1, -np.inf
    for middle, reach in zip(middles[downwards].tolist(), reaches[downwards].tolist(), strict=True):
        if middle - line_start > reach:
            line, line_start = line + 1, middle
        numbers.append(line)
    lines = np.empty(len(middles), int)
    lines[downwards] = numbers
    phrase_ranks = np.argsort(np.lexsort((middles, left, lines)))[phrases]
    return Layout(np.lexsort((x1, y0, x0, phrase_ranks)), lines[phrases], phrase_ranks)
