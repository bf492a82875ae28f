"""Which column of one part of a table is which column of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .join_parts import Lane, Part, Placed, Row, by_column
from .join_words import gist
from .page import Array
from .windows import match_columns

ALIGNED = 0.4  # text heights between edges that line up
GUESSED = 0.5  # the confidence of a cell whose column was not settled by its header or its place


@dataclass(frozen=True)
class Fit:
    pairs: dict[int, int]  # from a part's columns to the reference's
    shift: float  # to add to the part's positions
    is_rigid: bool  # the columns stand as they do in the reference, but for the shift
    is_sure: bool


def edges(lanes: Sequence[Lane]) -> Array:
    """[lanes, 3]: a column keeps its left edge, its right edge or its middle, whatever it holds."""
    return np.array([(lane.left, lane.right, (lane.left + lane.right) / 2) for lane in lanes]).reshape(-1, 3)


def lines_up(own: Placed | Lane, lane: Lane, unit: float) -> bool:
    left, right = own.left - lane.left, own.right - lane.right
    return min(abs(left), abs(right), abs(left + right) / 2) < 1.5 * ALIGNED * unit


def clash(ours: Lane, theirs: Lane) -> bool:
    return ours.sort != theirs.sort and ours.sort is not None and theirs.sort is not None


def best_shift(ours: Sequence[Lane], theirs: Sequence[Lane], unit: float) -> tuple[float, int]:
    """The shift that lines most columns up, and their number. Mirrored margins move a whole table."""
    gaps = edges(theirs) - edges(ours)[:, None]  # [ours, theirs, 3]
    gaps[np.array([[clash(own, other) for other in theirs] for own in ours])] = np.inf
    # Only the outer columns propose shifts, so that the work stays small for a wide table.
    proposed = 0.0, *gaps[:2, :2].ravel().tolist(), *gaps[-2:, -2:].ravel().tolist()
    shifts, reach = [shift for shift in proposed if shift != np.inf], ALIGNED * unit
    fits = np.abs(gaps.reshape(len(ours), -1) - np.array(shifts)[:, None, None]) < reach  # [shifts, ours, theirs * 3]
    options = zip(shifts, fits.any(2).sum(1).tolist(), strict=True)
    # Indents move a column of labels, so a shift that gains one column on standing still is chance.
    return max(options, key=lambda own: (own[1] + (own[0] == 0 and own[1] > 1), abs(own[0]) <= reach))


def pair_in_order(ours: Sequence[Lane], theirs: Sequence[Lane], shift: float) -> dict[int, int]:
    """Where widths differ, only order holds: the shorter list is matched whole, to the nearest and most alike."""
    if len(ours) > len(theirs):
        return {own: other for other, own in pair_in_order(theirs, ours, -shift).items()}
    distances = np.abs(edges(theirs) - edges(ours)[:, None] - shift).min(2)
    spare = len(theirs) - len(ours)
    paths: list[tuple[float, list[int]]] = [(0, [])] * (spare + 1)  # the cheapest with so many skipped
    for at, own in enumerate(ours):
        steps = []
        for skipped in range(spare + 1):
            (cost, path), other = min(paths[: skipped + 1]), theirs[at + skipped]
            cost += distances[at, at + skipped] + clash(own, other) + 0.1 * abs(own.fill - other.fill)
            steps.append((cost, [*path, other.col]))
        paths = steps
    return {own.col: col for own, col in zip(ours, min(paths)[1], strict=True)}


def pair_by_name(ours: Sequence[Row], theirs: Sequence[Row]) -> dict[int, int]:
    def columns(header: Sequence[Row]) -> dict[str, int]:
        names = {col: gist(text := Row(cells).text) or text for col, cells in by_column(header).items()}
        counts = Counter(names.values())
        return {name: col for col, name in names.items() if counts[name] == 1}

    named = columns(theirs) if ours else {}
    return dict(sorted((col, named[name]) for name, col in columns(ours).items() if name in named))


def is_in_order(pairs: dict[int, int]) -> bool:
    return all(first < second for first, second in pairwise(pairs[col] for col in sorted(pairs)))


def pair_by_place(ours: Sequence[Lane], theirs: Sequence[Lane], shift: float, unit: float) -> list[tuple[Lane, Lane]]:
    boxes = [np.array([(lane.left, 0, lane.right, 0) for lane in lanes]) for lanes in (ours, theirs)]
    found = zip(*match_columns(boxes[0] + shift, boxes[1], ALIGNED * unit), strict=True)
    return [(ours[own], theirs[other]) for own, other in found]


def fit_columns(part: Part, reference: Part) -> Fit:
    ours, theirs = part.lanes, reference.lanes
    if not (ours and theirs):
        return Fit({}, 0, False, False)
    shift, aligned = best_shift(ours, theirs, part.unit)
    fewer = min(len(ours), len(theirs))
    is_rigid = aligned >= max(2, fewer - 1 - fewer // 6)
    placed = pair_by_place(ours, theirs, shift, part.unit) if is_rigid else []
    if not is_rigid:
        shift = (theirs[0].left + theirs[-1].right - ours[0].left - ours[-1].right) / 2
    # Figures that line up count for more than headers, which the model may have cut differently on each page.
    exact = [
        (own, other)
        for own, other in placed
        if own.fill and other.fill and lines_up(own.moved(shift), other, part.unit)
    ]
    by_place = [[(own.col, other.col) for own, other in found] for found in (exact, placed)]
    pairs: dict[int, int] = {}
    for own, other in (*by_place[0], *pair_by_name(part.header, reference.header).items(), *by_place[1]):
        if own not in pairs and is_in_order(pairs | {own: other}):
            pairs[own] = other
    is_sure = True
    bounds = [(-1, -1), *sorted(pairs.items()), (ours[-1].col + 1, theirs[-1].col + 1)]
    for (own_start, start), (own_end, end) in pairwise(bounds):
        left_over = [lane for lane in ours if own_start < lane.col < own_end]
        free = [lane for lane in theirs if start < lane.col < end]
        # Columns that stand apart on a rigid page are two, each empty on the other page, unless one is a bare header
        # or the reference's header has no name for the other.
        is_apart = is_rigid and all(lane.fill for lane in (*left_over, *free)) and (part.header or not reference.header)
        if left_over and free and not is_apart:
            pairs |= pair_in_order(left_over, free, shift)
            is_sure &= len(left_over) == len(free)
    return Fit(pairs, shift, is_rigid, is_sure)


def overlap(left: float, right: float, lane: Lane) -> float:
    """Without `min` and `max`, which would take most of the time."""
    return (right if right < lane.right else lane.right) - (left if left > lane.left else lane.left)


def nearest(left: float, right: float, lanes: Sequence[Lane]) -> Lane:
    overlaps = [overlap(left, right, lane) for lane in lanes]
    return lanes[overlaps.index(max(overlaps))]
