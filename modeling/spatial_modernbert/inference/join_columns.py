"""Which column of one part of a table is which column of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .join_parts import Lane, Part, Placed, Row, by_column
from .join_words import TEXT, gist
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
    return ours.sort != theirs.sort and None not in (ours.sort, theirs.sort)


def best_shift(ours: Sequence[Lane], theirs: Sequence[Lane], unit: float) -> tuple[float, int]:
    """The shift that lines most columns up, and their number. Mirrored margins move a whole table."""
    gaps = edges(theirs) - edges(ours)[:, None]  # [ours, theirs, 3]
    gaps[np.array([[clash(own, other) for other in theirs] for own in ours])] = np.inf
    # Only the outer columns propose shifts, so that the work stays small for a wide table.
    shifts = np.concatenate([[0], gaps[:2, :2].ravel(), gaps[-2:, -2:].ravel()])
    shifts = shifts[np.isfinite(shifts)]
    misses = np.abs(gaps - shifts[:, None, None, None]).min((2, 3))  # [shifts, ours]
    counts = (misses < ALIGNED * unit).sum(1)
    best = int(np.lexsort((np.abs(shifts) > ALIGNED * unit, -counts))[0])
    return float(shifts[best]), int(counts[best])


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
        names = {col: gist(Row(cells).text) or Row(cells).text for col, cells in by_column(header).items()}
        counts = Counter(names.values())
        return {name: col for col, name in names.items() if counts[name] == 1}

    named = columns(theirs)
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
        pairs |= {own: other} if own not in pairs and is_in_order(pairs | {own: other}) else {}
    is_sure = True
    bounds = [(-1, -1), *sorted(pairs.items()), (ours[-1].col + 1, theirs[-1].col + 1)]
    for (own_start, start), (own_end, end) in pairwise(bounds):
        left_over = [lane for lane in ours if own_start < lane.col < own_end]
        free = [lane for lane in theirs if start < lane.col < end]
        # Columns that stand apart on a rigid page are two, each empty on the other page, unless one is a bare header.
        if left_over and free and not (is_rigid and all(lane.fill for lane in (*left_over, *free))):
            pairs |= pair_in_order(left_over, free, shift)
            is_sure &= len(left_over) == len(free)
    return Fit(pairs, shift, is_rigid, is_sure)


def looks_merged(part: Part) -> bool:
    """Whether one of its columns has two headings side by side, or mostly a figure or date beside something else."""
    if any(placed.pieces for row in part.header for placed in row.cells):
        return True
    columns = by_column(part.body).values()
    return any(
        2 * sum(bool(own.pieces) and own.pieces[0].sort != TEXT for own in cells) > len(cells) for cells in columns
    )


def choose_reference(parts: Sequence[Part]) -> Part:
    """A page with the usual number of columns, as the model may have split or merged one on any, the first too."""
    counts = Counter(len(part.lanes) for part in parts if part.table)

    def merit(part: Part) -> tuple[float, ...]:
        unnamed = len(part.lanes) - len(by_column(part.header))
        filled = sum(lane.fill > 0 for lane in part.lanes)
        return (
            not looks_merged(part),
            counts[len(part.lanes)],
            -unnamed if part.header else -0.5,
            len(part.lanes),
            filled,
        )

    return max((part for part in parts if part.table), key=merit)


def overlap(left: float, right: float, lane: Lane) -> float:
    return min(right, lane.right) - max(left, lane.left)


def nearest(left: float, right: float, lanes: Sequence[Lane]) -> Lane:
    return max(lanes, key=lambda lane: overlap(left, right, lane))


def add_missing_columns(part: Part, reference: Part) -> Part:
    """The reference with the columns that are empty on its page. A column that the model split off is none."""
    fit, lanes = fit_columns(part, reference), list(reference.lanes)
    named = by_column(part.header)
    for lane in part.lanes:
        moved = lane.moved(fit.shift)
        if lane.col in fit.pairs:
            continue
        hosts = [other for other in lanes if overlap(moved.left, moved.right, other) > 0]
        # The far end of a long text stands beyond its column's median edge.
        is_split = lane.col not in named and any(
            placed.left < moved.right and placed.right > moved.left for row in reference.body for placed in row.cells
            if placed.cell.col_span == 1
        )  # fmt: skip
        if not ((hosts or is_split) and (fit.is_rigid or lane.col not in named)):
            lanes.append(replace(moved, col=-1))
    if len(lanes) == len(reference.lanes):
        return reference
    for lane in lanes[len(reference.lanes) :]:
        lanes.remove(lane)
        lanes.insert(sum(other.left + other.right < lane.left + lane.right for other in lanes), lane)
    numbers = {lane.col: col for col, lane in enumerate(lanes)}
    header, body = ([renumbered_row(row, numbers) for row in rows] for rows in (reference.header, reference.body))
    return replace(reference, header=header, body=body, lanes=[replace(own, col=at) for at, own in enumerate(lanes)])


def renumbered_row(row: Row, numbers: dict[int, int]) -> Row:
    """A copy, for comparison only."""
    cells = (placed for placed in row.cells if placed.cell.col in numbers)
    return Row([replace(placed, cell=replace(placed.cell, col=numbers[placed.cell.col])) for placed in cells])


def into_columns(placed: Placed, fit: Fit, lanes: Sequence[Lane], *, is_header: bool) -> list[Placed]:
    """The cell in the joint columns: several cells, where the model merged neighbours."""
    cell, by_col = placed.cell, {lane.col: lane for lane in lanes}
    for own in (placed, *placed.pieces):
        own.left, own.right = own.left + fit.shift, own.right + fit.shift
    cols = [fit.pairs[col] for col in range(cell.col, cell.col + cell.col_span) if col in fit.pairs]
    home = by_col[cols[0]] if cols else nearest(placed.left, placed.right, lanes)
    cell.col, cell.col_span = home.col, max(cols, default=home.col) + 1 - home.col
    cell.confidence = cell.confidence if fit.is_sure else min(cell.confidence, GUESSED)
    if not fit.is_rigid or cell.col_span > 1:
        return [placed]

    def lane_of(own: Placed) -> int:
        if overlap(own.left, own.right, home) > 0:
            return home.col
        other = nearest(own.left, own.right, lanes)
        is_free = other.col not in fit.pairs.values() or (not is_header and own.sort == other.sort)
        return other.col if is_free and overlap(own.left, own.right, other) > 0 else home.col

    targets = [lane_of(own) for own in placed.pieces or [placed]]
    if len(set(targets)) == 1:
        cell.confidence = cell.confidence if targets[0] == home.col else min(cell.confidence, GUESSED)
        cell.col = targets[0]
        return [placed]
    for piece, col in zip(placed.pieces, targets, strict=True):
        piece.cell = replace(piece.cell, col=col, row_span=cell.row_span, kind=cell.kind, label=cell.label)
        piece.parent, piece.caption = placed.parent, placed.caption
    placed.host = placed.pieces[0]
    return list(placed.pieces)
