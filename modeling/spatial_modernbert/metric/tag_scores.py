"""Precision, recall and F1 of tags, entities and the links between entities."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

MEASURES = ("precision", "recall", "f1")


def paired(predictions: Sequence[Any], references: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    if len(predictions) != len(references):
        raise ValueError(f"there are {len(predictions)} predictions but {len(references)} references")
    return zip(predictions, references, strict=True)


def counts_to_scores(right: int, said: int, wanted: int, prefix: str = "") -> dict[str, float]:
    """With nothing to divide by, a score is perfect only if there was nothing to find and nothing was said."""
    shares = (right, said), (right, wanted), (2 * right, said + wanted)
    return {
        prefix + measure: part / whole if whole else float(not said and not wanted)
        for measure, (part, whole) in zip(MEASURES, shares, strict=True)
    }


def judged_scores(right: int, said: int, wanted: int, prefix: str) -> dict[str, float]:
    """There is no recall if there was nothing to find, and no score at all if nothing was said either."""
    scores = counts_to_scores(right, said, wanted, prefix) if said or wanted else {}
    return {name: share for name, share in scores.items() if wanted or name != f"{prefix}recall"}


def score_tags(
    predictions: Sequence[Sequence[str]], references: Sequence[Sequence[str | None] | None]
) -> dict[str, float]:
    """Score one head's tags, given page by page. A reference of None, for a tag or a page, is unlabelled.

    Each tag that either side uses is a class, "O" included. The macro average counts them alike, and the weighted one
    by their share of the references. With nothing labelled, only the count is returned.
    """
    tags = [
        (ours, theirs)
        for prediction, reference in paired(predictions, references)
        if reference is not None
        for ours, theirs in paired(prediction, reference)
        if theirs is not None
    ]
    said, wanted = Counter(ours for ours, _ in tags), Counter(theirs for _, theirs in tags)
    right = Counter(ours for ours, theirs in tags if ours == theirs)
    by_tag = {tag: counts_to_scores(right[tag], said[tag], wanted[tag]) for tag in said + wanted}
    return {
        f"{average}_{measure}": sum(by_tag[tag][measure] * weight for tag, weight in weights.items()) / weights.total()
        for average, weights in (("macro", Counter(list(by_tag))), ("weighted", wanted))
        for measure in MEASURES
        if tags
    } | {"tokens": len(tags)}


def record_to_entities(record: Mapping[str, Any]) -> Counter[Any]:
    return Counter((entity["label"], frozenset(entity["words"])) for entity in record.get("entities") or [])


def record_to_links(record: Mapping[str, Any]) -> Counter[Any]:
    """A link that is listed twice counts once."""
    ends = [frozenset(entity["words"]) for entity in record.get("entities") or []]
    return Counter({(ends[key], ends[value]) for key, value in record.get("links") or []})


def score_entities(
    predictions: Sequence[Mapping[str, Any]], references: Sequence[Mapping[str, Any]]
) -> dict[str, float]:
    """Micro-averaged scores of `entities` (right in label and words) and `links` (right in the words of both ends).

    Each is scored over the references that have the key, and left out if none has.
    """
    scores: dict[str, float] = {}
    for key, prefix, read in (("entities", "entity_", record_to_entities), ("links", "link_", record_to_links)):
        counts = []
        for prediction, reference in paired(predictions, references):
            if reference.get(key) is not None:
                said, wanted = read(prediction), read(reference)
                counts.append(((said & wanted).total(), said.total(), wanted.total()))
        if counts:
            right, all_said, all_wanted = map(sum, zip(*counts, strict=True))
            scores |= counts_to_scores(right, all_said, all_wanted, prefix) | {key: all_wanted}
    return scores
