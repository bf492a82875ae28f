"""Tree-edit-distance similarity of two tables."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from apted import APTED, Config
from rapidfuzz.distance import Levenshtein


class ScoredCell(NamedTuple):
    row: int
    col: int
    row_span: int
    col_span: int
    text: str


@dataclass
class Node:
    shape: str | tuple[int, int]  # "table", "row", or a cell's spans
    text: str = ""
    children: list[Node] = field(default_factory=list)


class Costs(Config):
    valuecls = float

    def rename(self, first: Node, second: Node) -> float:
        return 1.0 if first.shape != second.shape else Levenshtein.normalized_distance(first.text, second.text)


def cells_to_tree(cells: list[ScoredCell]) -> Node:
    """As HTML would have it, with empty cells filled in. A row or column in which no cell starts is left out."""
    rows, cols = sorted({cell.row for cell in cells}), sorted({cell.col for cell in cells})
    starts, covered = {}, set()
    for cell in cells:
        own_rows = [row for row in rows if cell.row <= row < cell.row + cell.row_span]
        own_cols = [col for col in cols if cell.col <= col < cell.col + cell.col_span]
        starts[cell.row, cell.col] = Node((len(own_rows), len(own_cols)), cell.text)
        covered |= {(row, col) for row in own_rows for col in own_cols}
    covered -= starts.keys()
    return Node(
        "table",
        children=[
            Node("row", children=[starts.get((row, col)) or Node((1, 1)) for col in cols if (row, col) not in covered])
            for row in rows
        ],
    )


def size(node: Node) -> int:
    return 1 + sum(map(size, node.children))


def teds(predicted: list[ScoredCell], true: list[ScoredCell]) -> float:
    first, second = cells_to_tree(predicted), cells_to_tree(true)
    if first == second:
        return 1.0
    return max(0.0, 1 - APTED(first, second, Costs()).compute_edit_distance() / max(size(first), size(second)))
