"""Cheap tests of which pictures on a PDF page are worth OCR. They need no optional package."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from .page import Array, areas_of

SCREENING_SCALE = 1.5  # pixels a point, at which 6-point print is 6 pixels high
GRID = 200  # cells along each side of the page
SMALLEST_PICTURE = 0.03  # share of the page; a logo is smaller
FEWEST_WORDS, FEWEST_ROWS, MOST_CHART_WORDS = 8, 3, 200


def pictures_to_regions(pictures: Array, size: Array) -> Array:
    """The hulls of large pictures, where those that touch count as one, as a scan can come in strips or tiles."""
    if areas_of(pictures).sum() < SMALLEST_PICTURE * size.prod():
        return np.zeros((0, 4))
    covered, cell = np.zeros((GRID, GRID), bool), np.tile(size, 2) / GRID
    for x0, y0, x1, y1 in (pictures / cell).tolist():
        covered[int(y0) : int(np.ceil(y1)), int(x0) : int(np.ceil(x1))] = True
    labels, _ = ndimage.label(covered)
    regions = [
        (columns.start, rows.start, columns.stop, rows.stop)
        for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1)
        if np.count_nonzero(labels[rows, columns] == label) >= SMALLEST_PICTURE * GRID**2
    ]
    return np.array(regions).reshape(-1, 4) * cell


def ink_to_words(ink: Array) -> Array:
    """The boxes of blots that are shaped like level words, or none if most of the ink is not."""
    labels, _ = ndimage.label(ndimage.maximum_filter1d(ink, 4, axis=1))
    blots = np.array([(xs.start, ys.start, xs.stop, ys.stop) for ys, xs in ndimage.find_objects(labels)]).reshape(-1, 4)
    (widths, heights), areas = (blots[:, 2:] - blots[:, :2]).T, np.bincount(labels.ravel())[1:]
    is_word = (heights >= 4) & (heights <= 45) & (widths > 1.3 * heights) & (areas > 0.45 * widths * heights)
    return blots[is_word] if areas[is_word].sum() > 0.45 * areas.sum() else blots[:0]


def stand_in_grid(words: Array) -> bool:
    """A chart has words too, but few of them have one further along their row and another close above or below."""
    if len(words) > MOST_CHART_WORDS:
        return True
    height = np.median(words[:, 3] - words[:, 1])
    drops = (words[:, 3] - words[:, 3:]) / height
    gaps = (np.maximum(words[:, 0], words[:, :1]) - np.minimum(words[:, 2], words[:, 2:3])) / height
    in_row = ((np.abs(drops) < 0.6) & (gaps > 4)).any(1)
    stacked = (np.abs(drops) > 0.9) & (np.abs(drops) < 5) & (gaps < 0)
    in_grid = in_row & stacked[:, in_row].any(1)
    rows = np.count_nonzero(np.diff(np.sort(words[in_grid, 3]), prepend=-np.inf) > 0.6 * height)
    return bool(rows >= FEWEST_ROWS and in_grid.mean() > 0.5)


def holds_print(grey: Array, typed: Array, *, tables_only: bool) -> bool:
    """Whether a picture at SCREENING_SCALE shows words on a plain ground, outside the boxes `typed`."""
    if min(grey.shape) < 24:
        return False
    if np.median(grey[::4, ::4]) < 80:
        grey = 255 - grey
    # Paper is light and mostly plain, even among its words. A ninth of the pixels show where that holds.
    coarse = grey[::3, ::3]
    lightest = ndimage.maximum_filter(coarse, 5)
    paper = ndimage.uniform_filter(((lightest - coarse < 14) & (lightest > 100)).astype(np.float32), 15) > 0.55
    if np.count_nonzero(paper & (lightest - coarse > 45)) < 5 * FEWEST_WORDS:
        return False
    ink = (ndimage.grey_closing(grey, 7) - grey > 45) & paper.repeat(3, 0).repeat(3, 1)[: len(grey), : grey.shape[1]]
    for x0, y0, x1, y1 in (typed + np.array([-2, -3, 3, 3])).clip(0).astype(int).tolist():
        ink[y0:y1, x0:x1] = False
    rules = [ndimage.maximum_filter1d(ndimage.minimum_filter1d(ink, 25, axis), 25, axis) for axis in (0, 1)]
    ink &= ~(rules[0] | rules[1])
    readings = map(ink_to_words, (ink, ink.T))
    return any(len(words) >= FEWEST_WORDS and (not tables_only or stand_in_grid(words)) for words in readings)
