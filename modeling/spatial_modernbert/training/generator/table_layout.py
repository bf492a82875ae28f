"""Fits a grid into the room that a page has for it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate

from .canvas import Font
from .grid import Grid, GridCell, is_figure
from .style import TableStyle

SMALLEST_FONT = 5.0  # points


@dataclass(frozen=True)
class SetCell:
    cell: GridCell
    font: Font
    lines: list[list[str]]
    sideways: bool
    height: float


@dataclass(frozen=True)
class TableLayout:
    """Edges are measured from the table's top left corner."""

    grid: Grid
    style: TableStyle
    font: Font
    cells: list[SetCell]
    xs: list[float]
    ys: list[float]
    gaps: list[float]  # the empty space at the top of each row
    sections: set[int]
    totals: set[int]


def section_rows(grid: Grid) -> set[int]:
    filled = {row for cell in grid.cells if cell.col or cell.header or cell.row_span > 1 for row in cell.rows}
    return set(range(grid.n_rows)) - filled


def is_sideways(cell: GridCell, style: TableStyle) -> bool:
    return style.sideways_header and cell.header and cell.col > 0 and cell.col_span == 1


def italic_kind(cell: GridCell, sections: set[int]) -> str | None:
    if cell.kind == "caption" or cell.header:
        return "caption" if cell.kind == "caption" else "header"
    return "section" if cell.row in sections else "percent" if cell.text.endswith("%") else None


def indent_width(cell: GridCell, style: TableStyle, size: float) -> float:
    return cell.indent * style.indent * size * (style.stub_align == 0)


def column_widths(grid: Grid, style: TableStyle, font: Font, room: float) -> list[float] | None:
    """Each column gets the width of its longest word, then as much more as its text wants. None if that is too wide."""
    size, count = font.size, grid.n_cols
    least, most = [size] * count, [size] * count
    heavy = font.scaled(max(1, style.header_scale), bold=True)
    for cell in sorted(grid.cells, key=lambda cell: cell.col_span):
        if is_sideways(cell, style):
            narrow = wide = size * style.leading * len(heavy.wrap(cell.text, 10 * size))
        else:
            wide = max(map(heavy.width, cell.text.split("\n"))) + 0.6 * size * style.signs_apart
            narrow = wide if is_figure(cell.text) else max(map(heavy.width, cell.text.split()))
            narrow = max(narrow, min(wide, heavy.width(cell.text) / (5 if cell.header else 9)))
            wide = narrow + (wide - narrow) * (
                max(style.header_squeeze, 0.5 * (cell.col_span > 1)) if cell.header else 1
            )
        extra = indent_width(cell, style, size) + style.hanging_indent * size * (cell.col == 0)
        for widths, wanted in ((least, narrow), (most, wide)):
            lack = wanted + extra - sum(widths[col] for col in cell.cols) - 2 * style.pad_x * size * (cell.col_span - 1)
            for col in cell.cols if lack > 0 else ():
                widths[col] += lack / cell.col_span
    most = list(map(max, least, most))
    room -= 2 * style.pad_x * size * count
    if sum(least) > room:
        return None
    even = max(most[1:])
    if style.even_columns and even < 11 * size and even * (count - 1) + max(least[0], 0.5 * most[0]) < room:
        least[1:] = most[1:] = [even] * (count - 1)
    if sum(most) > room:
        wishes = [(high - low) ** 0.8 for low, high in zip(least, most, strict=True)]
        return [low + (room - sum(least)) * wish / sum(wishes) for low, wish in zip(least, wishes, strict=True)]
    spare = (room - sum(most)) * style.fill
    stub = most.index(max(most))
    return [
        width + spare * ((1 - style.stub_share) / count + style.stub_share * (col == stub))
        for col, width in enumerate(most)
    ]


def wrap_cell(cell: GridCell, style: TableStyle, font: Font, width: float, later_width: float | None) -> SetCell:
    step = font.size * style.leading
    if is_sideways(cell, style):
        lines = font.wrap(cell.text, 10 * font.size)
        return SetCell(cell, font, lines, True, max(font.width(" ".join(line)) for line in lines) + 0.3 * font.size)
    width -= indent_width(cell, style, font.size) + style.hanging_indent * font.size * (cell.col == 0)
    if cell.header and cell.col and cell.col_span == 1 and style.header_squeeze < 0.2 and not is_figure(cell.text):
        width = min(width, max(7 * font.size, font.width(cell.text) / 3))  # authors break headers by hand
    lines = font.wrap(cell.text, width, later_width)
    return SetCell(cell, font, lines, False, (len(lines) + cell.drop) * step)


def lay_out(grid: Grid, style: TableStyle, font: Font, width: float, height: float) -> TableLayout | None:
    """Shrinks the font and drops last rows as needed. None if no table of two rows and two columns fits."""
    head = grid.header_rows
    if grid.n_cols < 2 or grid.n_rows < 2 or grid.n_rows == head:
        return None
    sections, totals = section_rows(grid), {cell.row for cell in grid.cells if cell.total}
    if grid.n_rows - 1 in sections or len(sections) > 0.6 * (grid.n_rows - head):
        return lay_out(grid.part(range(grid.n_rows - 1), range(grid.n_cols)), style, font, width, height)
    if not any(cell.col == 0 and cell.row not in sections for cell in grid.cells):
        style = replace(style, spanning_sections=False)  # or nothing would show the first column
    spanned = grid
    if style.spanning_sections:
        spanned = replace(
            grid, cells=[replace(cell, col_span=grid.n_cols) if cell.row in sections else cell for cell in grid.cells]
        )
    overflowing = sections if style.overflowing_sections else set()
    measured = replace(grid, cells=[cell for cell in spanned.cells if cell.row not in overflowing])
    while (widths := column_widths(measured, style, font, width)) is None:
        font = font.scaled(0.88)
        if font.size < SMALLEST_FONT:
            return None
    pad_x, pad_y = style.pad_x * font.size, style.pad_y * font.size
    xs, heavy = [0.0, *accumulate(width + 2 * pad_x for width in widths)], font.scaled(1, bold=True)
    header_font, widest = font.scaled(style.header_scale, bold=style.bold_header), widths.index(max(widths))
    cells, heights = [], [font.size * style.leading + 2 * pad_y] * grid.n_rows
    for cell in spanned.cells:
        bold = style.bold_sections if cell.row in sections else style.bold_totals and cell.row in totals
        cell_font = header_font if cell.header else heavy if bold or cell.col == style.bold_column else font
        if style.italic_kinds and italic_kind(cell, sections) in style.italic_kinds:
            cell_font = replace(cell_font, italic=True)
        own, to_edge = (xs[end] - xs[cell.col] - 2 * pad_x for end in (cell.cols.stop, -1))
        runs_on = style.overflowing_details and not cell.header and cell.col == widest
        cells.append(
            wrap_cell(
                cell,
                style,
                cell_font,
                to_edge if cell.row in overflowing else own,
                to_edge - 2 * font.size if runs_on else None,
            )
        )
    for set_cell in sorted(cells, key=lambda set_cell: set_cell.cell.row_span):
        rows = set_cell.cell.rows
        lack = set_cell.height + 2 * pad_y - sum(heights[row] for row in rows)
        for row in rows if lack > 0 else ():
            heights[row] += lack / len(rows)
    crossed = {row for cell in grid.cells for row in cell.rows[1:]}
    gap_shares = [
        1 if row in sections or row - 1 in totals else style.gap_under_sections * (row - 1 in sections)
        for row in range(grid.n_rows)
    ]
    has_gaps = style.ruling != "grid" or style.blank_rows
    gaps = [
        style.section_gap * font.size * share * (has_gaps and row > head and row not in crossed)
        for row, share in enumerate(gap_shares)
    ]
    ys = [0.0, *accumulate(map(sum, zip(heights, gaps, strict=True)))]
    if ys[-1] > height:
        return lay_out(
            grid.part(range(sum(y <= height for y in ys[1:])), range(grid.n_cols)), style, font, width, height
        )
    return TableLayout(spanned, style, font, cells, xs, ys, gaps, sections, totals)
