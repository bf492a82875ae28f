"""The corrections that a user can make, as the page sends them, and what is worked out again after them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, NonNegativeInt

from spatial_modernbert.inference.checks import run_checks
from spatial_modernbert.inference.fields import OTHER, drop_business_labels
from spatial_modernbert.inference.names import COLUMN_LABELS, DOCUMENT_TYPES, FIELD_LABELS, LABELS
from spatial_modernbert.inference.page import InputError
from spatial_modernbert.inference.values import fill_values

from .correct_cells import correct_cell
from .correct_items import correct_column, correct_part, follow_new_cell, remove_item
from .correct_pairs import correct_pair, remove_pair
from .draft import Draft, is_corrected

LONGEST_TEXT = 5_000
PERIOD = ("period_start", "period_end")  # which gives a statement's dates their year, typed or not
Text = Annotated[str, Field(max_length=LONGEST_TEXT), AfterValidator(lambda text: " ".join(text.split()))]
Entry = TypeVar("Entry")


def at(entries: Sequence[Entry], index: int, name: str) -> Entry:
    if index >= len(entries):
        raise InputError(f"There is no {name} {index + 1}")
    return entries[index]


class Area(BaseModel):
    page: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class PairChange(BaseModel):
    kind: Literal["pair"]
    pair: NonNegativeInt | None = None  # in `key_values`; none adds a field
    label: Text | None
    text: Text = ""
    area: Area | None = None

    def make(self, draft: Draft) -> None:
        pair = None if self.pair is None else at(draft.document.key_values, self.pair, "pair")
        picked = draft.printed.within(self.area.page, self.area.bbox) if self.area else None
        correct_pair(draft, pair, draft.checked_label(self.label, FIELD_LABELS, "field"), self.text, picked)


class PairRemoval(BaseModel):
    kind: Literal["remove pair"]
    pair: NonNegativeInt

    def make(self, draft: Draft) -> None:
        remove_pair(draft, at(draft.document.key_values, self.pair, "pair"))


class CellChange(BaseModel):
    kind: Literal["cell"]
    table: NonNegativeInt
    row: NonNegativeInt
    col: NonNegativeInt
    text: Text

    def make(self, draft: Draft) -> None:
        table = at(draft.document.tables, self.table, "table")
        row, col = at(range(table.n_rows), self.row, "row"), at(range(table.n_cols), self.col, "column")
        if new := correct_cell(draft, table, row, col, self.text):
            follow_new_cell(draft, table, new)


class ColumnChange(BaseModel):
    kind: Literal["column"]
    table: NonNegativeInt
    col: NonNegativeInt
    label: Text | None

    def make(self, draft: Draft) -> None:
        table = at(draft.document.tables, self.table, "table")
        col = at(range(table.n_cols), self.col, "column")
        correct_column(draft, table, col, draft.checked_label(self.label, COLUMN_LABELS, "column"))


class PartChange(BaseModel):
    kind: Literal["part"]
    item: NonNegativeInt
    label: Annotated[Text, Field(min_length=1)]
    text: Text

    def make(self, draft: Draft) -> None:
        item = at(draft.document.line_items, self.item, "line item")
        label = self.label if self.label in item else draft.checked_label(self.label, COLUMN_LABELS, "line item")
        correct_part(draft, item, label or "", self.text)


class ItemRemoval(BaseModel):
    kind: Literal["remove item"]
    item: NonNegativeInt

    def make(self, draft: Draft) -> None:
        remove_item(draft, at(draft.document.line_items, self.item, "line item"))


class TypeChange(BaseModel):
    kind: Literal["type"]
    document_type: str

    def make(self, draft: Draft) -> None:
        if self.document_type not in DOCUMENT_TYPES:
            raise InputError(f"A document's type is one of {', '.join(DOCUMENT_TYPES)}")
        document = draft.document
        document.document_type = self.document_type
        # As in a fine-tune's result, a kind of document with labels of its own may have ours beside them.
        if self.document_type == OTHER and all(span.label in (None, *LABELS) for span in document.spans()):
            drop_business_labels(document)
            document.key_values = [pair for pair in document.key_values if pair.key]
            draft.notes.append("A document of this type has no fields or line items, unless it has labels of your own.")


Correction = Annotated[
    PairChange | PairRemoval | CellChange | ColumnChange | PartChange | ItemRemoval | TypeChange,
    Field(discriminator="kind"),
]


def refill_values(draft: Draft) -> None:
    """What the user typed says nothing of the document's conventions: a typed 1234.00 makes no 2.345 a fraction."""
    document, evidence = draft.document, draft.printed.evidence
    fill_values(document, evidence)
    typed = [
        (span, span.text, span.value, span.value_type)
        for span in filter(is_corrected, document.spans())
        if span.value_type != "text" and span.label not in PERIOD and span.text not in draft.printed.text(span)
    ]
    if typed:
        for span, *_ in typed:
            span.text = ""
        fill_values(document, evidence)
        for span, text, value, value_type in typed:
            span.text, span.value, span.value_type = text, value, value_type
    for pair in document.fields.values():
        if (pair.label, pair.text) in draft.first.open_fields:
            pair.value = None  # choosing the fields can leave one open, such as a tax in brackets


def make_corrections(draft: Draft, corrections: Sequence[Correction]) -> None:
    """Its Document must have words. No correction reads a value, so values are worked out once."""
    document = draft.document
    for correction in corrections:
        correction.make(draft)
        draft.tidy()
    refill_values(draft)
    document.checks = run_checks(document)
