"""Which headers stand over each column and beside each row. Every export takes its header from here."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .document import Cell, Table

Heads = tuple[int, ...]  # indices into a table's cells, outermost first

PATH_MARK = " > "


def rows_of(cell: Cell) -> range:
    return range(cell.row, cell.row + cell.row_span)


def cols_of(cell: Cell) -> range:
    return range(cell.col, cell.col + cell.col_span)


def merged(chains: Iterable[Heads]) -> Heads:
    return tuple(dict.fromkeys(index for chain in chains for index in chain))


def count_stub_columns(body: Iterable[Cell], n_cols: int) -> int:
    """For cells with no `kind`: a first column of unlabelled text, and the next wherever one spans rows."""
    columns: dict[int, list[Cell]] = defaultdict(list)
    for cell in body:
        columns[cell.col].append(cell)
    for col in range(n_cols - 1):
        cells = columns[col]
        is_text = 2 * sum(cell.value_type in ("text", None) for cell in cells) > len(cells)
        if not is_text or any(cell.label for cell in cells):
            return col
        if all(cell.row_span == 1 for cell in cells):
            return col + 1
    return n_cols - 1


def settle_kinds(table: Table, header_rows: int) -> list[str]:
    unknown = (cell for cell in table.cells if cell.kind is None and cell.row >= header_rows)
    stubs = count_stub_columns(unknown, table.n_cols)
    return [
        "column_header"
        if cell.row < header_rows and cell.kind != "caption"
        else cell.kind or ("row_header" if cell.col < stubs else "content")
        for cell in table.cells
    ]


class Outline:
    """A row or column is headed by each header that covers it, and by the parents of those.

    Spans alone thus give the paths where a checkpoint gives no `parent`, and no header is left out of every path.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.cells, self.header_rows = table, table.cells, table.header_rows
        self.kinds = settle_kinds(table, self.header_rows)

    @cached_property
    def chains(self) -> list[Heads]:
        chains: list[Heads] = []
        for index, cell in enumerate(self.cells):
            above = () if cell.parent is None else chains[cell.parent]
            chains.append(above if self.kinds[index] == "caption" else (*above, index))
        return chains

    @cached_property
    def rows(self) -> list[Heads]:
        rows: list[Heads] = [()] * self.table.n_rows
        for index in sorted(self.of_kind("row_header"), key=lambda index: self.cells[index].col):
            for row in rows_of(self.cells[index]):
                rows[row] = merged([rows[row], self.chains[index]]) if rows[row] else self.chains[index]
        return rows

    @property
    def blocks(self) -> list[list[Heads]]:
        return self.starts_and_blocks[1]

    @property
    def columns(self) -> list[Heads]:
        return self.blocks[0]

    def of_kind(self, kind: str) -> list[int]:
        return [index for index, own in enumerate(self.kinds) if own == kind]

    @cached_property
    def starts_and_blocks(self) -> tuple[list[int], list[list[Heads]]]:
        """Column headers down in the body start a new block, where they take the place of those above."""
        n_cols = self.table.n_cols
        starts, runs, last_row = [0], [list[Heads]([()] * n_cols)], -2
        for index in sorted(self.of_kind("column_header"), key=lambda index: self.cells[index].row):
            cell = self.cells[index]
            if cell.row >= self.header_rows and (len(runs) == 1 or cell.row > last_row + 1):
                starts.append(cell.row)
                runs.append([()] * n_cols)
            own = tuple(above for above in self.chains[index] if self.cells[above].row >= starts[-1])
            for col in cols_of(cell):
                runs[-1][col] = merged([runs[-1][col], own])
            last_row = cell.row
        return starts, list(accumulate(runs, lambda above, run: list(map(self.renewed, above, run))))

    def renewed(self, old: Heads, new: Heads) -> Heads:
        """A whole header replaces the old. A part, such as a band of units, replaces the levels that it is like."""
        if len(new) >= len(old) and not (old and self.cells[new[-1]].col_span > self.cells[old[-1]].col_span):
            return new
        heads = list(old)
        for index in new:
            like = [own for own in heads if own in old and cols_of(self.cells[own]) == cols_of(self.cells[index])]
            place = heads.index(like[-1]) if like else len(heads)
            heads[place : place + 1] = [index]
        return tuple(heads)

    def block_of(self, row: int) -> int:
        return bisect_right(self.starts_and_blocks[0], row) - 1

    def texts(self, heads: Heads) -> tuple[str, ...]:
        return tuple(self.cells[index].text for index in heads)

    def heads_of(self, cell: Cell) -> tuple[list[Heads], list[Heads]]:
        """Those of each row, and of each column, that the cell covers."""
        columns = self.blocks[self.block_of(cell.row)]
        return self.rows[cell.row : cell.row + cell.row_span], columns[cell.col : cell.col + cell.col_span]

    def path(self, lanes: Sequence[Heads]) -> str:
        """As one text. A cell that spans two columns stands under both: "Year > 2025 / 2026"."""
        if len(lanes) == 1:
            return PATH_MARK.join(self.texts(lanes[0]))
        levels = (merged((index,) for index in level if index is not None) for level in zip_longest(*lanes))
        return PATH_MARK.join(" / ".join(self.texts(level)) for level in levels)

    def indent(self, index: int) -> int:
        """The levels of a row header that its column does not already show."""
        if self.kinds[index] != "row_header":
            return 0
        return sum(self.cells[above].col >= self.cells[index].col for above in self.chains[index][:-1])
