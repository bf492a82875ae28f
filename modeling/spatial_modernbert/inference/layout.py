"""Plain geometry of an upright page: phrases, lines and reading order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from .page import Array, Page, centres, group_hulls

WIDEST_SPACE = 0.7  # text heights; a typewriter's space is 0.6
LINE_TOLERANCE = 0.45  # text heights between the middles of words on one line


@dataclass(frozen=True)
class Layout:
    order: Array  # [words] word indices in reading order: line by line across the whole page
    lines: Array  # [words] line number of each word
    phrases: Array  # [words] phrase number of each word, counted in reading order


def words_to_phrases(page: Page) -> Array:
    """Number the runs of words that stand no more than a space apart."""
    boxes, count = page.boxes, len(page.words)
    middles, heights = centres(boxes), boxes[:, 3] - boxes[:, 1]
    # Three candidates, as a narrow word's own left edge and its predecessor's can be the nearest two.
    starts = KDTree(np.column_stack([boxes[:, 0], middles[:, 1]]))
    _, candidates = starts.query(np.column_stack([boxes[:, 2], middles[:, 1]]), k=min(3, count))
    left, right = np.repeat(np.arange(count), min(3, count)), np.ravel(candidates)
    size = np.maximum(np.maximum(heights[left], heights[right]), 0.7 * page.text_height)
    gap = boxes[right, 0] - boxes[left, 2]
    joined = (
        (np.abs(gap) < WIDEST_SPACE * size)
        & (middles[right, 0] > middles[left, 0])
        & (np.abs(middles[right, 1] - middles[left, 1]) < LINE_TOLERANCE * np.minimum(size, 1.5 * page.text_height))
        & (page.angles[left] == 0)
        & (page.angles[right] == 0)
    )
    graph = coo_array((np.ones(joined.sum()), (left[joined], right[joined])), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def page_to_layout(page: Page) -> Layout:
    if not page.words:
        return Layout(*np.zeros((3, 0), int))
    phrases = words_to_phrases(page)
    middles = np.bincount(phrases, centres(page.boxes)[:, 1]) / np.bincount(phrases)
    hulls = group_hulls(page.boxes, phrases)
    reach = LINE_TOLERANCE * np.clip(hulls[:, 3] - hulls[:, 1], 0.5 * page.text_height, page.text_height)
    lines, line, line_start = np.zeros(len(middles), int), -1, -np.inf
    for phrase in np.argsort(middles).tolist():
        if middles[phrase] - line_start > reach[phrase]:
            line, line_start = line + 1, middles[phrase]
        lines[phrase] = line
    phrase_ranks = np.argsort(np.lexsort((middles, hulls[:, 0], lines)))[phrases]
    return Layout(np.lexsort((page.boxes[:, 0], phrase_ranks)), lines[phrases], phrase_ranks)
