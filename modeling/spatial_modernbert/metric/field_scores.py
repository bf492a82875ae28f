"""Scores of fields and line items, and the misses behind them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from .field_matching import Span, decimal_marks, is_match, match_all
from .tag_scores import counts_to_scores, paired

Record = Mapping[str, Any]
Spans = dict[str, Span]


class Verdict(NamedTuple):
    label: str
    expected: Span
    got: Span | None
    right: bool


class Comparison(NamedTuple):
    document: Any
    fields: list[Verdict]
    items: list[list[Verdict]]  # one list for each listed item
    items_said: int
    spare_items: list[Spans]


def to_spans(values: Record | None) -> Spans:
    """A plain value is a span's text, and a null is unknown."""
    return {
        label: value if isinstance(value, Mapping) else {"text": str(value)}
        for label, value in (values or {}).items()
        if value is not None
    }


def judge(got: Spans, expected: Spans, marks: str) -> list[Verdict]:
    return [
        Verdict(label, span, got.get(label), is_match(label, got.get(label), span, marks))
        for label, span in expected.items()
    ]


def pair_items(got: list[Spans], expected: list[Spans], marks: str) -> dict[int, int]:
    """Listed item to predicted item, one to one: as many whole items as can be, and then as many values."""
    worth = np.zeros((len(expected), len(got)))
    for label in {label for item in expected for label in item}:
        worth += match_all(label, [item.get(label) for item in got], [item.get(label) for item in expected], marks)
    worth /= np.reshape(list(map(len, expected)), (-1, 1))
    worth[worth == 1] = len(expected) + 1
    worth *= -1  # in place, as maximising would copy it
    return {row: col for row, col in zip(*linear_sum_assignment(worth), strict=True) if worth[row, col]}


def compare(predictions: Sequence[Record], references: Sequence[Record]) -> Iterator[Comparison]:
    for index, (prediction, reference) in enumerate(paired(predictions, references)):
        got, expected = to_spans(prediction.get("fields")), to_spans(reference.get("fields"))
        # Some sets call the date of any document invoice_date.
        if prediction.get("document_type") == "purchase_order" and "po_date" in got.keys() - expected.keys():
            got.setdefault("invoice_date", got["po_date"])
        listed = list(filter(None, map(to_spans, reference.get("line_items") or [])))
        said = list(map(to_spans, prediction.get("line_items") or [])) if listed else []
        marks = decimal_marks(pair for spans in (expected, *listed) for pair in spans.items())
        partners = pair_items(said, listed, marks)
        taken = set(partners.values())
        yield Comparison(
            reference.get("id") or reference.get("source") or index,
            judge(got, expected, marks),
            [judge(said[partners[row]] if row in partners else {}, item, marks) for row, item in enumerate(listed)],
            len(said),
            [item for col, item in enumerate(said) if col not in taken],
        )


def similarity(verdict: Verdict) -> float:
    if verdict.got is None:
        return 0.0
    ours, theirs = (" ".join(span["text"].split()) for span in (verdict.got, verdict.expected))
    return Levenshtein.normalized_similarity(ours, theirs)


def score_fields(predictions: Sequence[Record], references: Sequence[Record]) -> dict[str, Any]:
    """Score the `fields` and `line_items` of Documents, from 0 to 1. What a reference does not list is unknown.

    Value accuracy is over the fields that were found, and the other field scores are over all that are listed. An item
    is right when all its listed values are. Where no reference lists fields, or items, only their count is returned.
    """
    return comparisons_to_scores(list(compare(predictions, references)))


def comparisons_to_scores(comparisons: Sequence[Comparison]) -> dict[str, Any]:
    fields = [verdict for comparison in comparisons for verdict in comparison.fields]
    items = [all(verdict.right for verdict in item) for comparison in comparisons for item in comparison.items]
    scores: dict[str, Any] = {"fields": len(fields), "line_items": len(items)}
    if fields:
        by_label = defaultdict(list)
        for verdict in fields:
            by_label[verdict.label].append(verdict.right)
        found, right = sum(verdict.got is not None for verdict in fields), sum(verdict.right for verdict in fields)
        scores |= {
            "field_accuracy": found / len(fields),
            "value_accuracy": right / max(found, 1),
            "exact_match": right / len(fields),
            "levenshtein_similarity": fmean(map(similarity, fields)),
            "exact_match_by_label": {label: fmean(by_label[label]) for label in sorted(by_label)},
        }
    if items:
        said = sum(comparison.items_said for comparison in comparisons)
        scores |= counts_to_scores(sum(items), said, len(items), "line_item_")
    return scores


def list_misses(predictions: Sequence[Record], references: Sequence[Record]) -> list[dict[str, Any]]:
    """Each value that `score_fields` counts as wrong: `document`, `label`, `expected` and `got` (texts), and `value`.

    `item` is the index of the listed line item, or None for a field. An item that matches none is one miss, whose label
    is "line_item".
    """
    misses: list[tuple[Any, ...]] = []
    for document, fields, items, _, spare_items in compare(predictions, references):
        for item, verdicts in [(None, fields), *enumerate(items)]:
            misses += [
                (document, item, label, expected["text"], got and got["text"], got and got.get("value"))
                for label, expected, got, right in verdicts
                if not right
            ]
        texts = (" | ".join(span["text"] for span in spans.values()) for spans in spare_items)
        misses += [(document, None, "line_item", None, text, None) for text in texts]
    return [dict(zip(("document", "item", "label", "expected", "got", "value"), miss, strict=True)) for miss in misses]
