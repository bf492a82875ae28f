"""Documents as flat records, which CSV, workbooks and DataFrames all show: one a cell, a document or a line item."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..inference.document import Document, Span
from ..inference.frame_columns import Value, is_blank, is_percent, is_typed, pandas, values_to_series
from ..inference.unit_notes import sign_to_currency
from .long_form import LONG_COLUMNS, document_to_long
from .notes import check_place, error_notes, failed_checks, failed_rules

Record = dict[str, Any]  # of plain values, and of spans, which each format shows in its own way


def merged_names(records: Iterable[Record], left_out: Container[str] = ()) -> list[str]:
    """The keys of all the records, each after those that it follows in its own."""
    merged: list[str] = []
    for names in dict.fromkeys(map(tuple, records)):
        place = 0
        for name in names:
            if name not in merged and name not in left_out:
                merged.insert(place, name)
            place = merged.index(name) + 1 if name in merged else place
    return merged


@dataclass(frozen=True)
class Layout:
    """The columns of a kind of record. Those of labels stand between the two lists, in the records' own order."""

    title: str
    to_records: Callable[[Document], Iterable[Record]]
    leading: list[str]
    trailing: list[str] = field(default_factory=list)

    def columns(self, records: Iterable[Record]) -> list[str]:
        labels = merged_names(records, {*self.leading, *self.trailing})
        return [*self.leading, *labels, *self.trailing]

    def records(self, documents: Iterable[Document]) -> list[Record]:
        return [record for document in documents for record in self.to_records(document)]


def is_ambiguous(span: Span) -> bool:
    return span.value is None and is_typed(span) and not is_blank(span)


def span_to_value(span: Span) -> Value:
    """Its text where it has no sure value, and where a percentage would pass for an amount."""
    if is_typed(span) and is_blank(span):
        return None
    return span.text if span.value is None or (is_percent(span) and span.label == "discount") else span.value


def with_spans(record: Record, spans: dict[str, Any]) -> Record:
    """A fine-tune's label may be the name of a column of ours."""
    record["ambiguous"] = ", ".join(label for label, span in spans.items() if is_ambiguous(span)) or None
    return record | {f"{label} (label)" if label in record else label: span for label, span in spans.items()}


def document_to_summary(document: Document) -> Iterator[Record]:
    record = {
        "source": document.source,
        "document_type": document.document_type,
        "pages": len(document.pages),
        "tables": len(document.tables),
        "line_items": len(document.line_items),
        "failed_checks": "; ".join(dict.fromkeys(check["rule"] for check in failed_checks(document))) or None,
        "error": "; ".join(error_notes(document)) or None,
    }
    yield with_spans(record, document.fields)


def document_to_items(document: Document) -> Iterator[Record]:
    failed, fields = failed_rules(document, "items"), document.fields
    number = fields.get("po_number" if document.document_type == "purchase_order" else "invoice_number")
    for index, item in enumerate(document.line_items):
        record = {
            "source": document.source,
            "document_type": document.document_type,
            "document_number": number and number.text,
            "currency": sign_to_currency(fields["currency"].text) if "currency" in fields else None,
            "item": index + 1,
            "page": min((span.page for span in item.values()), default=None),
            "failed_checks": failed.get(index),
        }
        yield with_spans(record, item)


def document_to_pairs(document: Document) -> Iterator[Record]:
    """The fields first, and then every other pair."""
    failed, chosen = failed_rules(document, "fields"), set(map(id, document.fields.values()))
    others = [(None, pair) for pair in document.key_values if id(pair) not in chosen]
    for label, pair in [*document.fields.items(), *others]:
        yield {
            "source": document.source,
            "field": label,
            "key": pair.key,
            "value": pair,
            "text": pair.text,
            "page": pair.page,
            "confidence": pair.confidence,
            "failed_checks": failed.get(label),
        }


def document_to_checks(document: Document) -> Iterator[Record]:
    for check in document.checks:
        yield {
            "source": document.source,
            "rule": check["rule"],
            "result": "passed" if check["passed"] else "FAILED",
            "message": check.get("message"),
            "where": None if check["passed"] else check_place(document, check),
        }


LONG = Layout("Cells", document_to_long, LONG_COLUMNS)
DOCUMENTS = Layout(
    "Documents",
    document_to_summary,
    ["source", "document_type"],
    "pages tables line_items ambiguous failed_checks error".split(),
)
ITEMS = Layout(
    "Line items",
    document_to_items,
    "source document_type document_number currency item page".split(),
    ["ambiguous", "failed_checks"],
)
FIELDS = Layout("Fields", document_to_pairs, "source field key value text page confidence failed_checks".split())
CHECKS = Layout("Checks", document_to_checks, "source rule result message where".split())


def documents_to_frame(documents: Iterable[Document], layout: Layout, exact: bool) -> Any:
    records = layout.records(documents)

    def column(name: str) -> Any:
        values = (record.get(name) for record in records)
        return values_to_series([span_to_value(each) if isinstance(each, Span) else each for each in values], exact)

    frame = pandas().DataFrame({name: column(name) for name in layout.columns(records)})
    if layout is LONG:  # the same dtypes whatever the tables hold
        frame["date"] = frame["date"].astype("datetime64[s]")
        if not exact and (frame["value"].dtype != object or frame["value"].isna().all()):
            frame["value"] = frame["value"].astype(float)
    return frame
