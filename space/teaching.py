"""A corrected Document as an annotation. A span teaches by its words, so one whose words are in doubt is left out."""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spatial_modernbert.inference.document import Document, KeyValue, Span
from spatial_modernbert.inference.fields import identity

from .correct_cells import with_links_kept
from .draft import is_corrected, is_on_page


def untaught_spans(document: Document) -> list[Span]:
    """Values that their words do not print, and those that a correction has put on the words of another."""
    spans = [*document.key_values, *(part for item in document.line_items for part in item.values())]
    untaught = {id(span): span for span in spans if not is_on_page(span)}
    by_word: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for span in spans:
        for word in span.words or () if id(span) not in untaught and span.label != "currency" else ():
            by_word[span.page, word].append(span)
    for sharers in by_word.values():
        # Two parts of one word, as in "2x4.50", each have a text of their own.
        if len(sharers) > 1 and any(map(is_corrected, sharers)) and not are_parts_of_a_word(sharers, document):
            untaught |= {id(span): span for span in sharers}
    return list(untaught.values())


def are_parts_of_a_word(spans: Sequence[Span], document: Document) -> bool:
    page = next(page for page in document.pages if page.page == spans[0].page)
    words = {word for span in spans for word in span.words or ()}
    return sum(len(span.text.replace(" ", "")) for span in spans) <= sum(
        len((page.words or [])[word]) for word in words
    )


def stray_signs(document: Document, left_out: Sequence[Span]) -> list[Span]:
    """A currency that was taken from an amount has that amount's words, which must not be taught as a currency."""
    gone = set(map(id, left_out))
    hosts = [
        (pair.page, pair.words)
        for pair in document.key_values
        if pair.label not in (None, "currency") and id(pair) not in gone
    ]
    words = {page.page: page.words or [] for page in document.pages}
    return [
        pair
        for pair in document.key_values
        if pair.label == "currency"
        and (pair.page, pair.words) not in hosts
        and any(letter.isdigit() for word in pair.words or () for letter in words[pair.page][word])
    ]


def passed_over(document: Document) -> list[KeyValue]:
    """Pairs that the model gave a field's label, though the field that the user saw and accepted is another value."""
    values = {label: identity(pair) for label, pair in document.fields.items()}
    return [
        pair
        for pair in document.key_values
        if pair.label not in (None, "currency") and not is_corrected(pair) and identity(pair) != values.get(pair.label)
    ]


def settle_rivals(document: Document, rivals: Sequence[KeyValue]) -> list[Span]:
    """One with a key is taught as a plain pair. Returns the others, which may be the field in other words."""
    plain = [pair for pair in rivals if pair.key and pair.value is not None]
    words = {(pair.page, word, pair.label) for pair in plain for word in pair.words or ()}
    for cell in (cell for table in document.tables for cell in table.cells) if words else ():
        if any((cell.page, word, cell.label) in words for word in cell.words or ()):
            cell.label = None
    for pair in plain:
        pair.label = None
    return [pair for pair in rivals if pair.label]


def document_to_annotation(
    original: Document, labels: Sequence[str], *, holds_several: bool
) -> tuple[dict[str, Any], list[str]]:
    """With what was left out of it, in words for the user. `labels` are the model's.

    A file that `holds_several` invoices or accounts rightly has several values for a label.
    """
    document: Document = pickle.loads(pickle.dumps(original))
    left_out = untaught_spans(document)
    untaught = left_out + settle_rivals(document, [] if holds_several else passed_over(document))
    gone = set(map(id, [*untaught, *stray_signs(document, untaught)]))
    doubted = {(span.page, word) for span in untaught for word in span.words or ()}
    document.key_values = [pair for pair in document.key_values if id(pair) not in gone]
    document.fields = {label: pair for label, pair in document.fields.items() if id(pair) not in gone}
    items = ({label: part for label, part in item.items() if id(part) not in gone} for item in document.line_items)
    document.line_items, document.checks = list(filter(None, items)), []
    for table in document.tables:
        with_links_kept(table, [cell for cell in table.cells if cell.words])
        for cell in table.cells:
            if any((cell.page, word) in doubted for word in cell.words or ()):
                cell.label = None
    document.tables = [table for table in document.tables if table.cells]
    new_labels = sorted({span.label for span in document.spans() if span.label} - {*labels})
    annotation = document.to_dict() | {"new_labels": new_labels}
    if unknown := {span.label for span in untaught if span.label}:
        # Its words may yet be on the page, so they are not taught as "no such field" either.
        annotation["known_labels"] = [label for label in (*labels, *new_labels) if label not in unknown]
    notes = [
        f'{document.name}: the {span.label or "pair"} "{span.text}" is not taught, as '
        + ("its words have two meanings." if is_on_page(span) else "it was not found on the pages.")
        for span in left_out
    ]
    return annotation, notes
