"""Ruling lines from drawn shapes, and the ones that wall a word in."""

from __future__ import annotations

import numpy as np

from .page import Array, centres

BLOCK = 512  # rows of an all-pairs comparison at a time, which bounds its memory
NO_WALL = [np.inf] * 3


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


def join_collinear(positions: Array, starts: Array, ends: Array) -> list[list[float]]:
    """Make touching or dashed segments one [position, start, end], and drop specks. In text heights."""
    across = np.sort(positions)
    lanes = np.searchsorted(across[1:][across[1:] - across[:-1] > 0.06], positions, "right")
    order = np.lexsort((positions, starts, lanes))
    joined: list[list[float]] = []
    last, last_lane = [0.0] * 3, -1
    for lane, position, start, end in zip(
        *(own[order].tolist() for own in (lanes, positions, starts, ends)), strict=True
    ):
        if lane != last_lane or start > last[2] + 0.25 or abs(position - last[0]) >= 0.3:
            joined.append(last := [position, start, end])
        elif end > last[2]:
            last[2] = end
        last_lane = lane
    return sorted(segment for segment in joined if segment[2] - segment[1] > 0.45)


def nearest_walls(points: Array, rules: Array, axis: int) -> Array:
    """The nearest rule before and after each point along an axis: [(position, start, end), 2, points], inf for none."""
    across, lengths = 1 - axis, rules[:, 2:] - rules[:, :2]
    walls = rules[lengths[:, across] > lengths[:, axis]]
    if not len(walls):
        return np.full((3, 2, len(points)), np.inf)
    # The first and the last stand for none.
    segments = np.array([NO_WALL, *join_collinear(walls[:, axis], walls[:, across], walls[:, across + 2]), NO_WALL]).T
    positions, starts, ends = segments[..., None]
    numbers, nearest = (
        np.arange(len(positions), dtype=np.min_scalar_type(len(positions)))[:, None],
        np.empty((2, len(points)), int),
    )
    for start in range(0, len(points), BLOCK):
        block = slice(start, start + BLOCK)
        along, beside = points[block, axis], points[block, across]
        facing = (starts <= beside) & (beside <= ends)
        before, after = facing & (positions < along), facing & (positions > along)
        nearest[0, block] = (before.view(np.uint8) * numbers).max(0)
        nearest[1, block] = numbers[-1] - (after.view(np.uint8) * numbers[::-1]).max(0)
    return segments.take(nearest, 1)
