"""Tree-edit-distance similarity of two tables. Exact, and quick because a table's tree is only rows of cells."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

Leaf = tuple[tuple[int, int], str]  # a cell's spans and text
Tree = list[list[Leaf]]

EMPTY: Leaf = ((1, 1), "")
FIRST_SLACK, SLACK_GROWTH = 32, 8  # nodes; a factor
CELLS_AT_ONCE = 64  # bounds the memory that a very wide row takes


class ScoredCell(NamedTuple):
    row: int
    col: int
    row_span: int
    col_span: int
    text: str


def cells_to_tree(cells: list[ScoredCell]) -> Tree:
    """As HTML would have it, with empty cells filled in. A row or column in which no cell starts is left out."""
    rows, cols = sorted({cell.row for cell in cells}), sorted({cell.col for cell in cells})
    starts, covered = {}, set[tuple[int, int]]()
    for cell in cells:
        own_rows = rows[bisect_left(rows, cell.row) : bisect_left(rows, cell.row + cell.row_span)]
        own_cols = cols[bisect_left(cols, cell.col) : bisect_left(cols, cell.col + cell.col_span)]
        starts[cell.row, cell.col] = (len(own_rows), len(own_cols)), cell.text
        covered.update(product(own_rows, own_cols))
    covered -= starts.keys()
    return [[starts.get((row, col), EMPTY) for col in cols if (row, col) not in covered] for row in rows]


def without_text(tree: Tree) -> Tree:
    return [[(spans, "") for spans, _ in row] for row in tree]


def size(tree: Tree) -> int:
    return 1 + len(tree) + sum(map(len, tree))


class Nodes:
    """A tree's nodes without the root: each row's cells, and then the row itself."""

    def __init__(self, tree: Tree) -> None:
        leaves = [leaf for row in tree for leaf in (*row, ((0, 0), ""))]
        self.spans, self.texts = np.array([complex(*spans) for spans, _ in leaves]), [text for _, text in leaves]
        self.edges = np.cumsum([0, *(len(row) + 1 for row in tree)])  # [rows + 1] nodes before each row
        self.has_text = any(self.texts)

    def savings(self, cells: list[Leaf], start: int, end: int) -> Iterator[NDArray[np.float64]]:
        """For each cell, [end - start]: what turning it into a cell of ours saves over deleting and inserting."""
        for first in range(0, len(cells), CELLS_AT_ONCE):
            spans, texts = zip(*cells[first : first + CELLS_AT_ONCE], strict=True)
            saved = (np.array([complex(*own) for own in spans])[:, None] == self.spans[start:end]).astype(float)
            if self.has_text or any(texts):
                saved *= cdist(texts, self.texts[start:end], scorer=Levenshtein.normalized_similarity, dtype=np.float64)
            saved += 1
            saved[:, self.spans[start:end] == 0] = -np.inf
            yield from saved


def align_cell(best: NDArray[np.float64], saved: NDArray[np.float64]) -> None:
    """One step of a sequence alignment. `best[j]` is the most that can be saved on the other side's first j nodes."""
    np.maximum(best[1:], best[:-1] + saved, out=best[1:])
    np.maximum.accumulate(best, out=best)


def most_saved(tree: Tree, other: Nodes, behind: int, ahead: int) -> float:
    """By the best mapping of nodes in which no partner is further than `behind` or `ahead` from a node's own place.

    Two rows are either partners, which saves 2 and confines their cells to each other, or are deleted, which frees
    their cells to align with any others. A row need never pair with a cell: any of its own cells would save as much.
    """
    best, done = np.zeros(other.edges[-1] + 1), 0
    for row in tree:
        first = max(int(np.searchsorted(other.edges, done - behind, "right")) - 1, 0)
        done += len(row) + 1
        edges = other.edges[first : np.searchsorted(other.edges, done + ahead) + 1]
        free, starts, ends = best[edges[0] : edges[-1] + 1], edges[:-1] - edges[0], edges[1:] - edges[0]
        np.maximum.accumulate(free, out=free)
        before = free[starts]
        # Each row of the other tree stands on a step too high for a running maximum to carry into it.
        steps = np.arange(len(starts) + 1) * 2.0 * len(row)
        confined = np.repeat(steps, [*np.diff(edges), 1])
        for saved in other.savings(row, edges[0], edges[-1]):
            align_cell(free, saved)
            align_cell(confined, saved)
        free[ends] = np.maximum(free[ends], before + 2 + (confined[ends - 1] - steps[:-1]))
        np.maximum.accumulate(free, out=free)
    return float(best.max())


def edit_distance(first: Tree, second: Tree) -> float:
    """Time grows with the size times the distance, as the search stays as near the diagonal as is provably safe."""
    small, large = sorted((first, second), key=size)
    other, surplus, slack = Nodes(large), size(large) - size(small), FIRST_SLACK
    while True:
        distance = size(small) + size(large) - 2 - most_saved(small, other, slack, surplus + slack)
        # A mapping that strays by more than the slack has to delete that many nodes and insert as many again.
        enough = int(distance - surplus) // 2 + 1
        if enough <= slack:
            return distance
        slack = min(enough, slack * SLACK_GROWTH)


def teds(first: Tree, second: Tree) -> float:
    return 1.0 if first == second else max(0.0, 1 - edit_distance(first, second) / max(size(first), size(second)))
