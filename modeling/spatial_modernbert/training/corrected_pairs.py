"""What a corrected record means by its `key_values`, `fields` and `line_items`, of which an edit may reach only one."""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np

from ..inference.arranging import arranged
from ..inference.names import LABELS
from ..inference.page import InputError, Page, hull
from ..inference.writing_systems import words_to_text
from .annotated import Record
from .annotation_checks import check_span, page_of
from .value_search import place_values

Pages = Mapping[int, Page]


def is_as_extracted(span: Record, pages: Pages) -> bool:
    """Whether the model chose its words: an edit of them leaves its box behind."""
    page, box = page_of("a span", span, pages), span.get("bbox")
    if "confidence" not in span or not (isinstance(box, list) and len(box) == 4):
        return False
    return np.allclose(box, hull(page.boxes[span["words"]]), atol=0.1 * page.text_height)


def is_derived(pair: Record, page: Page) -> bool:
    """A currency that was read off the total has the total's words."""
    return pair.get("label") == "currency" and any(
        map(str.isdigit, "".join(page.words[word] for word in pair["words"]))
    )


def places_of(span: Record, pages: Pages) -> set[tuple[int, int]]:
    number = page_of("a span", span, pages).number
    return {(number, word) for word in span["words"]}


def value_to_span(label: str, value: object, pages: Pages) -> Record:
    """For a field that is given as text alone."""
    text = str(value.get("text") or "" if isinstance(value, dict) else value)
    placed = place_values(list(map(arranged, pages.values())), {label: text})
    found = [pair | {"page": number} for number, pairs in zip(pages, placed.pairs, strict=True) for pair in pairs]
    if not found:
        raise InputError(f"fields.{label} points at no word: {text!r:.60}: {placed.unfound.get(label, 'it is empty')}")
    found.sort(key=lambda pair: pair["candidate"])
    if found[0]["candidate"]:
        choices = " or ".join(json.dumps({key: pair[key] for key in ("page", "words")}) for pair in found[:3])
        raise InputError(f"fields.{label}: {text!r:.60} may be in more than one place. Give {choices} as its value")
    return found[0]


def written_field(label: str, span: object, record: Record, pages: Pages) -> Record | None:
    """`fields` only repeats the best of `key_values`, so an entry counts where someone has added or changed it."""
    listed = [pair for pair in record.get("key_values", ()) if pair.get("label") == label]
    if not (isinstance(span, dict) and "words" in span):
        text = span.get("text") if isinstance(span, dict) else span
        return next((pair for pair in listed if pair.get("text") == text), None) or value_to_span(label, span, pages)
    check_span(f"fields.{label}", span, pages)
    if "key_values" not in record or span.get("label") != label or not is_as_extracted(span, pages):
        return span
    if not listed and label not in LABELS:  # added here, or removed there?
        raise InputError(f"fields.{label} is in no entry of key_values. Give one that label, or remove the field")
    return None


def pairs_with_fields(record: Record, pages: Pages) -> list[Record]:
    pairs = list(record.get("key_values", ()))
    for label, given in record.get("fields", {}).items():
        if span := written_field(label, given, record, pages):
            text, places = words_to_text(span["words"], page_of(label, span, pages)), places_of(span, pages)
            same = [pair for pair in pairs if places & places_of(pair, pages) and pair.get("key_words")]
            pairs = [
                pair | {"label": None} if pair.get("label") == label and pair.get("text") != text else pair
                for pair in pairs
                if places_of(pair, pages) != places
                or not (pair.get("label") in (label, None) or is_as_extracted(pair, pages))
            ]
            key_words = span.get("key_words") or (same[0]["key_words"] if same else None)
            own = {"page": span.get("page"), "words": span["words"], "key_words": key_words}
            pairs.append(own | {"label": label, "text": text})
    return pairs


def with_corrections_settled(record: Record, pages: Pages) -> Record:
    """Without `fields`. A word has one label, so a written pair takes its words from the model's pairs and items."""
    pairs, owners = pairs_with_fields(record, pages), dict[tuple[int, int], str]()
    written = {id(pair) for pair in pairs if pair.get("label") and not is_as_extracted(pair, pages)}
    for pair in (
        pair for pair in pairs if id(pair) in written and not is_derived(pair, page_of("a pair", pair, pages))
    ):
        for number, word in sorted(places_of(pair, pages)):
            if (other := owners.setdefault((number, word), pair["label"])) != pair["label"]:
                printed = pages[number].words[word]
                raise InputError(
                    f"{other} and {pair['label']} both have the word {printed!r}, which can have one label"
                )

    def rest(span: Record) -> list[Record]:
        number = page_of("a span", span, pages).number
        words = [word for word in span["words"] if (number, word) not in owners]
        if id(span) in written or words == span["words"]:
            return [span]
        return [{key: span[key] for key in span.keys() & {"page", "label", "key_words"}} | {"words": words}] * bool(
            words
        )

    settled = {"fields": None, "key_values": [own for pair in pairs for own in rest(pair)]}
    if "line_items" in record:
        items = record["line_items"]
        settled["line_items"] = [{label: own for label, part in item.items() for own in rest(part)} for item in items]
    return record | settled
