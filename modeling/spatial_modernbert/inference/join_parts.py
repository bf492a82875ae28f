"""A page and its tables as joining sees them. Positions are on the upright page, in shares of its width."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from .document import Cell, Table
from .join_text import Line, words_to_lines
from .join_words import FIGURE, TEXT, text_to_sort
from .layout import Layout
from .page import Array, Page, hull
from .page_fields import PageResult
from .page_tables import rounded
from .plain_text import plain
from .writing_systems import words_to_text

SUM, DAY = re.compile(r"\d[.,]\d\d\W?$"), re.compile(r"\d+[./-]\w+[./-]\d*")
SAMPLE = 16  # cells that say what a column holds


@dataclass(eq=False, slots=True)
class Placed:
    cell: Cell
    left: float
    right: float
    sort: str
    bold: bool = False
    pieces: Sequence[Placed] = ()  # its phrases, where some stand side by side: the model may have merged two cells
    parent: Placed | None = None
    caption: Placed | None = None
    host: Placed | None = None  # the cell that it was merged into


@dataclass(eq=False, slots=True)
class Row:
    cells: list[Placed]
    role: str | None = None

    @property
    def text(self) -> str:
        return " ".join([placed.cell.text for placed in self.cells])

    @property
    def label(self) -> str:
        return " ".join([placed.cell.text for placed in self.cells if placed.sort == TEXT])

    @property
    def figures(self) -> list[Placed]:
        return [placed for placed in self.cells if placed.sort == FIGURE]

    @property
    def is_line_item(self) -> bool:
        """In a table that has no line items, every ordinary row has their role."""
        return self.role == "item" and any(placed.cell.label for placed in self.cells)

    @property
    def is_wordy(self) -> bool:
        return all(placed.sort == TEXT for placed in self.cells)

    def names_a_sum(self, *patterns: re.Pattern[str]) -> bool:
        """Whether it has a figure, under a label that is one of the patterns."""
        label = plain(self.label)
        return any(pattern.fullmatch(label) for pattern in patterns) and bool(self.figures)


@dataclass(slots=True)
class Lane:
    """A column, by the median edges of its cells."""

    col: int
    left: float
    right: float
    sort: str | None  # None where it is mixed, or has a header only
    fill: float  # share of the body's rows

    def moved(self, shift: float) -> Lane:
        return Lane(self.col, self.left + shift, self.right + shift, self.sort, self.fill)


@dataclass(eq=False, slots=True)
class Part:
    """What a table has on one page. It is all that is kept of the page until the table ends."""

    table: Table | None  # None where the model found none, and the rows were read off the page's lines
    page: int
    unit: float  # text height
    header: list[Row]
    body: list[Row]
    lanes: list[Lane] = field(default_factory=list)
    dropped: list[Row] = field(default_factory=list)  # "continued" lines

    @property
    def rows(self) -> list[Row]:
        return [*self.header, *self.body]

    def cells(self) -> list[Placed]:
        return [placed for row in (*self.header, *self.body, *self.dropped) for placed in row.cells]

    def with_rows(self, header: list[Row], body: list[Row]) -> Part:
        """With its lanes measured on them."""
        return Part(self.table, self.page, self.unit, header, body, rows_to_lanes(header, body), self.dropped)


def rows_to_lanes(header: Sequence[Row], body: Sequence[Row]) -> list[Lane]:
    filled, lanes = by_column(body), []
    for col, cells in sorted((by_column(header) | filled).items()):
        sample = [placed.sort for placed in cells[:: 1 + len(cells) // SAMPLE]]
        sort = max(dict.fromkeys(sample), key=sample.count)
        left, right = median([placed.left for placed in cells]), median([placed.right for placed in cells])
        is_pure = col in filled and sample.count(sort) >= 0.7 * len(sample)
        lanes.append(Lane(col, left, right, sort if is_pure else None, len(filled.get(col, ())) / max(len(body), 1)))
    return lanes


def words_of(cells: Iterable[Placed]) -> set[int]:
    return {word for placed in cells for word in placed.cell.words or ()}


def by_column(rows: Iterable[Row]) -> dict[int, list[Placed]]:
    columns: dict[int, list[Placed]] = {}
    for row in rows:
        for placed in row.cells:
            if placed.cell.col_span == 1:
                columns.setdefault(placed.cell.col, []).append(placed)
    return columns


@dataclass(eq=False)
class Sheet:
    """A page with all its words. Only those beside the break in hand, and a table's first, are kept."""

    page: Page
    upright: Page
    layout: Layout
    result: PageResult
    parts: dict[int, Part] = field(default_factory=dict)
    lines_without: dict[Part, list[Line]] = field(default_factory=dict)  # each pair of parts asks again
    continuing: Table | None = None  # its table that goes on from the page before

    @cached_property
    def boxes(self) -> Array:
        return self.upright.boxes / self.upright.width

    @cached_property
    def lefts(self) -> list[float]:
        return self.boxes[:, 0].tolist()

    @cached_property
    def rights(self) -> list[float]:
        return self.boxes[:, 2].tolist()

    @cached_property
    def unit(self) -> float:
        return self.upright.text_height / self.upright.width

    @property
    def height(self) -> float:
        return self.upright.height / self.upright.width

    @cached_property
    def phrases(self) -> list[int]:
        return self.layout.phrases.tolist()

    @cached_property
    def line_numbers(self) -> list[int]:
        return self.layout.lines.tolist()

    @cached_property
    def bold(self) -> list[bool]:
        return [False] * len(self.page.words) if self.page.bold is None else self.page.bold.tolist()

    def text(self, words: Sequence[int]) -> str:
        return words_to_text(words, self.page)

    def words_to_lines(self, order: Array) -> list[Line]:
        return words_to_lines(order, self.layout.lines[order], self.boxes[order], self.page, self.phrases)

    @cached_property
    def all_lines(self) -> list[Line]:
        return self.words_to_lines(self.layout.order[self.upright.angles[self.layout.order] == 0])

    def lines(self, part: Part | None = None) -> list[Line]:
        """The level text that is not in the part."""
        if part is None:
            return self.all_lines
        if part not in self.lines_without:
            taken = words_of(part.cells())
            lines = [line for line in self.all_lines if not taken.issuperset(line.words)]
            if shared := [at for at, line in enumerate(lines) if not taken.isdisjoint(line.words)]:
                rest = np.array([word for at in shared for word in lines[at].words if word not in taken])
                for at, line in zip(shared, self.words_to_lines(rest), strict=True):
                    lines[at] = line
            self.lines_without[part] = lines
        return self.lines_without[part]

    def top(self, word: int) -> float:
        return self.boxes.item(word, 1)

    def top_of(self, rows: Sequence[Row]) -> float:
        return min(self.boxes[:, 1].take(outer_words(rows)).tolist())

    def bottom_of(self, rows: Sequence[Row]) -> float:
        return max(self.boxes[:, 3].take(outer_words(rows)).tolist())

    def place(self, cell: Cell) -> Placed:
        words, lefts, rights = cell.words or [], self.lefts, self.rights
        left, right = lefts[words[0]], rights[words[0]]
        for word in words[1:]:
            left = lefts[word] if lefts[word] < left else left
            right = rights[word] if rights[word] > right else right
        return Placed(cell, left, right, text_to_sort(cell.text), self.bold[words[0]])

    def cell_of(self, words: list[int], col: int, confidence: float) -> Placed:
        """Most are only tried, so a cell has no `bbox` until `complete` gives it one."""
        text, page = self.text(words), self.page.number
        return self.place(Cell(text=text, page=page, bbox=[], confidence=confidence, words=words, row=0, col=col))

    def is_free(self, lines: Sequence[Line], fragment_rows: int = 3) -> bool:
        """Whether they can become rows: a table that has any of their words is a mere fragment, and has no others."""
        words = {word for line in lines for word in line.words}
        for table in self.result.tables if words else ():
            held = table_words(table)
            if not held.isdisjoint(words) and (
                table is self.continuing or table.n_rows > fragment_rows or held - words
            ):
                return False
        return True

    def part(self, table: Table) -> Part:
        if id(table) not in self.parts:
            self.parts[id(table)] = self.table_to_part(table)
        return self.parts[id(table)]

    def runs(self, words: list[int]) -> list[list[int]]:
        """Phrases, cut also after a date and between two sums: columns of those may stand less than a space apart."""
        runs, texts, phrases = [words[:1]], self.page.words, self.phrases
        for before, word in pairwise(words):
            is_tight = (SUM.search(texts[before]) and SUM.search(texts[word])) or (
                before == words[0] and DAY.fullmatch(texts[before])
            )
            if is_tight or phrases[before] != phrases[word]:
                runs.append([])
            runs[-1].append(word)
        return runs

    def table_to_part(self, table: Table) -> Part:
        rows, cells = [Row([], role) for role in table.row_roles], [*map(self.place, table.cells)]
        for placed in cells:
            cell = placed.cell
            placed.parent = None if cell.parent is None else cells[cell.parent]
            placed.caption = None if cell.caption is None else cells[cell.caption]
            rows[cell.row].cells.append(placed)
        count = table.header_rows
        header, body = rows[:count], rows[count:]
        return Part(table, self.page.number, self.unit, header, body, rows_to_lanes(header, body))

    def find_pieces(self, table: Table) -> None:
        lines = self.line_numbers
        for placed in self.part(table).cells():
            cell = placed.cell
            if cell.words and len(cell.words) > 1:
                phrases = self.runs(cell.words)
                if any(lines[first[0]] == lines[second[0]] for first, second in pairwise(phrases)):
                    placed.pieces = [self.cell_of(words, cell.col, min(cell.confidence, 0.5)) for words in phrases]

    def complete(self, part: Part) -> None:
        """Adds what only joining needs, while the page is at hand: the cells' pieces, and the boxes of new cells."""
        if part.table and part.table is not self.continuing:
            self.find_pieces(part.table)
        for placed in part.cells():
            for own in (placed, *placed.pieces):
                if not own.cell.bbox:
                    own.cell.bbox = rounded(hull(self.page.boxes[own.cell.words]), self.page)


def outer_words(rows: Sequence[Row]) -> list[int]:
    filled = [row for row in rows if row.cells]
    outer = filled if len(filled) <= 6 else (*filled[:3], *filled[-3:])
    return [word for row in outer for placed in row.cells for word in placed.cell.words or ()]


def table_words(table: Table) -> set[int]:
    return {word for cell in table.cells for word in cell.words or ()}
