"""Which predicted cell is which true cell, by text and place in the grid. Boxes are not needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array

from .teds import ScoredCell

REACH = 2  # how many rows or columns from its place a text that repeats may still be found


def shared_texts(ours: Sequence[tuple[int, str]], theirs: Sequence[tuple[int, str]]) -> NDArray[np.float64]:
    """(true lanes, predicted lanes): how much text two lanes share, given (lane, text) pairs. Rare texts weigh most."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(text for _, text in [*ours, *theirs]))}
    holdings = []
    for side in (theirs, ours):
        lanes, texts = np.array([(lane, numbers[text]) for lane, text in set(side)]).T
        holdings.append(coo_array((1 / np.bincount(texts)[texts], (lanes, texts)), (lanes.max() + 1, len(numbers))))
    return (holdings[0] @ holdings[1].T).toarray()


def align_lanes(shared: NDArray[np.float64]) -> tuple[list[int], list[int]]:
    """True lanes and their predicted partners, in order, that share the most. The same steps serve both axes."""
    best = np.zeros((shared.shape[0] + 1, shared.shape[1] + 1))
    for lane, gains in enumerate(shared):
        best[lane + 1, 1:] = np.maximum.accumulate(np.maximum(best[lane, 1:], best[lane, :-1] + gains))
    (true, predicted), pairs = shared.shape, []
    while true and predicted:
        if best[true, predicted] == best[true - 1, predicted]:
            true -= 1
        elif best[true, predicted] == best[true, predicted - 1]:
            predicted -= 1
        else:
            true, predicted = true - 1, predicted - 1
            pairs.append((true, predicted))
    return [true for true, _ in reversed(pairs)], [predicted for _, predicted in reversed(pairs)]


def cells_to_extents(cells: Sequence[ScoredCell]) -> NDArray[np.float64]:
    """(cells, row or column, first or last)"""
    return np.array([[(c.row, c.row + c.row_span - 1), (c.col, c.col + c.col_span - 1)] for c in cells], float)


def expected_extents(predicted: Sequence[ScoredCell], true: Sequence[ScoredCell]) -> NDArray[np.float64]:
    """Where the true cells should be in the predicted grid, in which lanes may have been added, lost or merged."""
    extents = cells_to_extents(true)
    for axis, name in enumerate(("row", "col")):
        ours, theirs = ([(getattr(cell, name), cell.text) for cell in cells] for cells in (predicted, true))
        lanes, partners = align_lanes(shared_texts(ours, theirs))
        if lanes:
            extents[:, axis] += np.interp(extents[:, axis], lanes, np.subtract(partners, lanes))
    return extents


def pair_nearest(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Pair extents one to one: as many as are within reach, and of those the nearest."""
    first, last = ours[:, None, :, 0], ours[:, None, :, 1]
    gaps = np.maximum(first - theirs[..., 1], theirs[..., 0] - last).clip(0)
    offsets = np.abs(first + last - theirs.sum(-1)).sum(-1)
    worth = (gaps.max(-1) <= REACH) * (1 + 1 / (1 + 100 * gaps.sum(-1) + offsets))
    return [pair for pair in zip(*linear_sum_assignment(worth, maximize=True), strict=True) if worth[pair]]


def match_cells(predicted: Sequence[ScoredCell], true: Sequence[ScoredCell]) -> dict[int, int]:
    """Predicted index to true index, one to one. Partners have the same text."""
    if not predicted or not true:
        return {}
    found, expected = cells_to_extents(predicted), expected_extents(predicted, true)
    # Most cells are just where they are expected, which keeps the assignment of a much repeated text small.
    places = {(cell.text, *expected[index, :, 0]): index for index, cell in enumerate(true)}
    partners = {
        index: places.pop(place)
        for index, cell in enumerate(predicted)
        if (place := (cell.text, cell.row, cell.col)) in places
    }
    groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, cells in enumerate((predicted, true)):
        for index, cell in enumerate(cells):
            groups[cell.text][side].append(index)
    taken = set(partners.values())
    for ours, theirs in groups.values():
        if len(ours) == len(theirs) == 1:
            partners[ours[0]] = theirs[0]
            continue
        ours, theirs = [i for i in ours if i not in partners], [i for i in theirs if i not in taken]
        if ours and theirs:
            partners |= {ours[one]: theirs[other] for one, other in pair_nearest(found[ours], expected[theirs])}
    return partners
