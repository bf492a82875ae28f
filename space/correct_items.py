"""A column's label is changed, or a line item's part; or an item is removed."""

from __future__ import annotations

from collections import defaultdict

from spatial_modernbert.inference.check_outcomes import Places, anchors
from spatial_modernbert.inference.document import Cell, Span, Table
from spatial_modernbert.inference.line_items import is_line_item

from .correct_cells import as_part, cell_at, column_labels, fill_cell, follow_into_cell
from .correct_pairs import NOT_PRINTED
from .draft import Draft, is_on_page, mark, nearest, set_text
from .printed import NOWHERE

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
        insert_items(draft, added)


def insert_items(draft: Draft, added: list[Item]) -> None:
    """In reading order."""

    def start(item: Item) -> tuple[int, float]:
        starts = [(own.page, draft.printed.upright(own)[1]) for own in item.values() if own.bbox != NOWHERE]
        return min(starts, default=(0, 0))

    draft.document.line_items = sorted(filter(None, [*draft.document.line_items, *added]), key=start)


def follow_new_cell(draft: Draft, table: Table, cell: Cell) -> None:
    """It joins its row's item. A row that was none, for want of this figure, becomes one."""
    places, labels = Places(draft.document), column_labels(table)
    if item := items_by_row(draft, table, places).get(cell.row):
        cell.label = labels[cell.col]
        if cell.label and (old := item.get(cell.label)):
            draft.notes.append(f'Its line item had the {cell.label} "{old.text}", and now has this.')
            draft.unlabel_cells(old)
        if cell.label:
            item[cell.label] = as_part(cell)
    elif table.row_roles[cell.row] in ("item", None) and labels[cell.col]:
        row = (own for own in table.cells if own.row == cell.row and not places.label_of(own))
        cells = {label: own for own in row if (label := labels[own.col])}
        if is_line_item(dict(cells)):
            for label, own in cells.items():
                own.label = label
            table.row_roles[cell.row] = "item"
            draft.notes.append("Its row became a line item.")
            insert_items(draft, [{label: as_part(own) for label, own in cells.items()}])


def fill_part(draft: Draft, item: Item, label: str, text: str) -> bool:
    """Through its cell, if the item's row has an empty one in the column with that label."""
    places = Places(draft.document)
    if not (home := next(filter(None, map(places.cell_of, item.values())), None)):
        return False
    table, row = draft.document.tables[home[0]], home[1].row
    labels = column_labels(table)
    if label not in labels or cell_at(table, row, labels.index(label)):
        return False
    cell = fill_cell(draft, table, row, labels.index(label), text)
    cell.label = label
    item[label] = as_part(cell)
    draft.notes.append("The table's empty cell was filled too.")
    return True


def correct_column(draft: Draft, table: Table, col: int, label: str | None) -> None:
    places = Places(draft.document)
    items = items_by_row(draft, table, places)
    for other, own in enumerate(column_labels(table)):
        if label and other != col and own == label:
            draft.notes.append(f"Column {other + 1} was the {label}, and now has no label.")
            label_column(table, other, None, items, places)
    label_column(table, col, label, items, places)
    for item in items.values():
        parts = sorted(item.items(), key=lambda entry: draft.printed.upright(entry[1])[0])
        item.clear()
        item.update(parts)
    if label:
        add_items(draft, table, items, places)


def correct_part(draft: Draft, item: Item, label: str, text: str) -> None:
    """A value that the item's row prints elsewhere moves there. Any other was misread, and so was its cell."""
    printed, is_new = draft.printed, label not in item
    page = next(iter(item.values())).page
    part = item.get(label) or Span(text="", label=label, page=page, bbox=[*NOWHERE], confidence=1, words=[])
    if not text:
        return draft.drop(part)
    if text == part.text:
        return draft.confirm(part)
    boxes = [printed.upright(own) for own in item.values() if own.page == part.page and own.bbox != NOWHERE]
    top, bottom = min((box[1] for box in boxes), default=0), max((box[3] for box in boxes), default=0)
    found = printed.on_page(part.page, text, label)
    in_row = (own for own in found if top < sum(printed.upright(own)[1::2]) / 2 < bottom)
    place = printed.around(part, text)
    if place is None and not printed.may_be_misread(part, text):
        place = nearest(in_row, part, list(item.values()))
    # Words that another part has, as the price of a single piece, are not where a missing amount is printed.
    is_taken = place is not None and bool(draft.spans_over(place))
    if is_new and (place is None or is_taken) and fill_part(draft, item, label, text):
        place = None
    else:
        follow_into_cell(draft, part, text, place)
        item[label] = part
        if place:
            draft.unlabel_cells(part)
            set_text(part, text, place)
            return draft.label_cells(part)
        set_text(part, text, None)
    if not is_on_page(item[label]):
        draft.notes.append(NOT_PRINTED.format(text, "value"))


def remove_item(draft: Draft, item: Item) -> None:
    """Its row stays in its table, as a note does."""
    places = Places(draft.document)
    for part in list(item.values()):
        if home := places.cell_of(part):
            draft.document.tables[home[0]].row_roles[home[1].row] = None
        draft.drop(part)
