"""A column's label is changed, or a line item's part; or an item is removed."""

from __future__ import annotations

from collections import defaultdict

from spatial_modernbert.inference.check_outcomes import Places, anchors
from spatial_modernbert.inference.document import Span, Table
from spatial_modernbert.inference.line_items import is_line_item

from .correct_cells import as_part, column_labels, follow_into_cell
from .correct_pairs import NOT_PRINTED
from .draft import Draft, mark, nearest, set_text

Item = dict[str, Span]


def items_by_row(draft: Draft, table: Table, places: Places) -> dict[int, Item]:
    items: dict[int, Item] = {}
    for cell in table.cells:
        if (index := next((places.items[own] for own in anchors(cell) if own in places.items), None)) is not None:
            items.setdefault(cell.row, draft.document.line_items[index])
    return items


def label_column(table: Table, col: int, label: str | None, items: dict[int, Item], places: Places) -> None:
    """Its header and its items' cells. A part that is not the most of its cell, as the unit in "60 m", stays."""
    old = column_labels(table)[col]
    merged = [cell for region in table.regions for cell in region.merged or ()]
    for cell in (*table.cells, *merged):
        is_listed = table.row_roles[cell.row] in ("header", "item") or cell.row in items
        is_field = places.label_of(cell) is not None
        if (cell.col, cell.col_span) != (col, 1) or cell.kind == "caption" or is_field:
            continue
        if not is_listed and (cell.label is None or cell.label != old):
            continue
        item, own = items.get(cell.row, {}), set(anchors(cell))
        inside = {name: part for name, part in item.items() if not own.isdisjoint(anchors(part))}
        main = next((name for name in (old, cell.label) if name in inside), next(iter(inside), None))
        cell.label = label
        if label in inside:
            continue
        for name in inside if label is None else filter(None, [main]):
            del item[name]
        if label and cell.row in items and (inside or cell not in merged):
            item[label] = inside[main] if main else as_part(cell)
            item[label].label = label
            mark(item[label])


def add_items(draft: Draft, table: Table, items: dict[int, Item], places: Places) -> None:
    """The rows that now have what an item needs."""
    rows: dict[int, Item] = defaultdict(dict)
    for cell in table.cells:
        if cell.label and cell.row not in items and table.row_roles[cell.row] == "item" and not places.label_of(cell):
            rows[cell.row].setdefault(cell.label, as_part(cell))
    if added := list(filter(is_line_item, rows.values())):
        draft.notes.append(f"{len(added)} of the table's rows became line items.")
        everything = filter(None, [*draft.document.line_items, *added])
        draft.document.line_items = sorted(
            everything, key=lambda item: min((own.page, own.bbox[1]) for own in item.values())
        )


def correct_column(draft: Draft, table: Table, col: int, label: str | None) -> None:
    places = Places(draft.document)
    items = items_by_row(draft, table, places)
    for other, own in enumerate(column_labels(table)):
        if label and other != col and own == label:
            draft.notes.append(f"Column {other + 1} was the {label}, and now has no label.")
            label_column(table, other, None, items, places)
    label_column(table, col, label, items, places)
    for item in items.values():
        parts = sorted(item.items(), key=lambda entry: entry[1].bbox[0])
        item.clear()
        item.update(parts)
    if label:
        add_items(draft, table, items, places)


def correct_part(draft: Draft, item: Item, label: str, text: str) -> None:
    """A value that the item's row prints elsewhere moves there. Any other was misread, and so was its cell."""
    first = next(iter(item.values()))
    part = item.setdefault(label, Span(text="", label=label, page=first.page, bbox=first.bbox, confidence=1, words=[]))
    if not text:
        return draft.drop(part)
    if text == part.text:
        return draft.confirm(part)
    boxes = [own.bbox for own in item.values() if own.page == part.page]
    top, bottom = min(box[1] for box in boxes), max(box[3] for box in boxes)
    in_row = (own for own in draft.printed.on_page(part.page, text, label) if top < sum(own.bbox[1::2]) / 2 < bottom)
    place = draft.printed.around(part, text)
    if place is None and not draft.printed.may_be_misread(part, text):
        place = nearest(in_row, part, list(item.values()))
    follow_into_cell(draft, part, text, place)
    item[label] = part
    if place:
        draft.unlabel_cells(part)
        set_text(part, text, place)
        return draft.label_cells(part)
    set_text(part, text, None)
    draft.notes.append(NOT_PRINTED.format(text, "value"))


def remove_item(draft: Draft, item: Item) -> None:
    """Its row stays in its table, as a note does."""
    places = Places(draft.document)
    for part in list(item.values()):
        if home := places.cell_of(part):
            draft.document.tables[home[0]].row_roles[home[1].row] = None
        draft.drop(part)
