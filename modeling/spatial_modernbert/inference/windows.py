"""A page taller than those in training is read in overlapping windows, whose tables are then stitched together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from operator import attrgetter

import numpy as np
import scipy  # which loads `optimize` on first use; few pages need it, and it is slow to import

from .grid import FoundCell, FoundTable, settle_cells, words_of
from .page import Array, Page, centres, group_hulls

# In text heights. A letter page of 9-point text is about 80 tall.
TALLEST_WHOLE, WINDOW, OVERLAP = 105, 80, 24
OFF_GRID = 1e-6  # moves a seam off the edges of evenly spaced boxes, where rounding would decide their side


@dataclass(frozen=True)
class Window:
    words: Array  # indices on the page
    seam: float  # y in its overlap with the window above; from there down, its reading counts

    def onto_page(self, tables: list[FoundTable]) -> list[FoundTable]:
        if self.words[-1] == len(self.words) - 1:  # the indices are the page's own
            return tables
        words = self.words.tolist()
        return [
            [FoundCell([words[word] for word in cell.words], cell.rows, cell.cols, cell.confidence) for cell in table]
            for table in tables
        ]


def page_to_windows(page: Page, stretch: float = 1) -> list[Window]:
    ys = (page.places[:, 1] + page.places[:, 3]) / 2
    top, bottom = ys.min(), ys.max()
    if bottom - top <= TALLEST_WHOLE * stretch:
        return [Window(np.arange(len(ys)), -np.inf)]
    # Word boxes far flatter than their spacing would otherwise make a window of each line.
    height = max(WINDOW * stretch, 12 * np.median(np.diff(np.unique(ys))), (bottom - top) / len(ys))
    overlap = height * OVERLAP / WINDOW
    count = max(1, int(np.ceil((bottom - top - overlap) / (height - overlap))))
    edges = np.linspace(top, bottom - overlap, count + 1)
    seams = page.boxes[:, 1].min() + (edges[:-1] + overlap / 2 + OFF_GRID) * page.text_height
    edges[-1], seams[0] = np.inf, -np.inf
    windows = (
        Window(np.flatnonzero((start <= ys) & (ys <= end + overlap)), seam)
        for (start, end), seam in zip(pairwise(edges), seams.tolist(), strict=True)
    )
    return [window for window in windows if len(window.words)]


def lane_hulls(table: FoundTable, boxes: Array, axis: str) -> Array:
    """[lanes, 4]: the hull of each row or column, by its narrowest cells."""
    members: dict[int, list[int]] = {}
    for lanes, words in sorted(map(attrgetter(axis, "words"), table), key=lambda cell: len(cell[0])):
        for lane in lanes:
            if lane not in members or len(lanes) == 1:
                members.setdefault(lane, []).extend(words)
    parts = [members[lane] for lane in sorted(members)]
    return group_hulls(boxes[[*chain.from_iterable(parts)]], np.arange(len(parts)).repeat([*map(len, parts)]))


def best_pairs(likeness: Array) -> tuple[Array, Array]:
    """Rows and columns, each used once at most, whose likenesses are above 0 and have the largest sum."""
    rows, cols = np.flatnonzero(likeness.any(1)), np.flatnonzero(likeness.any(0))
    if not len(rows):
        return rows, cols
    for ours, theirs in ((rows, likeness[rows].argmax(1)), (likeness[:, cols].argmax(0), cols)):
        if len({*ours.tolist()}) == len({*theirs.tolist()}):  # no two like the same one best
            return np.sort(ours), theirs[np.argsort(ours)]
    ours, theirs = scipy.optimize.linear_sum_assignment(likeness, maximize=True)
    matched = likeness[ours, theirs] > 0
    return ours[matched], theirs[matched]


def match_columns(upper: Array, lower: Array, unit: float) -> tuple[Array, Array]:
    """The indices of those columns of two tables that stand in the same place, given their hulls."""
    overlaps = np.minimum(upper[:, None, 2], lower[:, 2]) - np.maximum(upper[:, None, 0], lower[:, 0])
    widths = np.maximum(upper[:, None, 2], lower[:, 2]) - np.minimum(upper[:, None, 0], lower[:, 0])
    likeness = (overlaps + unit).clip(0) / (widths + unit)
    return best_pairs(likeness)


def align_columns(upper: Array, lower: Array, unit: float) -> tuple[Array, Array]:
    """Joint numbers for two tables' columns, given their hulls. A column that only one of them fills stays its own."""
    ours, theirs = match_columns(upper, lower, unit)
    ids = len(upper) + np.arange(len(lower))
    ids[theirs] = ours
    xs = centres(lower)[:, 0]
    # A section's label can run on over the figures, and take the middle of its column with it.
    xs = np.where(xs > np.minimum.accumulate(xs[::-1])[::-1], lower[:, 0], xs)
    places = np.argsort(np.argsort(np.append(np.sort(centres(upper)[:, 0]), xs), kind="stable"))
    return places[: len(upper)], places[ids]


def renumbered(table: FoundTable, numbers: Array) -> dict[range, range]:
    """Each extent in columns that the table has, by the new `numbers` of those."""
    covered = {cols: numbers[cols.start : cols.stop].tolist() for cols in {cell.cols for cell in table}}
    return {cols: range(min(own), max(own) + 1) for cols, own in covered.items()}


def continue_table(upper: FoundTable, lower: FoundTable, seam: float, page: Page) -> FoundTable:
    """Cells that both tables hold tie their rows together, and the lower table's later rows follow on."""
    hosts = {word: index for index, cell in enumerate(upper) for word in cell.words}
    twins = [next((hosts[word] for word in cell.words if word in hosts), None) for cell in lower]
    pairs = [(cell, upper[twin]) for cell, twin in zip(lower, twins, strict=True) if twin is not None]
    last_own, last_host = max((cell.rows.start, host.rows.start) for cell, host in pairs)
    shift = max(last_host, *(cell.rows.start for cell in upper)) - last_own
    upper_hulls, lower_hulls = (lane_hulls(table, page.boxes, "cols") for table in (upper, lower))
    upper_cols, lower_cols = map(renumbered, (upper, lower), align_columns(upper_hulls, lower_hulls, page.text_height))
    cells = [FoundCell(cell.words, cell.rows, upper_cols[cell.cols], cell.confidence) for cell in upper]
    for cell, twin in zip(lower, twins, strict=True):
        rows = range(cell.rows.start + shift, cell.rows.stop + shift)
        cols = lower_cols[cell.cols]
        if twin is not None:
            # Only the lower window sees the rows and columns that a cell near the seam spans.
            host, rest = cells[twin], [word for word in cell.words if word not in hosts]
            rows = range(host.rows.start, max(host.rows.stop, rows.stop))
            cells[twin] = replace(host, words=host.words + rest, rows=rows, cols=max(host.cols, cols, key=len))
        elif cell.rows.start >= last_own or page.boxes[cell.words, 3].max() > seam:
            cells.append(FoundCell(cell.words, rows, cols, cell.confidence))
    return settle_cells(cells)


def rows_above(table: FoundTable, seam: float, boxes: Array) -> FoundTable:
    if boxes[words_of(table), 1].max() < seam:
        return table
    count = int((np.maximum.accumulate(lane_hulls(table, boxes, "rows")[:, 1]) < seam).sum())
    kept = (cell for cell in table if cell.rows.start < count)
    return settle_cells(
        replace(cell, rows=range(cell.rows.start, count)) if cell.rows.stop > count else cell for cell in kept
    )


def stitch(above: list[FoundTable], below: list[FoundTable], seam: float, page: Page) -> list[FoundTable]:
    """Join two readings that overlap. Rows that start above the seam stay as they were read; no word is held twice."""
    tables = [kept for table in above if (kept := rows_above(table, seam, page.boxes))]
    for table in below:
        words = words_of(table)
        if page.boxes[words, 3].max() <= seam:
            continue
        owners = {word: index for index, other in enumerate(tables) for word in words_of(other)}
        if not (shared := Counter(owners[word] for word in words if word in owners)):
            tables.append(table)
            continue
        host = shared.most_common(1)[0][0]
        if len(shared) > 1:
            free = (replace(cell, words=[own for own in cell.words if owners.get(own, host) == host]) for cell in table)
            table = settle_cells(cell for cell in free if cell.words)
        tables[host] = continue_table(tables[host], table, seam, page)
    return tables


def stitch_all(readings: Sequence[list[FoundTable]], windows: Sequence[Window], page: Page) -> list[FoundTable]:
    """By halves, as adding one window at a time would go over a long table again for each."""
    if len(readings) == 1:
        return readings[0]
    half = len(readings) // 2
    above, below = stitch_all(readings[:half], windows[:half], page), stitch_all(readings[half:], windows[half:], page)
    return stitch(above, below, windows[half].seam, page)
