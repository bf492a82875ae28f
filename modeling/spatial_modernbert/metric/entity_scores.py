"""Entities and their links, from `entities` and `links` or from a Document's pairs and line items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from .record_format import Record
from .record_pairs import Pair
from .table_scores import as_printed
from .tag_scores import judged_scores

Link = tuple[Record, Record]  # key and value

KEY_NAMES = {"text": "key", "words": "key_words", "place": "key_place", "at": "at"}  # in a span, and in a pair


def annotated_parts(reference: Record) -> set[str]:
    """The keys in which it marks every labelled span. Items of plain values may list only some."""
    if "entities" in reference:
        return {"entities", "key_values", "line_items"}
    parts, spans = reference.keys() & {"key_values"}, item_spans(reference)
    if "line_items" in reference and (parts or spans) and not any("plain" in span for span in spans):
        parts.add("line_items")
    return parts


def is_judged(label: str, reference: Record) -> bool:
    """Not if the reference leaves that label unknown, or only says of several places that one has it."""
    return label in reference.get("known_labels", [label]) and not any(
        pair.get("candidate") and pair.get("label") == label for pair in reference.get("key_values", ())
    )


def item_spans(record: Record) -> list[Record]:
    return [span for item in record.get("line_items", ()) for span in item.values()]


def pairs_of(record: Record) -> list[Record]:
    pairs = record.get("key_values", record.get("fields", {}).values())
    return [pair for pair in pairs if pair.get("words") or pair["text"]]


def identity(span: Record) -> Hashable:
    """The same for two entries of one record that are the same print, such as a value that has two keys."""
    if span.get("words"):
        return span["at"], frozenset(span["words"])
    return (span.get("page"), *span["bbox"]) if "bbox" in span else id(span)


def record_to_entities(record: Record, reference: Record) -> list[Record]:
    """Those of its labelled spans on which the reference has a say."""
    parts = annotated_parts(reference)
    if "entities" in record:
        spans = record["entities"]
    else:
        spans = pairs_of(record) * ("key_values" in parts) + item_spans(record) * ("line_items" in parts)
        # A currency may be only the sign in an amount's word, which has the amount's label.
        spans.sort(key=lambda span: span.get("label") != "currency")
        spans = list({identity(span): span for span in spans if span.get("label")}.values())
    judged = {label for label in {span["label"] for span in spans} if is_judged(label, reference)}
    return [span for span in spans if span["label"] in judged]


def record_to_links(record: Record, reference: Record) -> list[Link]:
    """Against `links`, which join entities, only a pair that has a label counts."""
    if "entities" in record:
        return [(record["entities"][key], record["entities"][value]) for key, value in record.get("links", ())]
    links = []
    for pair in pairs_of(record):
        if pair.get("key_words", pair.get("key")) and (pair.get("label") or "entities" not in reference):
            key = {name: pair[own] for name, own in KEY_NAMES.items() if own in pair}
            links.append((key, pair))
    return links


def stands_apart(key: Record, value: Record) -> bool:
    """A key that touches its value is part of the value's word, and no link between words."""
    return not value.get("key_words") or not {*key["words"]} <= {*value.get("words", ())}


def span_to_text(span: Record) -> Hashable:
    """A Document's texts leave out the punctuation after them, and a key's colon."""
    return as_printed(span["text"]).rstrip(":;,.").lstrip(":")


def choose_measure(spans: Sequence[Record], name: str) -> Callable[[Record], Hashable]:
    """Spans are told apart by their words if all have comparable ones, and otherwise by their text."""
    if all("place" in span for span in spans):
        return lambda span: span["place"]
    if all("text" in span for span in spans):
        return span_to_text
    raise ValueError(f'{name}: some entities have only "words" and others only "text". Give the page\'s "words"')


def has_links(reference: Record) -> bool:
    if "entities" in reference:
        return "links" in reference
    return "key_values" in reference and "known_labels" not in reference and bool(record_to_links(reference, reference))


def count_links(links: list[Link], measure: Callable[[Record], Hashable]) -> Counter[Any]:
    """One that is listed twice counts once."""
    distinct = {(identity(key), identity(value)): (key, value) for key, value in links}.values()
    return Counter(tuple(map(measure, link)) for link in distinct if measure is span_to_text or stands_apart(*link))


def count_pair(pair: Pair) -> dict[str, list[Counter[Any]]]:
    """The entities, and the links, of the prediction and of the reference."""
    ours, theirs, _, name = pair
    entities = [record_to_entities(side, theirs) for side in (ours, theirs)]
    links = [record_to_links(side, theirs) if has_links(theirs) else [] for side in (ours, theirs)]
    # Among `entities` a key is one too, so a predicted key that has no label is a wrong one.
    keys = [key for key, value in links[0] if "entities" in theirs and stands_apart(key, value)]
    measure = choose_measure([*entities[0], *entities[1], *keys], name)
    said, wanted = (Counter[Any]((span["label"], measure(span)) for span in spans) for spans in entities)
    said.update((None, key) for key in set(map(measure, keys)) - set(map(measure, entities[0])))
    measure = choose_measure([end for link in links[0] + links[1] for end in link], name)
    return {"entities": [said, wanted], "links": [count_links(own, measure) for own in links]}


def judge_entities(pairs: Sequence[Pair]) -> dict[str, float]:
    counted = [count_pair(pair) for pair in pairs if annotated_parts(pair.theirs)]
    scores: dict[str, float] = {}
    for key, prefix in (("entities", "entity_"), ("links", "link_")):
        sides = [own[key] for own in counted]
        said, wanted = (sum(own[side].total() for own in sides) for side in (0, 1))
        scores |= judged_scores(sum((ours & theirs).total() for ours, theirs in sides), said, wanted, prefix)
        scores |= {key: wanted} if wanted else {}
    return scores
