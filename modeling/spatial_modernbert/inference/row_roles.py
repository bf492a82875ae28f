"""The role of each row, from the kinds of its cells."""

from __future__ import annotations

from collections.abc import Sequence

from .cell_words import names_a_total
from .document import Cell, Table
from .join_words import FIGURE, signed_digits, text_to_sort
from .plain_text import plain
from .targets import count_header_rows


def row_to_role(row: Sequence[Cell]) -> str | None:
    labels = [cell for cell in row if cell.kind == "row_header"]
    if any(cell.kind == "content" for cell in row):
        return "total" if any(names_a_total(cell.text) for cell in labels or row[:1]) else "item"
    return "section" if len(labels) == 1 else "item" if labels else None


def kinds_to_roles(cells: Sequence[Cell], n_rows: int) -> list[str | None]:
    """All null for cells that have no kinds."""
    end = count_header_rows((cell.kind, cell.row, cell.row + cell.row_span) for cell in cells)
    rows: list[list[Cell]] = [[] for _ in range(n_rows)]
    for cell in cells:
        for row in rows[cell.row : cell.row + (cell.row_span if cell.kind == "content" else 1)]:
            row.append(cell)
    return ["header" if number < end else row_to_role(row) for number, row in enumerate(rows)]


def summing_rows(table: Table) -> set[int]:
    """Totals whose last figure is the sum of two or more rows above. "Total" alone may be a product's name."""
    header_rows = table.header_rows
    lasts = {cell.row: cell for cell in table.cells if cell.row >= header_rows and text_to_sort(cell.text) == FIGURE}
    found, running = set[int](), dict[int, list[int]]()  # by column, the sums so far of the rows that are no totals
    seen: dict[int, set[int]] = {}
    for row, cell in lasts.items():
        sums, value = running.setdefault(cell.col, [0]), signed_digits(cell.text)
        if table.row_roles[row] == "total" and value and sums[-1] - value in seen.get(cell.col, ()):
            found.add(row)
        else:
            seen.setdefault(cell.col, set()).update(sums[-2:-1])
            sums.append(sums[-1] + value)
    return found


def close_sections(table: Table) -> None:
    """A row such as "Total current assets" is the child of an open section "Current assets", whatever its indent."""
    last = None
    for index, cell in enumerate(table.cells):
        if cell.kind != "row_header":
            continue
        above = last if table.row_roles[cell.row] == "total" else None
        while above is not None:
            section = table.cells[above]
            named = plain(section.text)
            if table.row_roles[section.row] == "section" and plain(cell.text) in (f"total {named}", f"{named} total"):
                cell.parent = above
                break
            above = section.parent
        last = index
