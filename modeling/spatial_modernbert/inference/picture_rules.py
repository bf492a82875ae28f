"""Ruling lines and the edges of shading in a straightened picture."""

from __future__ import annotations

import numpy as np

from .ocr_engine import cv2
from .page import Array

FAINTEST_EDGE = 9  # of 255; the palest usual shading is 13 below white
SHORTEST_RULES = (1.7, 1.3)  # font sizes, level and upright: longer than a dash, and than a bracket
THICKEST_RULE = 0.2  # font sizes


def block(width: float, height: float) -> Array:
    """A structuring element. Its sides are odd, as OpenCV shifts the picture otherwise."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def find_level_rules(grey: Array, strokes: Array, size: float, shortest: float) -> tuple[Array, Array]:
    """The rules [n, 4] and a mask of them. A rule is a long edge, or two close ones, that is no part of a letter.

    `strokes` gives for each pixel how long an edge the text there can have.
    """
    slopes = cv2.Sobel(grey, cv2.CV_16S, 0, 1) // 4
    edges = np.zeros(grey.shape, np.uint8)
    for edge in (slopes > FAINTEST_EDGE, slopes < -FAINTEST_EDGE):
        edges |= cv2.morphologyEx(edge.view(np.uint8), cv2.MORPH_OPEN, block(shortest * size, 1))
    edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, block(1, THICKEST_RULE * size))
    count, labels, stats, middles = cv2.connectedComponentsWithStats(edges)
    on_edges = edges > 0
    in_text = strokes[on_edges] > stats[labels[on_edges], cv2.CC_STAT_WIDTH]
    kept = np.bincount(labels[on_edges], in_text, count) < 0.6 * stats[:, cv2.CC_STAT_AREA]
    kept[0] = False
    lefts, widths, ys = stats[kept, cv2.CC_STAT_LEFT], stats[kept, cv2.CC_STAT_WIDTH], middles[kept, 1] + 0.5
    return np.column_stack([lefts, ys, lefts + widths, ys]), kept[labels]


def find_rules(grey: Array, cores: Array, stems: Array, size: float) -> tuple[Array, Array]:
    """As above, level and upright. Serifs can join into a level edge of any length, and `stems` limits upright ones."""
    serifs = cv2.dilate(cores, block(size, 0.25 * size)) * np.float32(grey.size)
    level, level_mask = find_level_rules(grey, serifs, size, SHORTEST_RULES[0])
    upright, upright_mask = find_level_rules(cv2.transpose(grey), stems.T, size, SHORTEST_RULES[1])
    return np.vstack([level, upright[:, [1, 0, 3, 2]]]), level_mask | upright_mask.T


def find_walls(rules: Array, ink: Array) -> Array:
    """The upright rules that are dark enough to part words. A scanner's faint streak runs straight through them."""
    upright = rules[rules[:, 0] == rules[:, 2]]
    inked = [ink[y0:y1, max(x - 3, 0) : x + 4].any(1).mean() > 0.85 for x, y0, _, y1 in upright.astype(int).tolist()]
    return upright[np.array(inked, bool)]
