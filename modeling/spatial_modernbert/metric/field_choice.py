"""The fields and line items of two records that may hold `fields`, `key_values` or both, and their scores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from .field_matching import DECIMAL_MARKS, comparable, is_match
from .field_scores import compare, comparisons_to_scores
from .record_format import Record
from .record_pairs import Pair
from .table_scores import as_printed
from .tag_scores import judged_scores


def without_blanks(spans: Record) -> Record:
    return {label: span for label, span in spans.items() if span["text"].strip()}


def by_label(pairs: Iterable[Record]) -> dict[str, list[Record]]:
    """The surest first."""
    groups = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: -pair.get("confidence", 1)):
        if pair.get("label") and pair.get("text", "").strip():
            groups[pair["label"]].append(pair)
    return dict(groups)


def is_same_pair(field: Record, pair: Record) -> bool:
    if field.get("words") and pair.get("words"):
        return (field["at"], {*field["words"]}) == (pair["at"], {*pair["words"]})
    if "bbox" in field and "bbox" in pair:
        return (field.get("page"), field["bbox"]) == (pair.get("page"), pair["bbox"])
    return comparable(field["text"]) == comparable(pair["text"])


def was_changed(span: Record) -> bool:
    """Its text is not what its words print or, where those are not known, what its value says."""
    return as_printed(span["text"]) not in as_printed("".join(span.get("printed") or [str(span.get("value"))]))


def corrected_one(label: str, field: Record, pair: Record, *, is_reference: bool) -> Record:
    """Of two copies of a span, a correction may have reached either."""
    if as_printed(field["text"]) == as_printed(pair["text"]):
        return pair
    changed = [span for span in (field, pair) if was_changed(span)]
    if len(changed) != 1 and is_reference:
        raise ValueError(
            f'a reference has "{field["text"]}" in fields.{label} but "{pair["text"]}" in key_values. Correct both'
        )
    return changed[0] if len(changed) == 1 else field


def record_to_fields(
    record: Record, pairs: list[Record] | None, *, is_reference: bool = False
) -> tuple[Record, dict[str, list[Record]]]:
    """The entries of `fields` that `pairs` bear out or that someone has written, and the pairs of each other label."""
    fields, groups = without_blanks(record.get("fields", {})), by_label(pairs or ())
    if pairs is None:
        return fields, {}
    chosen = {}
    for label, field in fields.items():
        if pair := next((pair for pair in groups.get(label, ()) if is_same_pair(field, pair)), None):
            is_placed = field.get("words") or "bbox" in field
            chosen[label] = corrected_one(label, field, pair, is_reference=is_reference) if is_placed else pair
        elif "bbox" not in field or field.get("moved"):  # not as the model wrote it
            chosen[label] = field
    return chosen, {label: group for label, group in groups.items() if label not in chosen}


def choose_fields(ours: Record, theirs: Record) -> tuple[Record, Record]:
    """Label to span, for each side."""
    expected, options = record_to_fields(theirs, theirs.get("key_values"), is_reference=True)
    got, spare = record_to_fields(ours, ours.get("key_values", None if "fields" in ours else ours.get("entities")))
    for label, group in spare.items():
        # A user reads `fields`, so a pair that a prediction left out of them counts only if the reference did so too.
        if "fields" not in ours or label in ours["fields"] or ("fields" in theirs and label in options):
            got[label] = group[0]
    for label, group in options.items():
        expected[label] = next((own for own in group if is_match(label, got.get(label), own, DECIMAL_MARKS)), group[0])
    return got, expected


def judge_fields(pairs: Sequence[Pair]) -> dict[str, Any]:
    predictions, references = [], []
    for pair in pairs:
        got, expected = choose_fields(pair.ours, pair.theirs)
        said, listed = (list(filter(None, map(without_blanks, side.get("line_items", ())))) for side in pair[:2])
        predictions.append({"fields": got, "line_items": said, "document_type": pair.ours.get("document_type")})
        references.append({"fields": expected, "line_items": listed})
    comparisons = list(compare(predictions, references))
    scores = {name: own for name, own in comparisons_to_scores(comparisons).items() if "line_item_" not in name}
    fields, items = [0, 0, 0], [0, 0, 0]  # right, said, wanted
    for (_, theirs, *_), got, comparison in zip(pairs, predictions, comparisons, strict=True):
        if "key_values" in theirs:  # they are all that is printed, so a further field is invented
            verdicts = comparison.fields
            extra = got["fields"].keys() - {verdict.label for verdict in verdicts}
            extra &= {*theirs.get("known_labels", extra)}
            fields[0] += sum(verdict.right for verdict in verdicts)
            fields[1] += sum(verdict.got is not None for verdict in verdicts) + len(extra)
            fields[2] += len(verdicts)
        if "line_items" in theirs and (comparison.items or "known_labels" not in theirs):
            items[0] += sum(all(verdict.right for verdict in item) for item in comparison.items)
            items[1] += len(got["line_items"])
            items[2] += len(comparison.items)
    for prefix, (right, n_said, wanted) in (("field_", fields), ("line_item_", items)):
        scores |= judged_scores(right, n_said, wanted, prefix)
    return {name: own for name, own in scores.items() if own or name not in ("fields", "line_items")}
