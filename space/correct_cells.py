"""A cell's text is changed, cleared or filled in, and the fields and line items on its words follow."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

import numpy as np

from spatial_modernbert.inference.configuration_spatial_modernbert import COLUMN_LABELS, FIELD_LABELS
from spatial_modernbert.inference.document import Cell, Span, Table
from spatial_modernbert.inference.headers import cols_of, rows_of
from spatial_modernbert.inference.page import InputError, hull

from .cell_parts import followed
from .draft import Draft, is_on_page, set_text
from .printed import Place, overlap

FIELDS_ONLY = {*FIELD_LABELS} - {*COLUMN_LABELS}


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


def retext_cell(draft: Draft, cell: Cell, text: str) -> None:
    for span in draft.spans_over(cell):
        own = followed(span, cell.text, text)
        if not own:
            draft.notes.append(f'The {span.label or "pair"} "{span.text}" is no longer in the cell, and was removed.')
            draft.drop(span)
        elif own != span.text:
            set_text(span, own, draft.printed.around(span, own))
    place = draft.printed.around(cell, text) if text else None
    if place and {*place.words} < {*(cell.words or ())} and len(place.words) < len(text.split()):
        place = None  # only its figure was found, as the 60 of "60 kg" in "60 m"
    take_words(draft, cell, place)
    set_text(cell, text, place)


def follow_into_cell(draft: Draft, span: Span, text: str, place: Place | None) -> None:
    """A value that has no other `place` than its own words was misread, and so was the cell that holds it."""
    cells = draft.cells_under(span)
    if len(cells) != 1 or cells[0].text.count(span.text) != 1 or span.label == "currency":
        return
    if place is None or (
        {*place.words} == {*(span.words or ())} and overlap(place, span) and text not in cells[0].text
    ):
        retext_cell(draft, cells[0], cells[0].text.replace(span.text, text))
        draft.notes.append("The table's cell was changed too.")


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


def new_cell(table: Table, row: int, col: int, text: str) -> Cell:
    """Where its row and column cross, and of their kind."""
    in_row = [cell for cell in table.cells if row in rows_of(cell)] or table.cells[-1:]
    in_col = [cell for cell in table.cells if cols_of(cell) == range(col, col + 1)] or in_row
    page = in_row[0].page
    x0, _, x1, _ = hull(
        np.array([cell.bbox for cell in [own for own in in_col if own.page == page] or in_col])
    ).tolist()
    _, y0, _, y1 = hull(np.array([cell.bbox for cell in in_row if cell.page == page])).tolist()
    kinds = Counter(cell.kind for cell in in_col if cell.row >= table.header_rows)
    kind = "column_header" if row < table.header_rows else max(kinds, key=kinds.__getitem__, default="content")
    label = column_labels(table)[col] if table.row_roles[row] in ("header", "item") else None
    return Cell(
        text=text, label=label, page=page, bbox=[x0, y0, x1, y1], confidence=1, words=[], row=row, col=col, kind=kind
    )


def fill_cell(draft: Draft, table: Table, row: int, col: int, text: str) -> Cell:
    cell = new_cell(table, row, col, text)
    x0, y0, x1, y1 = cell.bbox
    places = draft.printed.on_page(cell.page, text, cell.label)
    boxed = (own for own in places if own.bbox[0] < x1 and x0 < own.bbox[2] and y0 < sum(own.bbox[1::2]) / 2 < y1)
    place = next(boxed, None)
    take_words(draft, cell, place)
    set_text(cell, text, place)
    words = {(own.page, word) for own in table.cells if own.row == row for word in own.words or ()}
    for item in draft.document.line_items if cell.label else ():
        if any((part.page, word) in words for part in item.values() for word in part.words or ()):
            item.setdefault(cell.label or "", as_part(cell))
            break
    index = bisect_left(table.cells, (row, col), key=lambda own: (own.row, own.col))
    with_links_kept(table, [*table.cells[:index], cell, *table.cells[index:]])
    return cell


def correct_cell(draft: Draft, table: Table, row: int, col: int, text: str) -> None:
    cell = next((cell for cell in table.cells if row in rows_of(cell) and col in cols_of(cell)), None)
    if cell is None:
        cell = fill_cell(draft, table, row, col, text) if text else None
    elif text == cell.text:
        return draft.confirm(cell)
    elif text:
        retext_cell(draft, cell, text)
    elif len(table.cells) == 1:
        raise InputError("A table's last cell cannot be cleared")
    else:
        retext_cell(draft, cell, "")
        return with_links_kept(table, [other for other in table.cells if other is not cell])
    if cell and not is_on_page(cell):
        draft.notes.append(
            "The page does not print that there. The downloads have it, but training data will not teach it."
        )
