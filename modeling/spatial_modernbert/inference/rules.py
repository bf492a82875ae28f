"""Ruling lines from drawn shapes, and the ones that wall a word in."""

from __future__ import annotations

import numpy as np

from .page import Array, centres

BLOCK = 512  # rows of an all-pairs comparison at a time, which bounds its memory


def rectangles_to_edges(rectangles: Array) -> Array:
    """[n, 4] to [n, 4 sides, 4]: left, top, right, bottom."""
    return rectangles[:, [[0, 1, 0, 3], [0, 1, 2, 1], [2, 1, 2, 3], [0, 3, 2, 3]]]


def shading_to_rules(rectangles: Array, reach: float) -> Array:
    """The visible edges of rectangles filled with one colour.

    Word processors shade a cell line by line; an edge that has the same colour within `reach` beyond it is not seen.
    """
    edges = rectangles_to_edges(rectangles)
    beyond = centres(edges.reshape(-1, 4)) + np.tile(
        [[-reach, 0], [0, -reach], [reach, 0], [0, reach]], (len(edges), 1)
    )
    hidden = np.zeros(len(beyond), bool)
    by_height = np.argsort(beyond[:, 1])
    for start in range(0, len(beyond), BLOCK):
        block = by_height[start : start + BLOCK]
        x, y = beyond[block, :1], beyond[block, 1:]
        near = rectangles[(rectangles[:, 1] <= y[-1]) & (y[0] <= rectangles[:, 3])]
        hidden[block] = ((near[:, 0] <= x) & (x <= near[:, 2]) & (near[:, 1] <= y) & (y <= near[:, 3])).any(1)
    return edges.reshape(-1, 4)[~hidden]


def join_collinear(segments: Array) -> Array:
    """Make touching or dashed (position, start, end) segments one, and drop specks. In text heights."""
    if not len(segments):
        return segments
    segments = segments[np.argsort(segments[:, 0])]
    lanes = np.cumsum(np.diff(segments[:, 0], prepend=-np.inf) > 0.06)
    joined: list[list[float]] = []
    last_lane = -1
    order = np.lexsort((segments[:, 1], lanes))
    for lane, (position, start, end) in zip(lanes[order].tolist(), segments[order].tolist(), strict=True):
        if lane == last_lane and start <= joined[-1][2] + 0.25 and abs(position - joined[-1][0]) < 0.3:
            joined[-1][2] = max(joined[-1][2], end)
        else:
            joined.append([position, start, end])
        last_lane = lane
    result = np.array(joined)
    return result[result[:, 2] - result[:, 1] > 0.45]


def nearest_walls(points: Array, rules: Array, axis: int) -> Array:
    """The nearest rule before and after each point along an axis: [points, 2, (position, start, end)], inf for none."""
    across = 1 - axis
    lengths = rules[:, 2:] - rules[:, :2]
    segments = join_collinear(rules[lengths[:, across] > lengths[:, axis]][:, [axis, across, across + 2]])
    walls = np.full((len(points), 2, 3), np.inf)
    if not len(segments):
        return walls
    for start in range(0, len(points), BLOCK):
        block = points[start : start + BLOCK]
        facing = (segments[:, 1] <= block[:, across, None]) & (block[:, across, None] <= segments[:, 2])
        offsets = segments[:, 0] - block[:, axis, None]
        for side, distances in enumerate((-offsets, offsets)):
            ahead = facing & (distances > 0)
            nearest = segments[np.where(ahead, distances, np.inf).argmin(1)]
            walls[start : start + BLOCK, side] = np.where(ahead.any(1, keepdims=True), nearest, np.inf)
    return walls
