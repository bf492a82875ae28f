"""What the cell heads see beside the pooled words: each cell's place in its grid, and how two headers stand."""

from __future__ import annotations

import numpy as np

from .cell_words import holds_figure, names_a_total, vocabulary
from .page import Array, Page, group_hulls
from .targets import CELL, COL_START, ROW_START, TABLE

KINDS = ("column_header", "row_header", "content", "caption")
COLUMN_HEADER, ROW_HEADER, CONTENT, CAPTION = range(4)
N_CELL_FEATURES, N_PAIR_FEATURES = 33, 43
FARTHEST_PARENT = 400  # headers back
NEAREST, NEAREST_OPENERS = 10, 10  # candidates for a row header's parent: any headers, and those that may open a block
STEP = 0.2  # text heights, the least indentation that shows


def signed(values: Array) -> list[Array]:
    """Three views of a distance in text heights: its sign, and its size when small and when large."""
    return [np.sign(values) * (np.abs(values) > STEP), np.tanh(values), np.tanh(values / 6)]


def before(values: Array, accumulate: np.ufunc, empty: float) -> Array:
    """[children, candidates], nearest first: `values` accumulated over the headers between each pair."""
    return np.pad(accumulate.accumulate(values[:, :-1], axis=1), ((0, 0), (1, 0)), constant_values=empty)


class PageCells:
    """The cells of a page's tables, numbered by table, row and column. `grid` is as `grid_labels`, true or decoded."""

    def __init__(self, grid: Array, page: Page) -> None:
        words = np.flatnonzero(grid[:, TABLE] >= 0)
        _, firsts, ids = np.unique(
            grid[words][:, [TABLE, ROW_START, COL_START, CELL]], axis=0, return_index=True, return_inverse=True
        )
        self.ids = np.full(len(grid), -1)
        self.ids[words] = ids = ids.ravel()
        self.table, self.index, self.top, self.bottom, self.first, self.end = grid[words[firsts]].T
        self.left, self.upper, self.right, self.lower = group_hulls(page.boxes[words], ids).T / page.text_height
        self.sizes = np.bincount(ids)
        self.bold = np.zeros(len(firsts)) if page.bold is None else np.bincount(ids, page.bold[words]) / self.sizes
        parts: list[list[str]] = [[] for _ in firsts]
        for word in words[
            np.lexsort((page.boxes[words, 0], np.rint(page.boxes[words, 3] / page.text_height)))
        ].tolist():
            parts[self.ids[word]].append(page.words[word])
        self.texts = [" ".join(part) for part in parts]
        self.total = np.array([names_a_total(text) for text in self.texts])
        self.row, self.column = (
            np.unique(self.table * 10**6 + lane, return_inverse=True)[1] for lane in (self.top, self.first)
        )
        self.alone = np.bincount(self.row)[self.row] == 1
        self.head = np.unique(self.column, return_index=True)[1][self.column]  # the top cell of its column

    def __len__(self) -> int:
        return len(self.table)

    def groups(self) -> Array:
        return np.column_stack([self.table, self.row, self.column, self.head])

    def features(self) -> Array:
        def extreme(choose: np.ufunc, values: Array, groups: Array) -> Array:
            found = np.zeros(groups.max() + 1)
            found[groups] = values
            choose.at(found, groups, values)
            return found[groups]

        def mean(values: Array, groups: Array) -> Array:
            return (np.bincount(groups, values) / np.bincount(groups).clip(min=1))[groups]

        n_rows, n_cols = (extreme(np.maximum, ends, self.table) for ends in (self.bottom, self.end))
        tall, wide = self.bottom - self.top > 1, self.end - self.first > 1
        figure = np.array([holds_figure(text) for text in self.texts])
        first_group = extreme(np.minimum, np.where(wide & (self.top < 2), self.first, n_cols), self.table)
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
            mean(figure, self.row),
            mean(figure, self.column),
            np.bincount(self.column)[self.column] / n_rows,
            np.bincount(self.row)[self.row] / n_cols,
            np.log(self.sizes) / 2,
            tall[self.head],
            wide[self.head],
            self.top[self.head] > 0,
            self.first < first_group,
            first_group == n_cols,
            extreme(np.minimum, self.first, self.row) > 0,
            np.array([text.endswith(":") for text in self.texts]),
            *signed(self.left - extreme(np.minimum, self.left, self.column)),
        ]
        return np.column_stack(columns).astype(np.float32)

    def pairs(self, kinds: Array) -> tuple[Array, Array]:
        """[pairs, 2] of a header and a candidate for its parent, and their features.

        A candidate is an earlier header of the same kind and table, so no choice of parents has a cycle.
        """
        parts = [(np.zeros((0, 2), np.int64), np.zeros((0, N_PAIR_FEATURES), np.float32))]
        runs = np.cumsum(np.bincount(self.row, kinds == CONTENT) > 0)[self.row]  # rows of data so far
        for table in np.unique(self.table):
            for kind in (COLUMN_HEADER, ROW_HEADER):
                if len(headers := np.flatnonzero((self.table == table) & (kinds == kind))) > 1:
                    parts.append(self.header_pairs(headers, runs if kind == COLUMN_HEADER else None))
        return np.concatenate([pairs for pairs, _ in parts]), np.concatenate([features for _, features in parts])

    def header_pairs(self, headers: Array, runs: Array | None) -> tuple[Array, Array]:
        """`runs` is given for column headers, which have no parent beyond a row of data."""
        back = np.arange(len(headers))[:, None] - np.arange(1, min(len(headers), FARTHEST_PARENT + 1))
        child, other = np.broadcast_arrays(headers[:, None], headers[back.clip(min=0)])
        left, alone, first = self.left[other], self.alone[other], self.first[other]
        covers = (first <= self.first[child]) & (self.end[child] <= self.end[other])
        band = alone & ((first > 0) | (self.end[other] - first > 1))
        leftmost = before(left, np.minimum, 1e3)
        following = np.zeros(len(self))
        following[headers[:-1]] = np.diff(self.left[headers])
        if runs is not None:
            gap = np.maximum(first - self.end[child], self.first[child] - self.end[other])
            kept = (self.top[other] < self.top[child]) & (gap < 12) & (runs[other] == runs[child])
        else:
            opens = alone | (following[other] > STEP) | (self.bold[other] > 0.5)
            kept = (np.arange(back.shape[1]) < NEAREST) | (opens & (opens.cumsum(1) <= NEAREST_OPENERS))
            kept |= (left < leftmost - STEP) | (band & (band.cumsum(1) <= 3))
        kept &= back >= 0
        counted = [covers, alone, band, self.total[other], self.bold[other] > 0.5, first < self.first[child]]
        between = [before(flags.astype(np.float32), np.add, 0)[kept] for flags in counted]
        leftmost, leftmost_alone = leftmost[kept], before(np.where(alone, left, 1e3), np.minimum, 1e3)[kept]
        distance, covers, child, other = np.nonzero(kept)[1], covers[kept], child[kept], other[kept]
        words = {header: vocabulary(self.texts[header]) for header in headers.tolist()}
        named = [
            len(words[ours] & words[theirs]) / (len(words[theirs]) or 1)
            for ours, theirs in zip(child.tolist(), other.tolist(), strict=True)
        ]
        middles = (self.left + self.right) / 2
        columns = [
            np.full(len(child), runs is not None),
            distance == 0,
            np.log1p(distance) / 2,
            np.log1p(self.top[child] - self.top[other]) / 2,
            self.bottom[other] == self.top[child],
            self.bottom[other] > self.top[child],
            covers,
            (self.first[other] < self.end[child]) & (self.first[child] < self.end[other]),
            np.sign(self.first[child] - self.first[other]),
            np.sign(self.end[child] - self.end[other]),
            np.array(named),
            *signed(self.left[child] - self.left[other]),
            *signed(middles[child] - middles[other]),
            np.tanh((self.right[child] - self.right[other]) / 6),
            np.tanh((self.upper[child] - self.lower[other]) / 3),
            *signed(leftmost - self.left[other]),
            *signed(leftmost - self.left[child]),
            *signed(leftmost_alone - self.left[other]),
            *signed(following[other]),
            *(count > 0 for count in between),
            *(np.log1p(count) / 2 for count in between),
        ]
        return np.column_stack([child, other]), np.column_stack(columns).astype(np.float32)
