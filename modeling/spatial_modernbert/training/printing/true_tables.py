"""Which of a document's `table` elements are tables, and their cells by our conventions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..annotated import UNIT_NOTE
from ..generator.content import PERIOD_NOTE
from ..generator.grid import is_figure
from .cell_joins import (
    DoubtError,
    by_row,
    closed_up,
    with_headers_joined,
    with_indents_joined,
    with_labels_joined,
    with_signs_joined,
)
from .cell_texts import LIST_MARK, NOTE_MARKS, SIGNATURE, TICK_BOX, is_amount
from .doubts import check_grid, check_wraps
from .header_rows import first_body_row
from .survey import Cell, SourceTable, Survey

TOUCHING = 12  # pixels between two tables that may read as one


class Truth(NamedTuple):
    """By the number of the `table` element. The text of any other is plain text."""

    tables: dict[int, list[Cell]]
    doubts: dict[int, str]


def is_list_item(row: Sequence[Cell]) -> bool:
    return all(LIST_MARK.fullmatch(cell.text) for cell in row[:-1]) and not (row[1:] and is_amount(row[-1].text))


def is_layout(cells: Sequence[Cell]) -> bool:
    """Lists, notes, signatures, and single rows and columns."""
    rows = by_row(cells)
    if len(rows) == 1 and sum(is_amount(cell.text) for cell in cells[1:]) > 1:
        raise DoubtError("of a single row of figures")
    if len(rows) < 2 or all(map(is_list_item, rows)):
        return True
    if any(SIGNATURE.search(cell.text) for cell in cells):
        if max(map(len, rows)) > 2 and len(rows) > 3:
            raise DoubtError("of signatures in columns")
        return True
    return False


def without_title_and_notes(cells: Sequence[Cell]) -> list[Cell]:
    """Lines across the table, above its header or below its last row, are text around it."""
    lanes = dict(zip((cell.numbers for cell in cells), closed_up(cells), strict=True))
    rows = by_row(cells)

    def runs_across(row: Sequence[Cell]) -> bool:
        cols = lanes[row[0].numbers].cols
        return len(row) == 1 and cols.start == 0 and len(cols) > 1

    def is_note(row: Sequence[Cell]) -> bool:
        is_marked = len(row) == 2 and NOTE_MARKS.fullmatch(row[0].text) and not is_figure(row[1].text)
        return bool(runs_across(row) or is_marked or (len(row) == 1 and NOTE_MARKS.match(row[0].text)))

    while rows and is_note(rows[-1]):
        rows.pop()
    top = next((number for number, row in enumerate(rows) if not runs_across(row)), 0)
    has_title = any(not (UNIT_NOTE.match(row[0].text) or PERIOD_NOTE.match(row[0].text)) for row in rows[:top])
    if has_title and not any(is_amount(cell.text) for cell in rows[top][1:]):
        rows = rows[top:]
    return [cell for row in rows for cell in row]


def with_stated_kinds(head: Sequence[Cell], body: Sequence[Cell]) -> list[Cell]:
    """Only a table that tags its header says anything of kinds. A `td` that starts its row may be either kind."""
    if not is_tagged(head):
        return [*head, *body]
    kinds = ["column_header"] * len(head)
    kinds += ["row_header" if cell.heading else "content" if cell.cols.start else "" for cell in body]
    cells = zip((*head, *body), kinds, strict=True)
    return [replace(cell, labels={"kind": kind} | cell.labels) if kind else cell for cell, kind in cells]


def is_tagged(cells: Sequence[Cell]) -> bool:
    """Who writes `th` or `thead` means a table, and its rows as rows."""
    return any(cell.in_head or cell.heading for cell in cells)


def is_grid(cells: Sequence[Cell]) -> bool:
    return len(by_row(cells)) > 1 and any(cell.cols.start for cell in closed_up(cells))


def table_to_cells(table: SourceTable) -> list[Cell]:
    """Closed up, and empty for a table that only lays out text. Raises DoubtError."""
    if table.stated in ("exact", "layout"):
        return closed_up(table.cells) if table.stated == "exact" else []
    cells, tagged = with_signs_joined(table.cells), is_tagged(table.cells)
    if not is_grid(cells) if tagged else is_layout(cells):
        return []
    if not tagged and any(TICK_BOX.search(cell.text) for cell in cells):
        raise DoubtError("that may be forms")
    if not tagged and table.stacks_figures:
        raise DoubtError("with several figures in a cell")
    if not is_grid(cells := with_indents_joined(without_title_and_notes(cells))):
        raise DoubtError("that are mostly lines of text")
    top = first_body_row(cells, table)
    pairs = [pair for pair in zip(cells, closed_up(cells), strict=True) if pair[0].rows.start < top]
    head = with_headers_joined([cell for cell, _ in pairs], [lane for _, lane in pairs], table)
    body = [cell for cell in cells if cell.rows.start >= top]
    if not tagged:
        check_wraps(body := with_labels_joined(body, table), table)
    cells = closed_up([*head, *body])
    head, body = cells[: len(head)], cells[len(head) :]
    if tagged:
        return with_stated_kinds(head, body)
    check_grid(head, body)
    return cells


def may_be_a_part(table: SourceTable) -> bool:
    """Of one table that is written as several elements."""
    return not table.stated and not all(map(is_list_item, by_row(table.cells)))


def touching_tables(survey: Survey) -> Iterator[int]:
    for upper, lower in pairwise(block for block in survey.blocks if block.has_text):
        if len(upper.tables) == len(lower.tables) == 1 and lower.top - upper.bottom < TOUCHING:
            first, second = (survey.tables[block.tables[0]] for block in (upper, lower))
            if may_be_a_part(first) and may_be_a_part(second) and not is_tagged(second.cells):
                yield from upper.tables + lower.tables


def survey_to_truth(survey: Survey) -> Truth:
    tables, doubts = {}, {}
    for number, table in enumerate(survey.tables):
        try:
            tables[number] = table_to_cells(table)
        except DoubtError as doubt:
            doubts[number] = str(doubt)
    for number, table in reversed([*enumerate(survey.tables)]):  # from the inside out
        if (number in doubts or tables[number]) and tables.get(table.outer):
            doubts[table.outer] = "that hold other tables"
    doubts |= dict.fromkeys(touching_tables(survey), "that touch another")
    for number, table in enumerate(survey.tables):
        if table.outer in doubts:
            doubts.setdefault(number, doubts[table.outer])
    return Truth({number: cells for number, cells in tables.items() if cells and number not in doubts}, doubts)
