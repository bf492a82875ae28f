"""Annotated fields, pairs and line items to what the field heads should answer."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from .layout import Layout
from .page import Array, InputError
from .targets import IGNORE, OUTSIDE, Annotation, checked_words, segments_to_tags

# "column" is a word of a labelled cell that is in no pair and no line item, such as a header.
ROLES = ("other", "key", "value", "item", "column")
OTHER_ROLE, KEY_ROLE, VALUE_ROLE, ITEM_ROLE, COLUMN_ROLE = range(5)
# Columns of `pair_labels`. KEY is the span of a value's key; in a grid, a row and a column may each give it one.
ROLE, SPAN, ITEM, KEY, SECOND_KEY = range(5)
SPAN_RELATIONS = ("same_span", "same_item")
EXCLUDED, CANDIDATE = -1, 1  # entries of `label_hints`


def label_index(label: str, labels: Sequence[str]) -> int:
    if label not in labels:
        raise InputError(f"the label {label!r} is not one of the model's: {', '.join(labels)}")
    return labels.index(label)


def fields_to_targets(
    layout: Layout,
    labels: Sequence[str],
    tables: Sequence[Annotation],
    key_values: Sequence[Annotation],
    line_items: Sequence[Annotation],
    known_labels: Sequence[str] | None,
) -> dict[str, Array]:
    """The tags `labels`, `pair_labels` and, for a page on which only `known_labels` were annotated, `label_hints`.

    On such a page a word without a label is none of the known labels, and may be anything else. Of the pairs marked
    `candidate`, at least one has its label.
    """
    count = len(layout.order)
    pairs = np.tile([OTHER_ROLE, *[OUTSIDE] * 4], (count, 1))
    segments: dict[int, tuple[Hashable, int]] = {}
    spans: dict[frozenset[int], int] = {}

    def add(words: list[int], role: int, label: str | None = None) -> int:
        span = spans.setdefault(frozenset(words), len(spans))
        pairs[words, ROLE], pairs[words, SPAN] = role, OUTSIDE if role == COLUMN_ROLE else span
        if label:
            segments.update(dict.fromkeys(words, (span, label_index(label, labels))))
        return span

    certain = [pair for pair in key_values if not pair.get("candidate")]
    for pair in certain:
        add(checked_words(pair, count), VALUE_ROLE, pair.get("label"))
    for number, item in enumerate(line_items):
        for label, part in (entry for entry in item.items() if entry[1]):  # Arrow gives a null for each other label
            add(words := checked_words(part, count), ITEM_ROLE, label)
            pairs[words, ITEM] = number
    for pair in certain:
        # A key that touches its value is part of the value's word.
        if key := [word for word in checked_words(pair, count, "key_words") if word not in pair["words"]]:
            pairs[pair["words"], KEY if (pairs[pair["words"], KEY] < 0).any() else SECOND_KEY] = add(key, KEY_ROLE)
    for cell in (cell for table in tables for cell in table["cells"] if cell.get("label")):
        if not pairs[words := checked_words(cell, count), ROLE].any():
            add(words, COLUMN_ROLE, cell["label"])
    tags = segments_to_tags(segments, layout)
    if known_labels is None:
        return {"labels": tags, "pair_labels": pairs}
    hints, unlabelled = np.zeros((count, len(labels)), np.int64), pairs[:, ROLE] == OTHER_ROLE
    hints[np.ix_(unlabelled, [label_index(label, labels) for label in known_labels])] = EXCLUDED
    for pair in key_values:
        if pair.get("candidate"):
            hints[checked_words(pair, count), label_index(pair["label"], labels)] = CANDIDATE
    tags[unlabelled] = pairs[unlabelled] = pairs[:, ITEM] = pairs[pairs[:, KEY] < 0, KEY] = IGNORE
    return {"labels": tags, "pair_labels": pairs, "label_hints": hints}
