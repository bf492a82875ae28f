"""What was found on one page, to its tables, pairs and line items."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain

import numpy as np

from .document import KeyValue, Span, Table
from .fields import SUM_FIELDS
from .finding import Findings
from .layout import Layout
from .line_items import add_own_codes, is_line_item, parts_to_item, with_rows_completed
from .page import Array, Page
from .page_tables import found_to_tables
from .row_roles import summing_rows
from .span_text import SpanWriter

LEAST_GUESS = 0.25  # any charge adds up as a tax would, so a faint chance proves nothing
TOTAL_LABELS = ("subtotal", "total_amount", "amount_due", "closing_balance")


def label_tables(
    tables: Sequence[Table],
    classes: Array,
    labels: Sequence[str],
    pairs: Sequence[KeyValue],
    items: Sequence[dict[str, Span]],
) -> None:
    """Gives each cell the label of most of its words, and each row its role. `classes` is [words, 1 + labels]."""
    roles = {word: "total" for pair in pairs if pair.label in TOTAL_LABELS for word in pair.words or ()}
    roles |= {word: "item" for item in items for span in item.values() for word in span.words or ()}
    quantities = {word for item in items if "quantity" in item for word in item["quantity"].words or ()}
    for table in tables:
        found: dict[int, str] = {}
        words = [cell.words or [] for cell in table.cells]
        starts = [0, *accumulate(map(len, words[:-1]))]
        bests = np.add.reduceat(classes[[*chain.from_iterable(words)]], starts).argmax(1)
        for cell, best in zip(table.cells, bests.tolist(), strict=True):
            cell.label = labels[best - 1] if best else None
            if cell.label == "unit" and not quantities.isdisjoint(cell.words or ()):  # as in "60 m"
                cell.label = "quantity"
            if role := next((roles[word] for word in cell.words or () if word in roles), None):
                found.setdefault(cell.row, role)
        # Beside line items, a row that is none is a note or a charge.
        unknown = None if "item" in found.values() else "item"
        table.row_roles = [
            role if role == "header" else found.get(row, unknown if role == "item" else role)
            for row, role in enumerate(table.row_roles)
        ]


def without_totals(items: list[dict[str, Span]], tables: Sequence[Table]) -> list[dict[str, Span]]:
    """As an item, a section's total would be counted twice."""
    summed: set[int] = set()
    for table in tables:
        if items and "total" in table.row_roles:
            rows = summing_rows(table)
            summed.update(word for cell in table.cells if cell.row in rows for word in cell.words or ())
    return [item for item in items if not all(summed.issuperset(span.words or ()) for span in item.values())]


@dataclass
class PageResult:
    tables: list[Table]
    pairs: list[KeyValue]
    guesses: list[KeyValue]  # amounts among the pairs again, under less likely labels
    items: list[dict[str, Span]]
    types: dict[str, float]


def findings_to_result(
    findings: Findings, labels: Sequence[str], page: Page, upright: Page, layout: Layout
) -> PageResult:
    writer = SpanWriter(page, layout.ranks.tolist())
    found = [
        pair if writer.is_plausible(pair) else replace(pair, label=None, chances={})
        for pair in sorted(findings.fields.pairs, key=writer.place)
    ]
    guesses = [
        writer.pair(replace(pair, label=label, confidence=pair.chances[label]))
        for pair in found
        for label in SUM_FIELDS
        if pair.chances.get(label, 0) > LEAST_GUESS and pair.label in {None, "amount_due", *SUM_FIELDS} - {label}
    ]
    rows = with_rows_completed(findings.fields, findings.tables) if findings.fields.items else []
    rows.sort(key=lambda parts: min(map(writer.place, parts)))
    add_own_codes(rows, findings.tables, writer)
    items = list(filter(is_line_item, (parts_to_item(parts, writer) for parts in rows)))
    pairs = list(map(writer.pair, found))
    tables = found_to_tables(findings.tables, findings.in_header, page, upright, layout, findings.tags.get("title"))
    if findings.classes is not None:
        items = without_totals(items, tables)
        label_tables(tables, findings.classes, labels, pairs, items)
    return PageResult(tables, pairs, guesses, items, findings.types)
