"""What the cell heads see beside the pooled words: each cell's place in its grid, and how two headers stand."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from .cell_words import holds_figure, names_a_total, vocabulary
from .page import Array, Page, group_hulls
from .rules import BLOCK
from .targets import CELL, COL_START, ROW_START, TABLE

KINDS = ("column_header", "row_header", "content", "caption")
COLUMN_HEADER, ROW_HEADER, CONTENT, CAPTION = range(4)
N_CELL_FEATURES, N_PAIR_FEATURES = 33, 43
FARTHEST_PARENT = 400  # headers back
NEAREST, NEAREST_OPENERS = 10, 10  # candidates for a row header's parent: any headers, and those that may open a block
STEP = 0.2  # text heights, the least indentation that shows


def signed(values: Array) -> Array:
    """[n, items] of distances in text heights to [3n, items]: of each its sign, and its size when small and large."""
    views = [np.sign(values) * (np.abs(values) > STEP), np.tanh(values), np.tanh(values / 6)]
    return np.concatenate(views, 1).reshape(3 * len(values), values.shape[1])


def least_before(values: Array) -> Array:
    """[children, candidates], nearest first: the least of `values` among the headers between each pair."""
    least = np.full(values.shape, np.inf)
    np.minimum.accumulate(values[:, :-1], axis=1, out=least[:, 1:])
    return least


def run_starts(*keys: Array) -> Array:
    """Whether each item differs from the one before it in any key."""
    starts = np.zeros(len(keys[0]), bool)
    starts[0] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def extreme(choose: np.ufunc, values: Array, groups: Array) -> Array:
    """For each item, that of its group. No group's number is as high as the count of items."""
    found = np.empty_like(values)
    found[groups] = values
    choose.at(found, groups, values)
    return found[groups]


class PageCells:
    """The cells of a page's tables, numbered by table, row and column. `grid` is as `grid_labels`, true or decoded."""

    def __init__(self, grid: Array, page: Page) -> None:
        words = (grid[:, TABLE] >= 0).nonzero()[0]
        keys, (xs, _, _, ys) = grid[words].T, page.places[words].T
        order = np.lexsort((xs, np.rint(ys), keys[CELL], keys[COL_START], keys[ROW_START], keys[TABLE]))
        words, keys = words[order], keys.take(order, 1)
        starts = run_starts(keys[TABLE], keys[CELL])
        firsts, ids = starts.nonzero()[0], starts.cumsum() - 1
        self.ids = np.full(len(grid), -1)
        self.ids[words] = ids
        self.table, self.index, self.top, self.bottom, self.first, self.end = keys.take(firsts, 1)
        self.left, self.upper, self.right, self.lower = group_hulls(page.places[words], ids).T
        self.sizes = np.bincount(ids)
        self.bold = np.zeros(len(firsts)) if page.bold is None else np.bincount(ids, page.bold[words]) / self.sizes
        texts = [page.words[word] for word in words.tolist()]
        self.texts = [" ".join(texts[start:end]) for start, end in pairwise([*firsts.tolist(), len(words)])]
        self.total = np.array(list(map(names_a_total, self.texts)))
        self.row = run_starts(self.table, self.top).cumsum() - 1
        _, heads, self.column = np.unique(self.table * 10**6 + self.first, return_index=True, return_inverse=True)
        self.head = heads[self.column]  # the top cell of its column
        self.alone = np.bincount(self.row)[self.row] == 1

    def __len__(self) -> int:
        return len(self.table)

    def groups(self) -> Array:
        return np.array([self.table, self.row, self.column, self.head]).T.copy()

    def features(self) -> Array:
        table = run_starts(self.table).cumsum() - 1
        n_rows, n_cols = extreme(np.maximum, self.bottom, table), extreme(np.maximum, self.end, table)
        in_row, in_column = np.bincount(self.row)[self.row], np.bincount(self.column)[self.column]
        tall, wide = self.bottom - self.top > 1, self.end - self.first > 1
        figure = np.array(list(map(holds_figure, self.texts)))
        first_group = extreme(np.minimum, np.where(wide & (self.top < 2), self.first, n_cols), table)
        columns = [
            *(self.top == row for row in range(3)),
            *(self.first == col for col in range(3)),
            np.log1p(self.top) / 2,
            np.log1p(self.first) / 2,
            self.bottom == n_rows,
            self.end == n_cols,
            np.log(n_cols) / 2,
            tall,
            wide,
            (self.end - self.first) / n_cols,
            self.alone,
            self.bold,
            self.total,
            figure,
            np.bincount(self.row, figure)[self.row] / in_row,
            np.bincount(self.column, figure)[self.column] / in_column,
            in_column / n_rows,
            in_row / n_cols,
            np.log(self.sizes) / 2,
            tall[self.head],
            wide[self.head],
            self.top[self.head] > 0,
            self.first < first_group,
            first_group == n_cols,
            extreme(np.minimum, self.first, self.row) > 0,
            [text.endswith(":") for text in self.texts],
            *signed((self.left - extreme(np.minimum, self.left, self.column))[None]),
        ]
        return np.array(columns, np.float32).T.copy()

    def pairs(self, kinds: Array) -> tuple[Array, Array]:
        """[pairs, 2] of a header and a candidate for its parent, and their features.

        A candidate is an earlier header of the same kind and table, so no choice of parents has a cycle.
        """
        headers = ((kinds == COLUMN_HEADER) | (kinds == ROW_HEADER)).nonzero()[0]
        families = 2 * self.table[headers] + kinds[headers]
        order = families.argsort(kind="stable")
        headers, families = headers[order], families[order]
        elders = np.arange(len(headers)) - np.searchsorted(families, families)
        if not len(children := elders.nonzero()[0]):
            return np.zeros((0, 2), np.int64), np.zeros((0, N_PAIR_FEATURES), np.float32)
        blocks = [children[start : start + BLOCK] for start in range(0, len(children), BLOCK)]
        pairs, features = zip(*(self.header_pairs(headers, own, elders[own], kinds) for own in blocks), strict=True)
        return np.concatenate(pairs), np.concatenate(features)

    def header_pairs(self, headers: Array, places: Array, elders: Array, kinds: Array) -> tuple[Array, Array]:
        """For the children at those `places` among `headers`, each with the `elders` before it as candidates."""
        back = np.arange(min(elders.max(), FARTHEST_PARENT))
        child, other = headers[places, None], headers.take(places[:, None] - 1 - back, mode="clip")
        following = np.zeros(len(self))
        following[headers[:-1]] = self.left[headers[1:]] - self.left[headers[:-1]]
        runs = (np.bincount(self.row, kinds == CONTENT) > 0).cumsum()[self.row]  # rows of data so far

        left, alone, bold = self.left[other], self.alone[other], (self.bold > 0.5)[other]
        first, end, own_first, own_end = self.first[other], self.end[other], self.first[child], self.end[child]
        covers, band = (first <= own_first) & (own_end <= end), alone & ((first > 0) | (end - first > 1))
        leftmost, opens = least_before(left), alone | bold | (following[other] > STEP)
        flags = np.array([covers, alone, band, self.total[other], bold, first < own_first])
        counts = flags.cumsum(2, np.int16)
        for_rows = (back < NEAREST) | (opens & (opens.cumsum(1) <= NEAREST_OPENERS))
        for_rows |= (left < leftmost - STEP) | (band & (counts[2] <= 3))
        # A column header has no parent beyond a row of data.
        for_columns = (self.top[other] < self.top[child]) & (runs[other] == runs[child])
        for_columns &= np.maximum(first - own_end, own_first - end) < 12
        rows, distance = kept = (
            np.where(kinds[child] == COLUMN_HEADER, for_columns, for_rows) & (back < elders[:, None])
        ).nonzero()

        leftmost_alone = least_before(np.where(alone, left, np.inf))[kept]
        child, other, between = child[rows, 0], other[kept], (counts - flags)[:, rows, distance]
        words = {header: vocabulary(self.texts[header]) for header in {*child.tolist(), *other.tolist()}}
        named = [
            len(words[ours] & words[theirs]) / (len(words[theirs]) or 1)
            for ours, theirs in zip(child.tolist(), other.tolist(), strict=True)
        ]
        first, end, own_first, own_end = self.first[other], self.end[other], self.first[child], self.end[child]
        left, own_left, leftmost = self.left[other], self.left[child], leftmost[kept]
        indent, overhang, top = own_left - left, self.right[child] - self.right[other], self.top[child]
        offsets = [indent, (indent + overhang) / 2, leftmost - left, leftmost - own_left, leftmost_alone - left]
        steps = signed(np.array([*offsets, following[other]]))
        columns = [
            kinds[child] == COLUMN_HEADER,
            distance == 0,
            np.log1p(distance) / 2,
            np.log1p(top - self.top[other]) / 2,
            self.bottom[other] == top,
            self.bottom[other] > top,
            covers[kept],
            (first < own_end) & (own_first < end),
            np.sign(own_first - first),
            np.sign(own_end - end),
            named,
            *steps[:6],
            np.tanh(overhang / 6),
            np.tanh((self.upper[child] - self.lower[other]) / 3),
        ]
        features = np.concatenate(
            [np.array(columns, np.float32), steps[6:], between > 0, np.log1p(between) / 2], dtype=np.float32
        )
        return np.array([child, other]).T.copy(), features.T.copy()
