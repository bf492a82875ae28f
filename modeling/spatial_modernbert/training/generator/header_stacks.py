"""Headers that stand one over another across the same columns, and look much like one header of two lines."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations
from random import Random

from .canvas import CENTRE
from .content import Content
from .grid import Grid, GridCell
from .style import BOTTOM, TableStyle

TELLING_PADDING = 0.11  # font sizes above and below a cell's text, from which rows stand visibly wider than lines
QUALIFIERS = [
    ["Restated"],
    ["As Adjusted", "As Reported", "As Revised"],
    ["Actual", "Budget", "Forecast"],
    ["Audited", "Unaudited"],
    ["Pro Forma", "Historical"],
    ["Successor", "Predecessor"],
    ["Estimate", "Provisional", "Final"],
]
ENTITIES = ["Group", "Company", "Parent", "Consolidated", "Bank", "Fund", "Domestic", "International"]


def entity(rng: Random, content: Content) -> str:
    """Whose figures they are: a kind of body, a company's first name, or initials."""
    initials = "".join(rng.choices("ABCDEFGHIKLMNPRSTUW", k=rng.randint(2, 4)))
    company = content.pick(rng, "company").split()[0].rstrip(",")
    return rng.choice([rng.choice(ENTITIES), initials, company, content.header(rng)])


def with_stacks_merged(grid: Grid) -> Grid:
    """Spanning headers over the same columns become one, for a style in which nothing parts them."""
    cells = list(grid.cells)
    for upper, lower in combinations([cell for cell in cells if cell.header and cell.col_span > 1], 2):
        is_stack = upper.cols == lower.cols and upper.rows.stop == lower.row
        if is_stack and "caption" not in (upper.kind, lower.kind) and upper in cells:
            cells.remove(upper)
            cells[cells.index(lower)] = replace(lower, text=f"{upper.text}\n{lower.text}")
    return replace(grid, cells=Grid.of(cells).cells)


def with_row_split(grid: Grid, row: int, stacks: dict[GridCell, tuple[str, str]], *, tall: bool) -> Grid:
    """Each header of `stacks` becomes an upper and a lower one. With `tall`, the others of its row span both."""
    cells = []
    for cell in grid.cells:
        if cell in stacks:
            upper, lower = stacks[cell]
            cells += [replace(cell, text=upper), replace(cell, text=lower, row=row + 1)]
        elif row in cell.rows and (tall or cell.row_span > 1):
            cells.append(replace(cell, row_span=cell.row_span + 1))
        else:
            cells.append(replace(cell, row=cell.row + (cell.row >= row)))
    return replace(grid, cells=Grid.of(cells).cells)


def with_stacks(grid: Grid, style: TableStyle, rng: Random, content: Content) -> Grid:
    """A name over each spanning header, or a qualifier under some of the last ones.

    The same texts are sometimes further lines of one cell, so that only spacing and rules tell which it is.
    """
    headers = [
        cell for cell in grid.cells if cell.header and cell.col and cell.row_span == 1 and cell.kind != "caption"
    ]
    spanners = [cell for cell in headers if cell.col_span > 1 and cell.row == 0]
    if spanners and rng.random() < 0.75:
        shared, same_text = rng.choice(spanners).text, rng.random() < 0.5
        row, stacks = 0, {cell: (entity(rng, content), shared if same_text else cell.text) for cell in spanners}
    else:
        row, words, share = grid.header_rows - 1, rng.choice(QUALIFIERS), rng.choice([0.5, 0.7, 1])
        leaves = [cell for cell in headers if cell.row == row and cell.col_span == 1]
        stacks = {cell: (cell.text, rng.choice(words)) for cell in leaves if rng.random() < share}
    if rng.random() < 0.15:
        cells = [replace(cell, text="\n".join(stacks[cell])) if cell in stacks else cell for cell in grid.cells]
        return replace(grid, cells=cells)
    return with_row_split(grid, row, stacks, tall=style.header_valign != BOTTOM or not grid.financial)


def with_name_on_top(grid: Grid, rng: Random, content: Content) -> Grid:
    """One short header over all the columns of figures, which is easily taken for a title."""
    if grid.n_cols < 3 or not grid.header_rows:
        return grid
    cells = [
        replace(cell, row_span=cell.row_span + 1)
        if cell.row == cell.col == 0 and cell.col_span == 1 and not grid.financial
        else replace(cell, row=cell.row + 1)
        for cell in grid.cells
    ]
    name = GridCell(0, 1, entity(rng, content), col_span=grid.n_cols - 1, header=True)
    return replace(grid, cells=Grid.of([name, *cells]).cells)


def vary_stacks(grid: Grid, style: TableStyle, rng: Random, content: Content) -> Grid:
    """Adds stacked headers to some tables, and leaves only those that a reader could tell apart in this style."""
    is_ruled = style.ruling != "none" and (style.underlined_spans or style.ruling in ("grid", "rows", "accounts"))
    is_spaced, change = style.pad_y >= TELLING_PADDING, rng.random()
    # Stacks with no rule between them are the hard case, so they get the larger share.
    share = 0.1 if style.ruling in ("grid", "rows", "accounts") else 0.7 if grid.financial else 0.3
    if is_spaced and change < share:
        grid = with_stacks(grid, style, rng, content)
    elif change > (0.85 if grid.financial else 0.95) and style.span_align == CENTRE:
        grid = with_name_on_top(grid, rng, content)
    return grid if is_ruled or is_spaced else with_stacks_merged(grid)
