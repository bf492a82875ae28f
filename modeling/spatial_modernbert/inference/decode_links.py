"""Tables from the links between words."""

from __future__ import annotations

import math

import numpy as np

from .clusters import Grouping, among, cluster
from .grid import FoundCell, FoundTable, is_table, settle_cells
from .layout import Layout
from .links import Links
from .page import Array, Page, centres, group_hulls, hull

WIDEST_COLUMN = 80  # text heights; no cell or column is as wide as a page


def within_reach(chances: Array, starts: Array, ends: Array, reach: float = WIDEST_COLUMN) -> Array:
    """Amends `chances`: far apart, the model's waves can line up by accident."""
    if starts.max() - ends.min() > reach:
        chances *= starts[:, None] <= ends + reach
        chances *= starts <= ends[:, None] + reach
    return chances


def links_to_lanes(shared: Array, spanning: Array, middles: Array) -> tuple[list[range], Array]:
    """Give each cell its rows, or its columns, and say how sure that is. The same steps serve both axes.

    Plain cells define the lanes, because one spanning header would chain its columns into one.
    """
    homes, plain = np.full(len(shared), -1), (~spanning).nonzero()[0]
    homes[plain] = cluster(shared, plain)
    lanes = Grouping(homes)
    pull = lanes.means(shared)  # [lanes, cells]
    if len(plain) < len(shared) and len(homeless := (spanning & (pull.max(0, initial=0) < 0.25)).nonzero()[0]):
        homes[homeless] = len(pull) + cluster(shared, homeless)
        lanes = Grouping(homes)
        pull = lanes.means(shared)
    order = lanes.medians(middles).argsort(kind="stable")
    pull, starts = pull[order], 2 * order.argsort()[homes]

    # Lanes take the even numbers, which leaves room between them for a lane that only spanning cells share.
    ends = starts + 1
    if len(wide := (homes < 0).nonzero()[0]):
        firsts, lasts = strongest_runs(pull[:, wide])
        staggered = (lasts[:, None] + 1 == firsts) & (among(shared, wide) > 0.9)
        starts[wide], ends[wide] = 2 * firsts - staggered.any(0), 2 * lasts + 1 + staggered.any(1)
    numbers = np.arange(0, 2 * len(pull), 2)[:, None]
    pull -= (starts <= numbers) & (numbers < ends)
    return list(map(range, starts.tolist(), ends.tolist())), 1 - np.abs(pull, out=pull).max(0)


def strongest_runs(chances: Array) -> tuple[Array, Array]:
    """For [lanes, cells], the first and last of the adjacent lanes whose chances together exceed a half by the most."""
    totals = np.zeros((len(chances) + 1, chances.shape[1]), np.float32)
    totals[1:] = (chances - 0.5).cumsum(0)
    lowest = np.minimum.accumulate(totals[:-1])
    lasts = (totals[1:] - lowest).argmax(0)
    return (totals == lowest[lasts, np.arange(len(lasts))]).argmax(0), lasts


def words_to_cells(members: Array, flags: Array, links: Links, page: Page) -> FoundTable:
    boxes = page.places[members]
    same_cell = within_reach(links("same_cell", members), boxes[:, 0], boxes[:, 2])
    cells = Grouping(cluster(same_cell))
    same_cell = cells.between(same_cell)
    whole = same_cell.diagonal().copy()
    same_cell.flat[:: len(whole) + 1] = 0
    apart = 1 - same_cell.max(1)
    del same_cell
    in_table, spans_rows, spans_columns = cells.means(flags[members]).T
    left, top, right, bottom = group_hulls(boxes, cells.groups).T
    rows, row_chances = links_to_lanes(cells.between(links("same_row", members)), spans_rows > 0.5, top + bottom)
    is_wide, middles = spans_columns > 0.5, left + right
    left[is_wide], right[is_wide] = -np.inf, np.inf  # a header can span any width
    same_column = within_reach(cells.between(links("same_column", members)), left, right)
    cols, col_chances = links_to_lanes(same_column, is_wide, middles)
    confidences = np.minimum.reduce([in_table, whole, apart, row_chances, col_chances])
    return settle_cells(map(FoundCell, cells.split(members), rows, cols, confidences.tolist()))


def is_lone_line(phrase: int, page: Page, layout: Layout) -> bool:
    """Whether a phrase has its line to itself and has letters, as a title or a note does."""
    words = (layout.phrases == phrase).nonzero()[0].tolist()
    is_alone = np.count_nonzero(layout.lines == layout.lines[words[0]]) == len(words)
    return is_alone and any(character.isalpha() for word in words for character in page.words[word])


def links_to_tables(flags: Array, links: Links, page: Page, layout: Layout, lone_line: float = 0) -> list[FoundTable]:
    """`flags` is [words, FLAGS] of chances. `lone_line` is added to the log odds that such a line is in a table.

    Words are taken in reading order throughout, so that the order in which they were given decides no tie.
    """
    # A phrase is in a table whole or not at all.
    chances = np.bincount(layout.phrases, flags[:, 0]) / np.bincount(layout.phrases)
    is_inside = chances > 0.5
    for phrase in (is_inside != (chances > 1 / (1 + math.exp(lone_line)))).nonzero()[0].tolist():
        is_inside[phrase] ^= is_lone_line(phrase, page, layout)
    if not len(inside := layout.order[is_inside[layout.phrases[layout.order]]]):
        return []
    numbers = cluster(links("same_table", inside))
    groups = [inside[numbers == number] for number in range(numbers.max() + 1)]
    found = [(members, words_to_cells(members, flags, links, page)) for members in groups]
    found = [(members, cells) for members, cells in found if is_table(cells)]
    homeless = page.angles == 0
    for members, _ in found:
        homeless[members] = False
    tables, (xs, ys) = [], centres(page.places).T
    for members, cells in found:
        # A word in the midst of a table belongs to it, however unsure the model is: a hole would look like no value.
        level = members[page.angles[members] == 0]
        left, top, right, bottom = hull(page.places[level if len(level) else members]).tolist()
        if len(enclosed := (homeless & (left < xs) & (xs < right) & (top < ys) & (ys < bottom)).nonzero()[0]):
            homeless[enclosed] = False
            members = layout.order[np.sort(layout.ranks[np.append(members, enclosed)])]
            cells = words_to_cells(members, flags, links, page)
        tables.append(cells)
    return tables
