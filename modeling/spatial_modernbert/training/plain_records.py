"""The many spellings of a record to one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..inference.document_json import check_version
from ..inference.names import DOCUMENT_TYPES
from ..inference.page import InputError
from ..inference.text_files import keyword
from .annotated import Record
from .annotation_checks import objects
from .dataset_rows import with_our_keys

MEANINGFUL_NULLS = ("parent", "caption", "title")
INDEX_KEYS = ("page", "row", "col", "row_span", "col_span", "parent", "caption")
WORD_KEYS, KEYWORD_KEYS = ("words", "key_words", "title_words"), ("kind", "document_type")
# Keys that would be passed over in silence if their letter case counted.
OUR_KEYS = {*INDEX_KEYS, *WORD_KEYS, *KEYWORD_KEYS}.union(
    "boxes width height pages tables cells title key_values entities fields line_items known_labels label".split()
)
BY_LABEL = ("fields", "line_items")  # whose keys are the user's labels


def whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def our_key(key: Any, owner: Record) -> Any:
    return keyword(key) if key not in OUR_KEYS and keyword(key) in OUR_KEYS and keyword(key) not in owner else key


def tidy(value: Any, key: str = "") -> Any:
    """Arrow gives every object the keys of all the others, as nulls, and pandas makes floats of some indices."""
    if isinstance(value, dict):
        pairs = value.items() if key in BY_LABEL else ((our_key(own, value), item) for own, item in value.items())
        return {
            own: tidy(item, "" if key in BY_LABEL else own)
            for own, item in pairs
            if item is not None or own in MEANINGFUL_NULLS
        }
    if isinstance(value, list) and value and key not in ("boxes", "rules"):
        if isinstance(value[0], dict | list):
            return [tidy(item, key if isinstance(item, dict) else "") for item in value]
        return list(map(whole, value)) if key in WORD_KEYS and not isinstance(value[0], str) else value
    return whole(value) if key in INDEX_KEYS else keyword(value) if key in KEYWORD_KEYS else value


def with_nulls_read(record: Record) -> Record:
    """In a Document, someone has set them: to leave all pairs untaught, or to take a field or an item's part away."""
    if "format_version" not in record:
        return record
    if record.get("key_values", []) is None:
        return record | {"fields": None, "line_items": None}
    changes: Record = {}
    if gone := {label for label, span in (record.get("fields") or {}).items() if span is None}:
        pairs = objects("key_values", record.get("key_values"))
        changes["key_values"] = [pair | {"label": None} if pair.get("label") in gone else pair for _, pair in pairs]
    if isinstance(items := record.get("line_items"), list):
        changes["line_items"] = [
            {name: part for name, part in item.items() if not isinstance(part, dict) or part.get("label", name)}
            if isinstance(item, dict)
            else item
            for item in items
        ]
    return record | changes


def check_part_labels(items: list[Record]) -> None:
    for index, item in enumerate(items):
        for name, part in item.items():
            if isinstance(part, dict) and part.get("label", name) != name:
                raise InputError(f"line_items[{index}].{name} has the label {part['label']!r}. Make the two agree")


def plain_record(record: Record, renamed: Mapping[str, str]) -> Record:
    """With our keys, no null parts, line items as maps, and labels renamed. An empty name takes a label away."""
    if "format_version" in record:
        check_version(record)
    record = with_our_keys(tidy(with_nulls_read(record)))
    if not isinstance(record.get("known_labels", []), list):
        raise InputError('"known_labels" must be a list of names')
    if not isinstance(record.get("fields", {}), dict):
        raise InputError(f'"fields" must be an object, not {record["fields"]!r:.40}')
    if record.get("document_type") not in (None, *DOCUMENT_TYPES):
        raise InputError(
            f"document_type takes {', '.join(DOCUMENT_TYPES)} or null, not {record['document_type']!r:.40}"
        )

    def span(own: Record) -> Record:
        return own | {"label": renamed[own["label"]] or None} if renamed and own.get("label") in renamed else own

    def spans(key: str, owner: Record) -> list[Record]:
        return [span(own) for _, own in objects(key, owner[key])]

    def by_label(parts: Record | list[Record]) -> Record:
        pairs = parts.items() if isinstance(parts, dict) else ((part["label"], part) for part in parts)
        return {
            name: part | {"label": name} if isinstance(part, dict) and name != label else part
            for label, part in pairs
            if part is not None and (name := renamed.get(label, label))
        }

    changes: Record = {key: spans(key, record) for key in ("key_values", "entities") if key in record}
    if "tables" in record and renamed:
        changes["tables"] = [table | {"cells": spans("cells", table)} for table in record["tables"]]
    if "line_items" in record:
        check_part_labels([item for item in record["line_items"] if isinstance(item, dict)])
        changes["line_items"] = list(map(by_label, record["line_items"]))
    if "fields" in record:
        changes["fields"] = by_label(record["fields"])
    if "known_labels" in record:
        changes["known_labels"] = list(by_label(dict.fromkeys(record["known_labels"], True)))
    return record | changes


def has_values_only(record: Record) -> bool:
    fields = record.get("fields")
    is_placed = any(isinstance(span, dict) and "words" in span for span in (fields or {}).values())
    return fields is not None and not is_placed and record.keys().isdisjoint(("key_values", "entities"))
