"""Sets one long table over as many pages as it needs, with the habits that printers have at a page break."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from random import Random

from .flow import Flow
from .grid import Grid, GridCell
from .style import TOP, TableStyle
from .table_drawing import TableDrawing
from .table_layout import SetCell, TableLayout, lay_out, wrap_cell

Row = list[str]  # a text for each column


@dataclass(frozen=True)
class Habits:
    repeats_header: bool
    carries: bool  # a sum at the foot of each page and again at the head of the next
    splits_rows: bool
    says_continued: bool
    repeats_letterhead: bool
    has_footer: bool
    mirror: float  # points by which even pages are set further right
    varies_widths: bool

    @classmethod
    def random(cls, rng: Random) -> Habits:
        shares = (0.6, 0.4, 0.35, 0.3, 0.25, 0.6)
        header, carries, splits, continued, letterhead, footer = (rng.random() < share for share in shares)
        mirror = rng.uniform(-25, 25) * (rng.random() < 0.25)
        return cls(header, carries, splits, continued, letterhead, footer, mirror, rng.random() < 0.15)


@dataclass
class LongTable:
    header: Row
    rows: list[Row]
    text_col: int
    carried: Callable[[int, bool], Row] | None = None  # the row after that many rows, at a page's head or foot
    totals: int = 0  # rows at the end
    pages: list[int] = field(default_factory=list)  # those that it was set on

    def cells(self, texts: Row, row: int = 0, *, total: bool = False) -> list[GridCell]:
        is_header = texts is self.header
        return [GridCell(row, col, text, header=is_header, total=total) for col, text in enumerate(texts) if text]


class Paginator:
    def __init__(self, table: LongTable, habits: Habits, style: TableStyle, flow: Flow) -> None:
        self.table, self.habits = table, habits
        self.style = style = replace(style, body_valign=TOP, overflowing_details=False, fill=max(style.fill, 0.7))
        self.carried = table.carried if habits.carries else None
        rows = [
            table.header,
            *table.rows,
            *([self.carried(len(table.rows) - table.totals, False)] if self.carried else []),
        ]
        grid = Grid([cell for row, texts in enumerate(rows) for cell in table.cells(texts, row)])
        whole = lay_out(grid, style, flow.font, flow.width, math.inf)
        if whole is None:
            raise ValueError(f"a table of {grid.n_cols} columns does not fit into {flow.width:.0f} points")
        self.whole, self.xs = whole, whole.xs

    def wrapped(self, texts: Row, *, total: bool = False) -> list[SetCell]:
        style, font = self.style, self.whole.font
        font = font.scaled(1, bold=style.bold_header if texts is self.table.header else total and style.bold_totals)
        pad = 2 * style.pad_x * font.size
        return [
            wrap_cell(cell, style, font, self.xs[cell.col + 1] - self.xs[cell.col] - pad, None)
            for cell in self.table.cells(texts, total=total)
        ]

    def height(self, row: Sequence[SetCell]) -> float:
        return max((cell.height for cell in row), default=0) + 2 * self.style.pad_y * self.whole.font.size * bool(row)

    def split(self, row: list[SetCell]) -> tuple[list[SetCell], list[SetCell]]:
        """The first line of each cell, and the rest."""
        step = self.whole.font.size * self.style.leading
        head = [replace(cell, lines=cell.lines[:1], height=step) for cell in row]
        tail = [replace(cell, lines=cell.lines[1:], height=cell.height - step) for cell in row if cell.lines[1:]]
        return head, tail

    def vary_widths(self, rng: Random) -> None:
        """As a browser does that sizes each page's table by its own content."""
        xs, col = self.whole.xs, self.table.text_col
        widths = [right - left for left, right in pairwise(xs)]
        given = widths[col] * rng.uniform(0, 0.2)
        self.xs = [0, *accumulate(w - given if at == col else w + given / (len(xs) - 2) for at, w in enumerate(widths))]

    def draw(self, rows: list[list[SetCell]], flow: Flow) -> None:
        rows = [row for row in rows if row]
        cells = [replace(own, cell=replace(own.cell, row=index)) for index, row in enumerate(rows) for own in row]
        layout: TableLayout = replace(
            self.whole,
            grid=Grid([own.cell for own in cells]),
            cells=cells,
            xs=self.xs,
            ys=[0, *accumulate(map(self.height, rows))],
            gaps=[0] * len(rows),
            sections=set(),
            totals={own.cell.row for own in cells if own.cell.total},
        )
        TableDrawing(flow.canvas, layout, flow.left, flow.y, flow.rng).draw()
        flow.y += layout.ys[-1]

    def set_pages(self, flow: Flow, turn_page: Callable[[Flow], Flow], most_pages: int) -> Flow:
        """Rows that would not fit on `most_pages` are taken out of the table."""
        table, done, tail = self.table, 0, list[SetCell]()
        body = len(table.rows) - table.totals
        for page in range(most_pages):
            if self.habits.varies_widths and not tail:
                self.vary_widths(flow.rng)
            rows = [self.wrapped(table.header)] * (not page or self.habits.repeats_header)
            rows += [self.wrapped(self.carried(done, True), total=True)] if page and self.carried else []
            rows, tail = [*rows, tail], []
            room = flow.bottom - flow.y - sum(map(self.height, rows))
            room -= 2 * self.height(self.wrapped(self.carried(0, False))) if self.carried else 0
            while done < len(table.rows) and not tail:
                row = self.wrapped(table.rows[done], total=done >= body)
                if self.height(row) > room and done < body:
                    if not (self.habits.splits_rows and page + 1 < most_pages and self.split(row)[1]):
                        break
                    row, tail = self.split(row)
                rows.append(row)
                room, done = room - self.height(row), done + 1
            if page + 1 == most_pages or (done == len(table.rows) and not tail):
                del table.rows[done:]
                self.draw(rows, flow)
                break
            self.draw(rows + ([self.wrapped(self.carried(done, False), total=True)] if self.carried else []), flow)
            flow = turn_page(flow)
        return flow
