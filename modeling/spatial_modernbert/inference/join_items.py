"""Line items follow a joined table: a page with no header cannot tell a debit from a credit, but the table can."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

from .decode_fields import ROW_SUMS
from .document import KeyValue, Span
from .join_labels import SUMS, Item, read_columns, row_to_item
from .join_parts import Part, Placed, Row
from .join_trees import resolved
from .join_words import MAYBE_CARRIED, TOTAL
from .line_items import is_line_item
from .page_fields import PageResult
from .plain_text import plain
from .values import NUMBER_LABELS
from .writing_systems import unwrapped


class TableItems:
    """The items that the model found on a table's pages, placed in its rows. `tails` are the ends of split cells."""

    def __init__(
        self, parts: Sequence[Part], rows: Sequence[Row], tails: Sequence[Placed], pages: Mapping[int, PageResult]
    ) -> None:
        self.rows, self.results = rows, {part.page: pages[part.page] for part in parts}
        self.row_of = {placed: row for row in rows for placed in row.cells}
        self.homes: dict[int, dict[int, Placed]] = {page: {} for page in self.results}  # by page and word
        for placed in self.row_of:
            homes = self.homes[placed.cell.page]
            for word in placed.cell.words or ():
                homes[word] = placed
        self.tails = defaultdict[Placed | None, list[str]](list)
        for tail in tails:
            self.tails[resolved(tail)].append(tail.cell.text)
        self.found: list[tuple[Item, list[Row]]] = []
        self.spans = defaultdict[Placed, list[Span]](list)
        self.sums = Counter[Row | None]()  # the items that have their sum in each row
        for result in self.results.values():
            for item in result.items:
                self.place(item)
        self.columns = read_columns(rows, self.spans, {part.page for part in parts if part.header})

    def place(self, item: Item) -> None:
        rows: dict[Row, None] = {}
        for span in item.values():
            if home := self.home_of(span):
                rows[self.row_of[home]] = None
                # A figure that runs over two cells is two figures.
                words, own = span.words or [], home.cell.words or []
                is_inside = span.label not in NUMBER_LABELS or words == own or {*words} <= {*own}
                self.spans[home] += [span] * is_inside
        if rows:
            self.found.append((item, [*rows]))
            for row in {self.row_with(item[label]) for label in ROW_SUMS if label in item}:
                self.sums[row] += 1

    def home_of(self, span: Span) -> Placed | None:
        homes = self.homes[span.page]
        for word in span.words or ():
            if word in homes:
                return homes[word]
        return None

    def row_with(self, span: Span) -> Row | None:
        return self.row_of[home] if (home := self.home_of(span)) else None

    def irregular_items(self) -> dict[Row, list[Item]]:
        """Those that cannot be made again from one row, under their first row; their other rows have none.

        Where most items are one row each, every row with one sum is taken for an item, however the model grouped it.
        """
        is_regular = sum(len(rows) == 1 for _, rows in self.found) >= 0.8 * len(self.found)
        items: dict[Row, list[Item]] = {}
        for item, rows in self.found:
            is_remade = is_regular or (len(rows) == 1 and all(map(self.home_of, item.values())))
            if not is_remade or any(self.sums[row] > 1 for row in rows):
                for row in rows:
                    items.setdefault(row, [])
                items[rows[0]].append(self.with_sums_relabelled(item))
        return items

    def with_sums_relabelled(self, item: Item) -> Item:
        result: Item = {}
        for label, span in item.items():
            home = self.home_of(span)
            if (
                home
                and label in SUMS
                and (wanted := self.columns[home.cell.col].label) in SUMS
                and wanted not in result
            ):
                span.label = home.cell.label = wanted
            result.setdefault(span.label or label, span)
        return result

    def add_tails(self, item: Item, row: Row) -> None:
        for placed in row.cells:
            span = item.get(self.columns[placed.cell.col].label or "") if placed in self.tails else None
            # A span that was made from the whole cell has the tail already.
            if span and span.label not in NUMBER_LABELS and span.text != placed.cell.text:
                item[span.label or ""] = replace(span, text=reduce(unwrapped, self.tails[placed], span.text))

    def items(self) -> list[Item]:
        """A row that the model missed is an item if it has what nearly all items have, and is none of the totals."""
        counts = Counter(label for item, _ in self.found for label in item)
        usual = {label for label, count in counts.items() if count >= 0.9 * len(self.found)} - {*SUMS}
        is_telling = bool(usual - {"description"})  # a total has a name and a sum too
        pairs = (pair for result in self.results.values() for pair in result.pairs)
        with_field = {self.row_with(pair) for pair in pairs if pair.label in NUMBER_LABELS and pair.key}
        had_item, irregular = {row for _, rows in self.found for row in rows}, self.irregular_items()
        items, among_totals = list[Item](), False
        for row in (row for row in self.rows if row.role not in ("header", "carried")):
            if row in irregular:
                items += irregular[row]
            else:
                item = row_to_item(row.cells, self.spans, self.columns)
                if row not in had_item:
                    label = plain(row.label)
                    among_totals |= bool(row.role == "total" or TOTAL.match(label) or MAYBE_CARRIED.fullmatch(label))
                    is_usual = usual <= item.keys() and not item.keys().isdisjoint(ROW_SUMS)
                    if not is_usual or row in with_field or (among_totals and not is_telling):
                        continue
                if not is_line_item(item):
                    continue
                items.append(item)
                row.role, among_totals = "item", False
                for placed in row.cells:
                    column = self.columns[placed.cell.col]
                    placed.cell.label = placed.cell.label if column.allows(placed.cell.label) else column.label
            if items and self.tails:
                self.add_tails(items[-1], row)
        return items

    def is_in_item(self, pair: KeyValue) -> bool:
        """An item's figure that the model took for a sum of the document."""
        row = self.row_with(pair) if pair.label in NUMBER_LABELS and not pair.key else None
        return row is not None and row.role == "item"

    def rewrite_pages(self) -> None:
        """An item belongs to the page that it starts on, where it keeps its place among those of other tables."""
        if not self.found:
            return
        gone, by_page = {id(item) for item, _ in self.found}, defaultdict(list)
        for item in self.items():
            by_page[min(span.page for span in item.values())].append(item)
        for page, result in self.results.items():
            at = next((at for at, item in enumerate(result.items) if id(item) in gone), 0)
            result.items[at:] = [*by_page[page], *(item for item in result.items[at:] if id(item) not in gone)]
            for pairs in (result.pairs, result.guesses):
                pairs[:] = [pair for pair in pairs if not self.is_in_item(pair)]
