"""A grid as an HTML table that states its own truth."""

from __future__ import annotations

import re
from dataclasses import replace
from html import escape
from random import Random

from ..annotated import Record
from ..generator.grid import Grid, GridCell, is_figure
from ..generator.trees import cells_to_trees, indented
from .table_styles import BOXED, TableStyle

LETTER_WIDTH = 0.58  # ems, of a bold or wide font
BULLETS = ("•", "-", "–")


def lone_labels(grid: Grid) -> set[GridCell]:
    filled = {row for cell in grid.cells if cell.col for row in cell.rows}
    return {cell for cell in grid.cells if not (cell.header or cell.row in filled or cell.row_span > 1)}


def excerpt(grid: Grid, rng: Random) -> Grid:
    """The header and a run of rows, indented to show their tree. The style says whether a lone label spans."""
    end, labels = min(grid.n_rows, grid.header_rows + rng.choice([3, 5, 8, 12, 18, 30, 60])), lone_labels(grid)
    while any(cell.row == end - 1 for cell in labels):  # at the foot, it could not be told from a note
        end -= 1
    grid = grid.part(range(end), range(grid.n_cols))
    labels = lone_labels(grid)
    cells = [replace(cell, col_span=1) if cell in labels else cell for cell in grid.cells]
    return Grid.of(indented(cells, rng, financial=grid.financial))


def least_widths(grid: Grid, style: TableStyle) -> list[float]:
    """Of each column in points, roughly, if its text is to wrap into lines that can be read."""
    letters = [2.0] * grid.n_cols
    for cell in grid.cells:
        longest = len(cell.text) if is_figure(cell.text) else max(*map(len, cell.text.split()), len(cell.text) ** 0.6)
        for col in cell.cols:
            letters[col] = max(letters[col], (longest + 2 * style.indent * cell.indent) / cell.col_span)
    return [(count * LETTER_WIDTH + 2 * style.padding + 0.2) * style.size for count in letters]


def fitted(grid: Grid, style: TableStyle, width: float) -> Grid:
    """Without the columns that there is no room for."""
    widths = least_widths(grid, style)
    return grid.part(range(grid.n_rows), [col for col in range(grid.n_cols) if sum(widths[: col + 1]) <= width])


def text_to_html(text: str, rng: Random) -> str:
    """Lines become paragraphs, and so may the sentences or clauses of a long text."""
    lines = text.split("\n")
    if len(lines) == 1 and len(text) > 60 and rng.random() < 0.4:
        lines = re.split(r"(?<=[a-z)][.;]) (?=\w\w)", text)
        lines = [f"• {line}" for line in lines] if lines[1:] and rng.random() < 0.5 else lines
    if len(lines) == 1 and not text.startswith("• "):
        return escape(text)
    return "".join(f"<p{' class=item' * line.startswith(BULLETS)}>{escape(line)}</p>" for line in lines)


def labels_to_attributes(tree: Record, name: str) -> str:
    kind = f' data-kind="{tree["kind"]}"' if tree["kind"] else ""
    if "parent" not in tree:
        return kind
    parent = "" if tree["parent"] is None else f"{name}-{tree['parent']}"
    return f'{kind} data-parent="{parent}"'


class GridWriter:
    def __init__(self, grid: Grid, style: TableStyle, name: str, rng: Random) -> None:
        self.grid, self.style, self.name, self.rng = grid, style, name, rng
        self.head, self.n_rows, self.labels = grid.header_rows, grid.n_rows, lone_labels(grid)
        body = [cell for cell in grid.cells if not cell.header and cell.col_span == 1]
        columns = ([is_figure(cell.text) for cell in body if cell.col == col] for col in range(grid.n_cols))
        self.alignments = [style.figures if 2 * sum(own) > len(own) else style.texts for own in columns]
        if self.labels or any(cell.indent for cell in body) or rng.random() < 0.7:
            self.alignments[0] = "left"

    def cols(self, cell: GridCell) -> range:
        spans = cell in self.labels and (self.style.spanning_sections or self.style.centred_sections)
        return range(self.grid.n_cols) if spans else cell.cols

    def alignment(self, cell: GridCell) -> str:
        if cell in self.labels:
            return "center" if self.style.centred_sections and not any(own.indent for own in self.labels) else "left"
        if cell.col_span > 1 and (cell.col or cell.header):
            return "center"
        own = self.style.headers if cell.header and (cell.col or self.style.ruling in BOXED) else None
        return own or self.alignments[cell.col]

    def edges(self, rows: range) -> str:
        return " over-body" * (rows.stop == self.head) + " last" * (rows.stop == self.n_rows)

    def content(self, cell: GridCell) -> str:
        return text_to_html(cell.text, self.rng)

    def cell_to_html(self, index: int, cell: GridCell, tree: Record) -> str:
        classes = self.edges(cell.rows) + " spans" * (cell.col_span > 1) + " stub" * (not (cell.col or cell.header))
        look = f"text-align: {self.alignment(cell)};" + "white-space: nowrap;" * is_figure(cell.text)
        spans = f" colspan={len(self.cols(cell))}" + f" rowspan={cell.row_span}" * (cell.row_span > 1)
        labels = labels_to_attributes(tree, self.name)
        start = f'<td id="{self.name}-{index}" class="{classes}" style="{look}"{spans}{labels}>'
        indent = f"margin-left: {cell.indent * self.style.indent:.1f}em"
        return f'{start}<div style="{indent}">{self.content(cell)}</div></td>'

    def rows_to_html(self) -> list[str]:
        grid, style = self.grid, self.style
        slots = [[f'<td class="{self.edges(range(row, row + 1))}"></td>'] * grid.n_cols for row in range(self.n_rows)]
        for index, (cell, tree) in enumerate(zip(grid.cells, cells_to_trees(grid.cells), strict=True)):
            cols = self.cols(cell)
            for row in cell.rows:
                slots[row][cols.start : cols.stop] = [""] * len(cols)
            slots[cell.row][cell.col] = self.cell_to_html(index, cell, tree)
        sections = {cell.row for cell in self.labels}
        totals = {cell.row for cell in grid.cells if cell.total and not cell.header}
        is_striped = style.stripes and not any(cell.row_span > 1 and not cell.header for cell in grid.cells)
        rows = []
        for row, cells in enumerate(slots):
            classes = "top" * (row == 0) + " section" * (row in sections) + " total" * (row in totals)
            look = "font-weight: bold;" * (style.bold_totals and row in totals)
            look += f"background: {style.stripes}" * bool(is_striped and row >= self.head and row % 2)
            rows.append(f'<tr class="{classes}" style="{look}">{"".join(cells)}</tr>')
        return rows


def grid_to_html(grid: Grid, style: TableStyle, name: str, title: str, notes: str, rng: Random) -> str:
    """With its title and notes, which are HTML and may be empty. They are no cells, even inside the table's border."""

    def placed(text: str, role: str, place: str, wanted: str) -> str:
        if not text or place != wanted:
            return ""
        row = f"<tr><td data-plain class={role} colspan={grid.n_cols}>{text}</td></tr>"
        return row if place == "row" else f"<div class={role}>{text}</div>"

    above, first, below = (placed(title, "title", style.title_place, place) for place in ("above", "row", "below"))
    last, after = (placed(notes, "notes", style.notes_place, place) for place in ("row", "below"))
    rows, head = GridWriter(grid, style, name, rng).rows_to_html(), grid.header_rows
    parts = f"<thead>{first}{''.join(rows[:head])}</thead><tbody>{''.join(rows[head:])}{last}</tbody>"
    return f"{above}<table data-table=exact>{parts}</table>{after}{below}"
