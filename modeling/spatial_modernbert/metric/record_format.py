"""Whatever was given as a record, to plain JSON that holds only the keys that are scored, each of its proper type."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from .tree_scores import KINDS

Record = dict[str, Any]

HEADS = ("label", "column", "row")
LARGEST = 1e100  # so that areas of boxes stay finite
UNLABELLED = -100  # among tags that are class numbers, as transformers has it
MEANT_NULLS = ("parent", "caption")  # null says that the cell has none; any other null is as good as left out


class Malformed(ValueError):
    """Its text starts with the path of the key at fault."""


def refuse(path: str, wanted: str, value: Any) -> Malformed:
    return Malformed(f"{path or 'the record'} must be {wanted}, not {value!r:.60}")


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool) and -LARGEST < value < LARGEST


def is_null(value: Any) -> bool:
    """pandas turns a null into NaN."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def leaf(wanted: str, accepts: Callable[[Any], Any], convert: Callable[[Any], Any]) -> Callable[[Any, str], Any]:
    def read_leaf(value: Any, path: str) -> Any:
        if not accepts(value):
            raise refuse(path, wanted, value)
        return convert(value)

    return read_leaf


def whole(least: int) -> Callable[[Any, str], Any]:
    return leaf(f"a whole number from {least}", lambda value: is_number(value) and value == int(value) >= least, int)


def printed(value: Any) -> str:
    """A dataset's reader may have made a date of its text."""
    if isinstance(value, date | str):
        return value if isinstance(value, str) else value.isoformat()[:10]
    return f"{Decimal(str(value)):f}"


TEXT = leaf("text", lambda value: isinstance(value, str | date) or is_number(value), printed)
NUMBER = leaf("a number", is_number, float)
FLAG = leaf("true or false", lambda value: value in (True, False), bool)
KIND = leaf(f"one of {', '.join(KINDS)}", lambda value: value in KINDS, str)


def row_of(count: int, shape: Any, wanted: str) -> Callable[[Any, str], Any]:
    def read_row(value: Any, path: str) -> Any:
        if not isinstance(value, list | tuple) or len(value) != count:
            raise refuse(path, wanted, value)
        return read(value, [shape], path)

    return read_row


def tag(value: Any, path: str) -> str | None:
    return None if is_null(value) or value == UNLABELLED else TEXT(value, path)


def span_or_value(value: Any, path: str) -> Any:
    if isinstance(value, Mapping):
        return read(value, SPAN, path)
    # A figure that comes as a number has one meaning, whatever its text could mean.
    return float(value) if isinstance(value, Decimal) else value if is_number(value) else TEXT(value, path)


def labelled_spans(value: Any, path: str) -> Record:
    """A map from label to span or plain value, or a list of spans that have `label`. Those of one label are joined."""
    if isinstance(value, str):
        value = parse_json(value, path)
    if isinstance(value, Mapping) and not isinstance(value.get("label"), list):
        spans = {str(label): read(own, span_or_value, f"{path}.{label}") for label, own in without_nulls(value).items()}
        return {label: span for label, span in spans.items() if span != {}}
    spans = {}
    for index, span in enumerate(read(value, [SPAN], path)):
        if "label" not in span:
            raise Malformed(f'{path}[{index}] needs a "label"')
        if earlier := spans.get(span["label"]):
            shared = earlier.keys() & span.keys()
            joined = {"text": f"{earlier['text']} {span['text']}"} if "text" in shared else {}
            joined |= {"words": earlier["words"] + span["words"]} if "words" in shared else {}
            span = {key: earlier[key] for key in ("label", "page") if key in earlier} | joined
        spans[span["label"]] = span
    return spans


BOX, INDICES = row_of(4, NUMBER, "[x0, y0, x1, y1]"), [whole(0)]
PLACE = {"text": TEXT, "label": TEXT, "page": whole(1), "bbox": BOX, "words": INDICES, "confidence": NUMBER}
SPAN = PLACE | {"value": TEXT, "value_type": TEXT, "corrected": FLAG}
PAIR = SPAN | {"key": TEXT, "key_words": INDICES, "candidate": FLAG}
CELL = PLACE | {"row": whole(0), "col": whole(0), "row_span": whole(1), "col_span": whole(1), "kind": KIND}
TABLE = {"title": TEXT, "cells": [CELL | dict.fromkeys(MEANT_NULLS, whole(0))]}
PAGE = {"page": whole(1), "width": NUMBER, "height": NUMBER, "words": [TEXT], "boxes": [BOX]}
PAGE |= {f"{head}_tags": [tag] for head in HEADS}
RECORD = {
    **PAGE,
    **TABLE,
    **dict.fromkeys(("id", "source", "error"), lambda value, _: str(value)),
    "document_type": TEXT,
    "known_labels": [TEXT],
    "pages": [PAGE],
    "tables": [TABLE],
    "key_values": [PAIR],
    "fields": labelled_spans,
    "line_items": [labelled_spans],
    "entities": [SPAN],
    "links": [row_of(2, whole(0), "the indices of two entities")],
}


def without_nulls(value: Mapping[str, Any]) -> Record:
    return {key: own for key, own in value.items() if not is_null(own)}


def parse_json(text: str | bytes, path: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"{path or 'the record'} is text, but not JSON: {error}") from None


def read(value: Any, shape: Any, path: str) -> Any:
    """A shape is a dict of shapes, a list of one, or a function that reads a value."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if callable(shape):
        return shape(value, path)
    value = parse_json(value, path) if isinstance(value, str | bytes) else value
    if isinstance(shape, dict):
        if not isinstance(value, Mapping):
            raise refuse(path, "an object", value)
        return {
            key: None if is_null(value[key]) else read(value[key], shape[key], f"{path}.{key}" if path else key)
            for key in shape
            if key in value and (key in MEANT_NULLS or not is_null(value[key]))
        }
    # `datasets.Sequence` keeps a list of objects as an object of lists.
    columns = without_nulls(value) if isinstance(value, Mapping) else {}
    if all(isinstance(own, list) for own in columns.values()) and len(set(map(len, columns.values()))) == 1:
        value = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if not isinstance(value, list | tuple):
        raise refuse(path, "a list", value)
    return [read(own, shape[0], f"{path}[{index}]") for index, own in enumerate(value)]


def name_record(record: Any, side: str, index: int) -> str:
    name = record.get("id") or record.get("source") if isinstance(record, Mapping) else None
    return f"{side}[{index}]" + (f" ({name})" if name else "")


def read_record(given: Any, side: str, index: int) -> Record:
    """From a dict, a JSON string, a Document or an AnnotatedPage. Reading the result again changes nothing."""
    if hasattr(given, "to_dict"):
        given = given.to_dict()
    elif hasattr(given, "truth"):
        given = {key: getattr(given.page, key) for key in ("words", "boxes", "width", "height")} | given.truth
    try:
        given = parse_json(given, "") if isinstance(given, str | bytes) else given
        return read(given, RECORD, "")
    except Malformed as error:
        raise ValueError(f"{name_record(given, side, index)}: {error}") from None


def read_records(given: Any, side: str, first: int = 0) -> list[Record]:
    if given is None or isinstance(given, str | bytes | Mapping) or not hasattr(given, "__iter__"):
        raise ValueError(f"{side} must be a list of records, not {type(given).__name__}. Put a single one in a list")
    return [read_record(record, side, index) for index, record in enumerate(given, first)]
