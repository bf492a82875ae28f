"""A cell's text is changed, cleared or filled in, and the fields and line items on its words follow."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

import numpy as np

from spatial_modernbert.inference.document import Cell, Span, Table
from spatial_modernbert.inference.headers import cols_of, rows_of
from spatial_modernbert.inference.names import FIELDS_ONLY
from spatial_modernbert.inference.page import InputError, hull

from .cell_parts import followed, signs_differ, with_part
from .draft import Draft, is_on_page, set_text
from .printed import Place, Printed, overlap


def as_part(cell: Cell) -> Span:
    return Span(**{name: vars(cell)[name] for name in Span.__dataclass_fields__})


def column_labels(table: Table) -> list[str | None]:
    """For each column, that of most of its items' cells, else its header's. A block of totals has none."""
    counts: list[Counter[str | None]] = [Counter() for _ in range(table.n_cols)]
    for cell in table.cells:
        role = table.row_roles[cell.row]
        if cell.col_span == 1 and (role in ("header", "item") or (role == "total" and not table.header_rows)):
            label = None if cell.label in FIELDS_ONLY else cell.label
            counts[cell.col][label] += 1 if role == "header" else table.n_rows
    return [max(count, key=count.__getitem__, default=None) for count in counts]


def take_words(draft: Draft, cell: Cell, place: Place | None) -> None:
    """No word is in two cells."""
    for other in draft.cells_under(place) if place else ():
        if place and other is not cell:
            other.words = [word for word in other.words or () if word not in place.words]


def find_in_box(draft: Draft, cell: Cell, text: str) -> Place | None:
    """For a cell that has no words."""
    x0, y0, x1, y1 = draft.printed.upright(cell)
    for place in draft.printed.on_page(cell.page, text, cell.label):
        left, top, right, bottom = draft.printed.upright(place)
        if left < x1 and x0 < right and y0 < (top + bottom) / 2 < y1:
            return place
    return None


def retext_cell(draft: Draft, cell: Cell, text: str, leader: Span | None = None) -> None:
    """All that is in the cell follows, but the `leader`, which the cell itself follows."""
    place = None
    if text:
        place = draft.printed.around(cell, text) if cell.words else find_in_box(draft, cell, text)
    if place and {*place.words} < {*(cell.words or ())} and len(place.words) < len(text.split()):
        place = None  # only its figure was found, as the 60 of "60 kg" in "60 m"
    for span in (span for span in draft.spans_over(cell) if span is not leader):
        own = followed(span, cell.text, text)
        if not own:
            draft.notes.append(f'The {span.label or "pair"} "{span.text}" is no longer in the cell, and was removed.')
            draft.drop(span)
        elif own != span.text:
            set_text(span, own, draft.printed.around(span, own) if span.words else place)
    take_words(draft, cell, place)
    set_text(cell, text, place)


def follow_into_cell(draft: Draft, span: Span, text: str, place: Place | None) -> None:
    """A value that has no other `place` than its own words was misread, and so was the cell that holds it."""
    cells = draft.cells_under(span)
    if not cells or span.label == "currency":
        return
    cell = cells[0]
    if place and overlap(place, span):
        # Words are found whatever their sign, and "9.00" is in "-9.00".
        is_respelt = {*place.words} == {*(span.words or ())} and text not in cell.text
        if not (is_respelt or signs_differ(cell.text, text)):
            return
    is_moved = place is not None and not overlap(place, span)
    if is_moved or len(cells) > 1 or not (new := with_part(cell.text, span.text, text)):
        draft.notes.append(f'The table still has "{cell.text}". If that is misread, correct it there too.')
    else:
        draft.notes.append(f'The table\'s cell "{cell.text}" is now "{new}" too.')
        retext_cell(draft, cell, new, span)


def with_links_kept(table: Table, cells: list[Cell]) -> None:
    """`parent` and `caption` are indices. The children of a cell that has gone get its parent."""
    indices = {id(cell): index for index, cell in enumerate(cells)}

    def moved(old: int | None) -> int | None:
        return None if old is None else indices.get(id(table.cells[old]))

    def parent(cell: Cell) -> int | None:
        is_gone = cell.parent is not None and moved(cell.parent) is None
        return moved(table.cells[cell.parent or 0].parent if is_gone else cell.parent)

    for cell, links in [(cell, (parent(cell), moved(cell.caption))) for cell in cells]:
        cell.parent, cell.caption = links
    table.cells = cells


def new_cell(printed: Printed, table: Table, row: int, col: int, text: str) -> Cell:
    """Where its row and column cross, and of their kind."""
    in_row = [cell for cell in table.cells if row in rows_of(cell)] or table.cells[-1:]
    in_col = [cell for cell in table.cells if cols_of(cell) == range(col, col + 1)] or in_row
    page = in_row[0].page
    x0, _, x1, _ = hull(
        np.array([printed.upright(cell) for cell in [own for own in in_col if own.page == page] or in_col])
    ).tolist()
    _, y0, _, y1 = hull(np.array([printed.upright(cell) for cell in in_row if cell.page == page])).tolist()
    kinds = Counter(cell.kind for cell in in_col if cell.row >= table.header_rows)
    kind = "column_header" if row < table.header_rows else max(kinds, key=kinds.__getitem__, default="content")
    label = column_labels(table)[col] if table.row_roles[row] in ("header", "item") else None
    bbox = printed.as_it_lies(page, [x0, y0, x1, y1])
    return Cell(text=text, label=label, page=page, bbox=bbox, confidence=1, words=[], row=row, col=col, kind=kind)


def fill_cell(draft: Draft, table: Table, row: int, col: int, text: str) -> Cell:
    cell = new_cell(draft.printed, table, row, col, text)
    place = find_in_box(draft, cell, text)
    take_words(draft, cell, place)
    set_text(cell, text, place)
    index = bisect_left(table.cells, (row, col), key=lambda own: (own.row, own.col))
    with_links_kept(table, [*table.cells[:index], cell, *table.cells[index:]])
    return cell


def cell_at(table: Table, row: int, col: int) -> Cell | None:
    return next((cell for cell in table.cells if row in rows_of(cell) and col in cols_of(cell)), None)


def correct_cell(draft: Draft, table: Table, row: int, col: int, text: str) -> Cell | None:
    """Returns the cell if it is a new one."""
    cell = old = cell_at(table, row, col)
    if cell is None:
        cell = fill_cell(draft, table, row, col, text) if text else None
    elif text == cell.text:
        draft.confirm(cell)
    elif text:
        retext_cell(draft, cell, text)
    elif len(table.cells) == 1:
        raise InputError("A table's last cell cannot be cleared")
    else:
        retext_cell(draft, cell, "")
        with_links_kept(table, [other for other in table.cells if other is not cell])
    if cell and text and not is_on_page(cell):
        draft.notes.append(
            "The page does not print that there. The downloads have it, but training data will not teach it."
        )
    return None if old else cell
