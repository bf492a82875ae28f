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


def annotated_parts(reference: Record) -> set[str]:
    """The keys in which it marks every labelled span. Items of plain values may list only some."""
    if "entities" in reference:
        return {"entities", "key_values", "line_items"}
    parts, spans = reference.keys() & {"key_values"}, item_spans(reference)
    if "line_items" in reference and (parts or spans) and not any("plain" in span for span in spans):
        parts.add("line_items")
    return parts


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
    unsure = {pair.get("label") for pair in reference.get("key_values", ()) if pair.get("candidate")}
    known = {*reference.get("known_labels", (span["label"] for span in spans))} - unsure
    return [span for span in spans if span["label"] in known]


def record_to_links(record: Record, reference: Record) -> list[Link]:
    """Against `links`, which join entities, only a pair that has a label counts."""
    if "entities" in record:
        return [(record["entities"][key], record["entities"][value]) for key, value in record.get("links", ())]
    links = []
    for pair in pairs_of(record):
        if pair.get("key_words", pair.get("key")) and (pair.get("label") or "links" not in reference):
            key = {name: pair[own] for name, own in KEY_NAMES.items() if own in pair}
            links.append((key, pair))
    return links


KEY_NAMES = {"text": "key", "words": "key_words", "place": "key_place", "at": "at"}


def stands_apart(key: Record, value: Record) -> bool:
    """A key that touches its value is part of the value's word, and no link between words."""
    return not {*key.get("words", [None])} <= {*value.get("words", ())} or "key_words" not in value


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


def count_pair(pair: Pair) -> dict[str, list[Counter[Any]]]:
    """The entities, and the links, of the prediction and of the reference."""
    sides, counted = pair[:2], {}
    entities = [record_to_entities(side, pair.theirs) for side in sides]
    links = [record_to_links(side, pair.theirs) if has_links(pair.theirs) else [] for side in sides]
    if "links" in pair.theirs and "entities" not in pair.ours:  # there keys are entities, so one needs a label
        labelled = set(map(identity, entities[0]))
        keys = {identity(key): key for key, value in links[0] if stands_apart(key, value)}
        entities[0] += [key | {"label": None} for own, key in keys.items() if own not in labelled]
    measure = choose_measure(entities[0] + entities[1], pair.name)
    counted["entities"] = [Counter((span["label"], measure(span)) for span in spans) for spans in entities]
    measure = choose_measure([end for link in links[0] + links[1] for end in link], pair.name)
    counted["links"] = []
    for own in links:
        distinct = {(identity(key), identity(value)): (key, value) for key, value in own}.values()
        counted["links"].append(
            Counter(tuple(map(measure, link)) for link in distinct if measure is span_to_text or stands_apart(*link))
        )
    return counted


def judge_entities(pairs: Sequence[Pair]) -> dict[str, float]:
    counted = [count_pair(pair) for pair in pairs if annotated_parts(pair.theirs)]
    scores: dict[str, float] = {}
    for key, prefix in (("entities", "entity_"), ("links", "link_")):
        sides = [own[key] for own in counted]
        said, wanted = (sum(own[side].total() for own in sides) for side in (0, 1))
        scores |= judged_scores(sum((ours & theirs).total() for ours, theirs in sides), said, wanted, prefix)
        scores |= {key: wanted} if wanted else {}
    return scores
