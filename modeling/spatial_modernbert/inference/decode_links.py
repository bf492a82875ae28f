"""Tables from the links between words."""

from __future__ import annotations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from scipy.special import expit

from .grid import FoundCell, FoundTable, is_table, settle_cells
from .layout import Layout
from .links import Links
from .page import Array, Page, centres, group_hulls, hull

WIDEST_COLUMN = 80  # text heights


def cluster(chances: Array) -> Array:
    """A group number for each item, such that the mean chance between any two groups is under a half."""
    if len(chances) < 2 or chances.min() > 0.5:
        return np.zeros(len(chances), int)
    return fcluster(linkage(1 - squareform(chances, checks=False).clip(max=1), "average"), 0.5, "distance") - 1


def split_by(groups: Array, members: Array) -> list[Array]:
    return np.split(members[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups))[:-1])


def averager(groups: Array) -> csr_array:
    """[groups, items]: multiplying by it gives each group's mean."""
    return csr_array(
        (1 / np.bincount(groups)[groups].astype(np.float32), (groups, np.arange(len(groups)))), dtype=np.float32
    )


def between_groups(chances: Array, mean: csr_array) -> Array:
    return mean @ (mean @ chances).T


def within_reach(chances: Array, boxes: Array, unit: float) -> Array:
    """No cell or column is as wide as a page, and that far apart the model's waves can line up by accident."""
    if boxes[:, 0].max() - boxes[:, 2].min() > WIDEST_COLUMN * unit:
        far = boxes[:, :1] - boxes[:, 2] > WIDEST_COLUMN * unit
        chances[far | far.T] = 0
    return chances


def links_to_lanes(shared: Array, spanning: Array, middles: Array) -> tuple[list[range], Array]:
    """Give each cell its rows, or its columns, and say how sure that is. The same steps serve both axes.

    Plain cells define the lanes, because one spanning header would chain its columns into one.
    """
    homes = np.full(len(shared), -1)
    plain = np.flatnonzero(~spanning)
    homes[plain] = cluster(shared[np.ix_(plain, plain)])
    pull = averager(homes[plain]) @ shared[plain] if len(plain) else np.zeros((0, len(shared)))
    homeless = np.flatnonzero(spanning & (pull.max(0, initial=0) < 0.25))
    homes[homeless] = len(pull) + cluster(shared[np.ix_(homeless, homeless)])
    housed = np.flatnonzero(homes >= 0)
    places = [np.median(middles[homes == lane]) for lane in range(homes.max() + 1)]
    homes[housed] = np.argsort(np.argsort(places))[homes[housed]]
    pull = (averager(homes[housed]) @ shared[housed]).T  # [cells, lanes]

    # Lanes take the even numbers, which leaves room between them for a lane that only spanning cells share.
    extents = np.column_stack([2 * homes, 2 * homes + 1])
    wide = np.flatnonzero(homes < 0)
    for cell in wide:
        first, last = strongest_run(pull[cell])
        extents[cell] = 2 * first, 2 * last + 1
    staggered = (extents[wide, 1:] + 1 == extents[wide, 0]) & (shared[np.ix_(wide, wide)] > 0.9)
    extents[wide[staggered.any(1)], 1] += 1
    extents[wide[staggered.any(0)], 0] -= 1

    lanes = 2 * np.arange(pull.shape[1])
    covered = (extents[:, :1] <= lanes) & (lanes < extents[:, 1:])
    return [range(start, end) for start, end in extents.tolist()], np.where(covered, pull, 1 - pull).min(1)


def strongest_run(chances: Array) -> tuple[int, int]:
    """First and last of the adjacent lanes whose chances together exceed a half by the most."""
    totals = np.append(0, np.cumsum(chances - 0.5))
    last = int((totals[1:] - np.minimum.accumulate(totals[:-1])).argmax())
    return int(totals[: last + 1].argmin()), last


def words_to_cells(members: Array, flags: Array, links: Links, page: Page) -> FoundTable:
    boxes = page.boxes[members]
    same_cell = within_reach(links("same_cell", members), boxes, page.text_height)
    cells = cluster(same_cell)
    mean = averager(cells)
    together = between_groups(same_cell, mean)
    del same_cell
    cell_flags, hulls = mean @ flags[members], group_hulls(boxes, cells)
    spans_rows, spans_columns, middles = cell_flags[:, 1] > 0.5, cell_flags[:, 2] > 0.5, centres(hulls)
    rows, row_chances = links_to_lanes(between_groups(links("same_row", members), mean), spans_rows, middles[:, 1])
    hulls[spans_columns] = -np.inf, 0, np.inf, 0  # a header can span any width
    same_column = within_reach(between_groups(links("same_column", members), mean), hulls, page.text_height)
    cols, col_chances = links_to_lanes(same_column, spans_columns, middles[:, 0])
    whole = together.diagonal().copy()
    np.fill_diagonal(together, 0)
    confidences = np.min([cell_flags[:, 0], whole, 1 - together.max(1), row_chances, col_chances], 0)
    words = split_by(cells, members)
    return settle_cells(map(FoundCell, (group.tolist() for group in words), rows, cols, confidences.tolist()))


def on_lone_lines(page: Page, layout: Layout) -> Array:
    """Whether each word is of a phrase that has its line to itself and has letters, as a title or a note does."""
    firsts = np.unique(layout.phrases, return_index=True)[1]
    lettered = np.bincount(layout.phrases, [any(map(str.isalpha, word)) for word in page.words]) > 0
    return (np.bincount(layout.lines[firsts])[layout.lines] == 1) & lettered[layout.phrases]


def links_to_tables(flags: Array, links: Links, page: Page, layout: Layout, lone_line: float = 0) -> list[FoundTable]:
    """`flags` is [words, FLAGS] of chances. `lone_line` is added to the log odds that such a line is in a table."""
    # A phrase is in a table whole or not at all.
    chances = (averager(layout.phrases) @ flags[:, 0])[layout.phrases]
    inside = np.flatnonzero(chances > expit(-lone_line * on_lone_lines(page, layout)))
    if not len(inside):
        return []
    numbers = cluster(links("same_table", inside))
    groups = [inside[numbers == number] for number in range(numbers.max() + 1)]
    found = [(members, words_to_cells(members, flags, links, page)) for members in groups]
    found = [(members, cells) for members, cells in found if is_table(cells)]
    homeless = page.angles == 0
    for members, _ in found:
        homeless[members] = False
    tables, middles = [], centres(page.boxes)
    for members, cells in found:
        # A word in the midst of a table belongs to it, however unsure the model is: a hole would look like no value.
        level = members[page.angles[members] == 0]
        area = hull(page.boxes[level if len(level) else members])
        enclosed = np.flatnonzero(homeless & ((area[:2] < middles) & (middles < area[2:])).all(1))
        homeless[enclosed] = False
        tables.append(words_to_cells(np.union1d(members, enclosed), flags, links, page) if len(enclosed) else cells)
    return tables
