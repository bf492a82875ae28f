"""The columns of a joined table, and the cells of each part moved into them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .join_columns import GUESSED, Fit, fit_columns, nearest, overlap
from .join_parts import Lane, Part, Placed, Row, by_column
from .join_words import TEXT

RARE = 0.2  # share of a page's rows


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


def add_missing_columns(part: Part, reference: Part) -> Part:
    """The reference with the columns that are empty on its page. A column that the model split off is none."""
    fit, lanes = fit_columns(part, reference), list(reference.lanes)
    named = by_column(part.header)
    for lane in part.lanes:
        moved = lane.moved(fit.shift)
        # The label of a total may stand between two columns.
        if lane.col in fit.pairs or (lane.sort == TEXT and lane.fill < RARE and lane.col not in named):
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


def joint_reference(parts: Sequence[Part]) -> Part:
    """A part with all of the table's columns, and with its header."""
    reference = add_missing_columns(parts[0], choose_reference(parts))
    if not reference.header:
        pairs = fit_columns(parts[0], reference).pairs
        reference = replace(reference, header=[renumbered_row(row, pairs) for row in parts[0].header])
    for part in parts[1:]:
        reference = add_missing_columns(part, reference)
    return reference


def renumbered_row(row: Row, numbers: dict[int, int]) -> Row:
    """A copy, for comparison only."""
    cells = (placed for placed in row.cells if placed.cell.col in numbers)
    return Row([replace(placed, cell=replace(placed.cell, col=numbers[placed.cell.col])) for placed in cells])


def into_columns(placed: Placed, fit: Fit, by_col: Mapping[int, Lane], *, is_header: bool) -> list[Placed]:
    """The cell in the joint columns: several cells, where the model merged neighbours."""
    cell = placed.cell
    for own in (placed, *placed.pieces):
        own.left, own.right = own.left + fit.shift, own.right + fit.shift
    if cell.col_span == 1 and fit.is_sure and not placed.pieces and cell.col in fit.pairs:
        home = by_col[fit.pairs[cell.col]]
        if overlap(placed.left, placed.right, home) > 0:  # most cells stand alone in their column
            cell.col = home.col
            return [placed]
    lanes = [*by_col.values()]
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
