"""Line items follow a joined table: a page with no header cannot tell a debit from a credit, but the table can."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .decode_fields import ROW_SUMS
from .document import Cell, KeyValue, Span
from .join_parts import Part, Placed, Row
from .join_trees import resolved
from .join_words import MAYBE_CARRIED, TEXT, TOTAL, plain
from .line_items import add_span, is_line_item
from .page_fields import PageResult
from .span_text import split_off_key
from .values import DATE_LABELS, NUMBER_LABELS

Item = dict[str, Span]
Homes = dict[tuple[int, int], tuple[Placed, Row]]  # by page and word
FILLED_IN = 0.5  # the most confidence of a span that the model did not give


@dataclass
class Column:
    """What the pages that show the header make of it."""

    cells: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    header_label: str | None = None

    @property
    def label(self) -> str | None:
        if not self.cells:
            return self.header_label
        label, count = max(self.labels.items(), key=lambda entry: (entry[1], entry[0] != "unit"), default=(None, 0))
        return label if 2 * count >= self.cells else None

    def allows(self, label: str | None) -> bool:
        """A cell may hold a code beside its description, or a unit beside its quantity; but only one sum."""
        if label in ROW_SUMS or label == "balance":
            return label == self.label
        is_companion = (self.label, label) in (("description", "item_code"), ("quantity", "unit"))
        return label == self.label or is_companion or 5 * self.labels[label or ""] > self.cells


def home_of(span: Span, homes: Homes) -> tuple[Placed, Row] | None:
    return next((homes[span.page, word] for word in span.words or () if (span.page, word) in homes), None)


def read_columns(rows: Sequence[Row], spans: Mapping[Placed, list[Span]], headed: set[int]) -> dict[int, Column]:
    """A column that is empty wherever the header is printed goes by its header's label, or else by the other pages."""
    trusted, others = defaultdict[int, Column](Column), defaultdict[int, Column](Column)
    for row in rows:
        is_item = any(placed in spans for placed in row.cells)
        for placed in row.cells:
            if row.role == "header":
                trusted[placed.cell.col].header_label = placed.cell.label or trusted[placed.cell.col].header_label
            elif is_item and placed.cell.col_span == 1:
                column = (trusted if placed.cell.page in headed else others)[placed.cell.col]
                column.cells += 1
                column.labels.update({span.label or "" for span in spans.get(placed, ())})
    for col, column in sorted(others.items(), key=lambda entry: -entry[1].cells):
        taken = {own.label for own in trusted.values()}
        if not trusted[col].cells and not trusted[col].header_label:
            twin = {"debit": "credit", "credit": "debit"}.get(column.label or "")
            is_free = column.label not in taken
            trusted[col] = column if is_free else Column(header_label=twin if twin not in taken else None)
    return trusted


def cell_to_span(cell: Cell, label: str, confidence: float) -> Span | None:
    if (label in NUMBER_LABELS or label in DATE_LABELS) and not any(map(str.isdigit, cell.text)):
        return None
    text, words = split_off_key(cell.text, label)[1], list(cell.words or ())
    return Span(text=text, label=label, page=cell.page, bbox=list(cell.bbox), confidence=confidence, words=words)


def row_to_item(cells: Sequence[Placed], spans: Mapping[Placed, list[Span]], columns: dict[int, Column]) -> Item:
    """The model's spans where they agree with their columns, and the whole cell where they do not."""
    item: Item = {}
    for placed in cells:
        cell, column, found = placed.cell, columns[placed.cell.col], spans.get(placed, [])
        kept = [span for span in found if column.allows(span.label) or (cell.col_span > 1 and placed.sort == TEXT)]
        own = [span for span in kept if span.label == column.label]
        is_lone = len(kept) == len(own) and len(column.labels) <= 1
        is_short = is_lone and sum(len(span.words or ()) for span in own) < len(cell.words or ())
        if column.label and (not kept or is_short or len(own) > 1) and (cell.col_span == 1 or placed.sort == TEXT):
            confidence = min(
                [cell.confidence, *(span.confidence for span in own)] if own else [cell.confidence, FILLED_IN]
            )
            if whole := cell_to_span(cell, column.label, confidence):
                kept = [span for span in kept if span not in own]
                if column.label not in item:
                    add_span(item, whole, is_alone=False)
        for span in kept:
            item.setdefault(span.label or "", span)
        cell.label = column.label if not kept else cell.label if column.allows(cell.label) else kept[0].label
    return item


def add_tails(
    item: Item, cells: Sequence[Placed], tails: Mapping[Placed, list[Placed]], labels: dict[int, Column]
) -> None:
    for placed in cells:
        span = item.get(labels[placed.cell.col].label or "")
        if span and span.label not in NUMBER_LABELS and placed in tails and span.page == placed.cell.page:
            tail = " ".join(own.cell.text for own in tails[placed])
            if not plain(span.text).endswith(plain(tail)) or len(span.text) + len(tail) < len(placed.cell.text):
                item[span.label or ""] = replace(span, text=f"{span.text} {tail}")


def is_missed_item(row: Row, item: Item, usual: set[str], summed: set[Row]) -> bool:
    """It has what nearly all items have. Where that is only a name and a sum, so has a total."""
    if not is_line_item(item) or not usual <= item.keys() or item.keys().isdisjoint(ROW_SUMS):
        return False
    is_telling = bool(usual - {"description", "balance", *ROW_SUMS})
    label = plain(row.label)
    is_sum = row in summed or row.role == "total" or TOTAL.match(label) or MAYBE_CARRIED.fullmatch(label)
    return not (is_sum and (not is_telling or row in summed))


def follow_join(
    parts: Sequence[Part], rows: Sequence[Row], tails: Sequence[Placed], pages: dict[int, PageResult]
) -> None:
    """Rewrites the items of the table's pages. `tails` are the ends of split cells."""
    row_of = {placed: row for row in rows for placed in row.cells}
    homes: Homes = {(own.cell.page, word): (own, row) for own, row in row_of.items() for word in own.cell.words or ()}
    ends: dict[Placed, list[Placed]] = defaultdict(list)
    for tail in tails:
        ends[resolved(tail) or tail].append(tail)
    results = [pages[part.page] for part in parts]
    found = [item for result in results for item in result.items if any(home_of(own, homes) for own in item.values())]
    if not found:
        return
    spans: dict[Placed, list[Span]] = defaultdict(list)
    item_rows: list[list[Row]] = []
    for item in found:
        places = [(span, home) for span in item.values() if (home := home_of(span, homes))]
        item_rows.append(list(dict.fromkeys(row for _, (_, row) in places)))
        for span, (placed, _) in places:
            # A figure that runs over two cells is two figures.
            is_inside = span.label not in NUMBER_LABELS or {*(span.words or ())} <= {*(placed.cell.words or ())}
            spans[placed] += [span] * is_inside
    columns = read_columns(rows, spans, {part.page for part in parts if part.header})
    # Where an item is a row, a row is an item, however the model grouped its spans.
    is_regular = sum(len(own) == 1 for own in item_rows) >= 0.8 * len(found)
    sum_counts = Counter(
        row for item, own in zip(found, item_rows, strict=True) for row in own if is_sum_in(item, row, homes)
    )
    rebuilt: dict[Row, list[Item]] = defaultdict(list)
    for item, own in zip(found, item_rows, strict=True):
        is_whole = all(home_of(span, homes) for span in item.values())
        if any(sum_counts[row] > 1 for row in own) or not (is_regular or (is_whole and len(own) == 1)):
            rebuilt[own[0]].append(relabelled(item, homes, columns))
            rebuilt.update({row: rebuilt[row] for row in own})
    counts = Counter(label for item in found for label in item)
    usual = {label for label, count in counts.items() if count >= 0.9 * len(found)} - {*ROW_SUMS, "balance"}
    labelled = (pair for result in results for pair in result.pairs if pair.label in NUMBER_LABELS and pair.key)
    summed = {home[1] for pair in labelled if (home := home_of(pair, homes))}
    had_item, items = {row for own in item_rows for row in own}, list[Item]()
    for row in rows:
        if row in rebuilt:
            items += rebuilt[row]
        elif row.role not in ("header", "carried"):
            labels = [placed.cell.label for placed in row.cells]
            item = row_to_item(row.cells, spans, columns)
            if is_line_item(item) if row in had_item else is_missed_item(row, item, usual, summed):
                items.append(item)
                row.role = "item"
            else:
                for placed, label in zip(row.cells, labels, strict=True):
                    placed.cell.label = label
                continue
        else:
            continue
        if items and not ends.keys().isdisjoint(row.cells):
            add_tails(items[-1], row.cells, ends, columns)
    replace_items({part.page: pages[part.page] for part in parts}, found, items)
    for result in results:
        result.pairs[:] = [pair for pair in result.pairs if not is_in_item(pair, homes)]
        result.guesses[:] = [pair for pair in result.guesses if not is_in_item(pair, homes)]


def is_sum_in(item: Item, row: Row, homes: Homes) -> bool:
    return any((home := home_of(item[label], homes)) and home[1] is row for label in ROW_SUMS if label in item)


def is_in_item(pair: KeyValue, homes: Homes) -> bool:
    """An item's figure that the model took for a sum of the document."""
    home = home_of(pair, homes) if pair.label in NUMBER_LABELS and not pair.key else None
    return home is not None and home[1].role == "item"


def relabelled(item: Item, homes: Homes, columns: dict[int, Column]) -> Item:
    """For an item that is not one row: only its sums take their columns' labels."""
    sums, result = (*ROW_SUMS, "balance"), dict[str, Span]()
    for label, span in item.items():
        home = home_of(span, homes)
        if home and label in sums and (wanted := columns[home[0].cell.col].label) in sums and wanted not in result:
            span.label = home[0].cell.label = wanted
        result.setdefault(span.label or label, span)
    return result


def replace_items(results: Mapping[int, PageResult], old: Sequence[Item], new: Sequence[Item]) -> None:
    """An item belongs to the page that it starts on, where it keeps its place among those of other tables."""
    gone, by_page = {id(item) for item in old}, defaultdict(list)
    for item in new:
        by_page[min(span.page for span in item.values())].append(item)
    for page, result in results.items():
        at = next((at for at, item in enumerate(result.items) if id(item) in gone), 0)
        result.items[at:] = [*by_page[page], *(item for item in result.items[at:] if id(item) not in gone)]
