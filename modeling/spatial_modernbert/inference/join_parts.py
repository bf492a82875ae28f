"""A page and its tables as joining sees them. Positions are on the upright page, in shares of its width."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median

from .document import Cell, Table
from .join_words import FIGURE, TEXT, gist, text_to_sort
from .layout import Layout
from .page import Page, hull
from .page_fields import PageResult
from .page_tables import rounded
from .writing_systems import words_to_text

SUM, DAY = re.compile(r"\d[.,]\d\d\W?$"), re.compile(r"\d+[./-]\w+[./-]\d*")
SAMPLE = 16  # cells that say what a column holds


@dataclass(eq=False, slots=True)
class Placed:
    cell: Cell
    left: float
    right: float
    bold: bool = False
    pieces: Sequence[Placed] = ()  # its phrases, where some stand side by side: the model may have merged two cells
    parent: Placed | None = None
    caption: Placed | None = None
    host: Placed | None = None  # the cell that it was merged into

    @property
    def sort(self) -> str:
        return text_to_sort(self.cell.text)


@dataclass(eq=False, slots=True)
class Row:
    cells: list[Placed]
    role: str | None = None

    @property
    def text(self) -> str:
        return " ".join(placed.cell.text for placed in self.cells)

    @property
    def label(self) -> str:
        return " ".join(placed.cell.text for placed in self.cells if placed.sort == TEXT)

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


@dataclass(frozen=True)
class Lane:
    """A column, by the median edges of its cells."""

    col: int
    left: float
    right: float
    sort: str | None  # None where it is mixed, or has a header only
    fill: float  # share of the body's rows

    def moved(self, shift: float) -> Lane:
        return replace(self, left=self.left + shift, right=self.right + shift)


@dataclass(eq=False)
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

    def cells(self) -> Iterator[Placed]:
        return (placed for row in (*self.rows, *self.dropped) for placed in row.cells)

    def measured(self) -> Part:
        body, header = by_column(self.body), by_column(self.header)
        lanes = []
        for col, cells in sorted((header | body).items()):
            sample = cells[:: 1 + len(cells) // SAMPLE]
            sort, count = Counter(placed.sort for placed in sample).most_common(1)[0]
            edges = median(placed.left for placed in cells), median(placed.right for placed in cells)
            is_pure = col in body and count >= 0.7 * len(sample)
            lanes.append(Lane(col, *edges, sort if is_pure else None, len(body.get(col, ())) / max(len(self.body), 1)))
        return replace(self, lanes=lanes)


def by_column(rows: Iterable[Row]) -> dict[int, list[Placed]]:
    columns: dict[int, list[Placed]] = {}
    for row in rows:
        for placed in row.cells:
            if placed.cell.col_span == 1:
                columns.setdefault(placed.cell.col, []).append(placed)
    return columns


@dataclass(frozen=True)
class Line:
    phrases: list[list[int]]
    texts: list[str]
    top: float
    bottom: float
    height: float  # of its type
    bold: bool

    @property
    def text(self) -> str:
        return " ".join(self.texts)


@dataclass(eq=False)
class Sheet:
    """A page with all its words. Only those beside the break in hand, and a table's first, are kept."""

    page: Page
    upright: Page
    layout: Layout
    result: PageResult
    parts: dict[int, Part] = field(default_factory=dict)
    lines_without: dict[frozenset[int], list[Line]] = field(default_factory=dict)  # each pair of parts asks again
    continuing: Table | None = None  # its table that goes on from the page before

    @cached_property
    def boxes(self) -> list[list[float]]:
        return (self.upright.boxes / self.upright.width).tolist()

    @property
    def unit(self) -> float:
        return self.upright.text_height / self.upright.width

    @property
    def height(self) -> float:
        return self.upright.height / self.upright.width

    @cached_property
    def phrases(self) -> list[int]:
        return self.layout.phrases.tolist()

    def text(self, words: Iterable[int]) -> str:
        return words_to_text(list(words), self.page)

    def is_bold(self, words: Sequence[int]) -> bool:
        return self.page.bold is not None and bool(self.page.bold[words[0]])

    def lines(self, part: Part | None = None) -> list[Line]:
        """The level text that is not in the part."""
        taken = {word for placed in part.cells() for word in placed.cell.words or ()} if part else set()
        if (key := frozenset(taken)) in self.lines_without:
            return self.lines_without[key]
        order = self.layout.order[self.upright.angles[self.layout.order] == 0].tolist()
        lines = self.lines_without[key] = []
        for _, group in groupby((word for word in order if word not in taken), self.layout.lines.__getitem__):
            words = list(group)
            phrases = [list(phrase) for _, phrase in groupby(words, self.phrases.__getitem__)]
            tops, bottoms = zip(*(self.boxes[word][1::2] for word in words), strict=True)
            height = median(bottom - top for top, bottom in zip(tops, bottoms, strict=True))
            lines.append(
                Line(phrases, [*map(self.text, phrases)], min(tops), max(bottoms), height, self.is_bold(words))
            )
        return lines

    def extent(self, rows: Sequence[Row]) -> tuple[float, float]:
        """Their top and their bottom."""
        filled = [row for row in rows if row.cells]
        cells = (placed for row in (*filled[:3], *filled[-3:]) for placed in row.cells)
        boxes = [self.boxes[word] for placed in cells for word in placed.cell.words or ()]
        return min(box[1] for box in boxes), max(box[3] for box in boxes)

    def place(self, cell: Cell) -> Placed:
        words = cell.words or []
        left, right = min(self.boxes[word][0] for word in words), max(self.boxes[word][2] for word in words)
        return Placed(cell, left, right, self.is_bold(words))

    def cell_of(self, words: list[int], col: int, confidence: float) -> Placed:
        bbox, text = rounded(hull(self.page.boxes[words]), self.page), self.text(words)
        return self.place(
            Cell(text=text, page=self.page.number, bbox=bbox, confidence=confidence, words=words, row=0, col=col)
        )

    def is_free(self, lines: Sequence[Line], fragment_rows: int = 3) -> bool:
        """Whether they can become rows: a table that has any of their words is a mere fragment, and has no others."""
        words = {word for line in lines for phrase in line.phrases for word in phrase}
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
        runs, texts = [words[:1]], self.page.words
        for before, word in pairwise(words):
            is_tight = (SUM.search(texts[before]) and SUM.search(texts[word])) or (
                before == words[0] and DAY.fullmatch(texts[before])
            )
            runs += [[]] * bool(is_tight or self.phrases[before] != self.phrases[word])
            runs[-1].append(word)
        return runs

    def table_to_part(self, table: Table) -> Part:
        rows, cells = [Row([], role) for role in table.row_roles], [*map(self.place, table.cells)]
        lines = self.layout.lines.tolist()
        for placed in cells:
            cell = placed.cell
            placed.parent, placed.caption = (None if at is None else cells[at] for at in (cell.parent, cell.caption))
            phrases = self.runs(cell.words or [])
            if any(lines[first[0]] == lines[second[0]] for first, second in pairwise(phrases)):
                placed.pieces = [self.cell_of(words, cell.col, min(cell.confidence, 0.5)) for words in phrases]
            rows[cell.row].cells.append(placed)
        count = table.header_rows
        return Part(table, self.page.number, self.unit, rows[:count], rows[count:]).measured()


def table_words(table: Table) -> set[int]:
    return {word for cell in table.cells for word in cell.words or ()}


def gists(lines: Iterable[Line]) -> set[str]:
    return {gist(text) for line in lines for text in (line.text, *line.texts)}
