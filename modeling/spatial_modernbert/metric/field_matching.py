"""Whether an extracted value is the listed one.

Figures are read here without the product's parser, so that its faults cannot hide in the score.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .table_scores import as_printed, letters_and_digits

Span = Mapping[str, Any]

NUMBER_LABEL = re.compile(
    r"(.*_)?(amount|total|subtotal|price|rate|quantity|balance)|amount_due|discount|shipping|debit|credit|mrp"
)
NAME_LABEL = re.compile(r".*_name|description")
TEXT_LABEL = re.compile(r"(.*_)?(number|date|terms|reference|address|id|code)|period_.*|currency|iban|bic|hsn|unit")
# A point after a letter ends an abbreviation, as in "Rs.50"; any other may open a fraction.
FIGURE = re.compile(r"(\D*?)((?:(?<![^\W\d])[.,])?\d(?:[\d.,'’]*\d)?)(\D*)")
WHOLE_PART = re.compile(r"\d*|[1-9]\d{0,2}(?:([.,'’])\d{2,3}(?=\1))*[.,'’]\d{3}")  # groups of two are Indian
DECIMAL_MARKS = ".,"


def text_to_numbers(text: str) -> dict[str, Decimal]:
    """What a printed figure means under each decimal mark that it can have: "1,234" has two readings."""
    figure = None if re.search(r"\d\s+(?!\d{3}(?!\d))\d", text) else FIGURE.fullmatch(as_printed(text))
    if not figure:
        return {}
    before, digits, after = figure.groups()
    # "5,-" is a round sum, and "5-" a negative one.
    negative = "-" in before or re.fullmatch(r"-\D*|[^.,]*-", after) or ("(" in before and ")" in after)
    numbers = {}
    for mark in DECIMAL_MARKS:
        whole, _, fraction = digits.partition(mark)
        if WHOLE_PART.fullmatch(whole) and re.fullmatch(r"\d*", fraction):
            numbers[mark] = Decimal(f"{'-' if negative else ''}0{''.join(filter(str.isdigit, whole))}.{fraction}")
    return numbers


def decimal_marks(listed: Iterable[tuple[str, Span]]) -> str:
    """The decimal mark on which a document's plain figures agree, or else both."""
    readings = [text_to_numbers(span["text"]) for label, span in listed if NUMBER_LABEL.fullmatch(label)]
    return "".join({mark for numbers in readings if len(numbers) == 1 for mark in numbers}) or DECIMAL_MARKS


def possible_numbers(text: str, marks: str) -> set[Decimal]:
    numbers = text_to_numbers(text)
    return {number for mark, number in numbers.items() if mark in marks} or set(numbers.values())


def span_to_numbers(span: Span, marks: str) -> set[Decimal]:
    """Its value where it has one, and otherwise whatever its text can mean."""
    if span.get("value") is None:
        return possible_numbers(span["text"], marks)
    if span.get("value_type", "number") == "number":
        return {Decimal(str(span["value"]))}
    return possible_numbers(str(span["value"]), marks)


def comparable(text: str) -> str:
    """Letters and digits; a text that has none, such as a currency sign, stays as printed."""
    return letters_and_digits(text).strip("-") or as_printed(text)


def is_match(label: str, got: Span | None, expected: Span, marks: str) -> bool:
    if got is None:
        return False
    ours, theirs = comparable(got["text"]), comparable(expected["text"])
    if NAME_LABEL.fullmatch(label):
        return bool(ours and theirs) and (ours in theirs or theirs in ours)
    may_be_number = not TEXT_LABEL.fullmatch(label)
    types = got.get("value_type"), expected.get("value_type")
    if NUMBER_LABEL.fullmatch(label) or (may_be_number and "number" in types):
        said, wanted = span_to_numbers(got, marks), span_to_numbers(expected, marks)
        if len(wanted) == 1:
            return said == wanted
        if wanted:  # the reference is ambiguous, so only the same print can vouch for a value
            return bool(said) and said <= wanted == possible_numbers(got["text"], marks)
        return bool(ours) and as_printed(got["text"]).casefold() == as_printed(expected["text"]).casefold()
    if may_be_number and ours.isdecimal():  # the same digits are not the same figure
        said, wanted = (possible_numbers(span["text"], DECIMAL_MARKS) for span in (got, expected))
        if said and wanted and said.isdisjoint(wanted):
            return False
    if types[0] == "date" and got.get("value") and str(got["value"]) == str(expected.get("value") or expected["text"]):
        return True
    dates = {str(span["value"]) for span in (got, expected) if span.get("value_type") == "date" and span.get("value")}
    return bool(ours) and ours == theirs and len(dates) < 2


def find_within(needles: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The indices of each needle and each text that contains it. Neither holds white space."""
    joined, ends = " ".join(texts), list(accumulate(len(text) + 1 for text in texts))
    for index, needle in enumerate(needles):
        start = 0
        while needle and (place := joined.find(needle, start)) >= 0:
            yield index, (holder := bisect_right(ends, place))
            start = ends[holder]


def span_to_keys(span: Span, marks: str) -> set[Hashable]:
    """Two spans can only match if they share one of these, unless they are names."""
    keys = {comparable(span["text"]), comparable(str(span.get("value") or span["text"]))}
    try:
        return {*keys, *span_to_numbers(span, marks)}
    except ArithmeticError:  # a value that has no type and is no number
        return {*keys}


def matching_pairs(label: str, got: Sequence[Span], expected: Sequence[Span], marks: str) -> Iterator[tuple[int, int]]:
    """Indices of each expected span and each span that matches it, without trying every pair."""
    if NAME_LABEL.fullmatch(label):
        ours, theirs = ([comparable(span["text"]) for span in spans] for spans in (got, expected))
        yield from find_within(theirs, ours)
        yield from ((row, col) for col, row in find_within(ours, theirs))
        return
    holders = defaultdict(list)
    for col, span in enumerate(got):
        for key in span_to_keys(span, marks):
            holders[key].append(col)
    for row, span in enumerate(expected):
        candidates = {col for key in span_to_keys(span, marks) for col in holders[key]}
        yield from ((row, col) for col in candidates if is_match(label, got[col], span, marks))


def distinct_spans(spans: Sequence[Span | None]) -> tuple[list[Span], list[int]]:
    """The spans that differ in what matching reads, and where each span is among them: -1 for None."""
    keys = [
        span and tuple((name, span[name]) for name in ("text", "value", "value_type") if name in span) for span in spans
    ]
    places = {key: place for place, key in enumerate(dict.fromkeys(key for key in keys if key))}
    return [dict(key) for key in places], [places[key] if key else -1 for key in keys]


def match_all(label: str, got: Sequence[Span | None], expected: Sequence[Span | None], marks: str) -> NDArray[np.bool_]:
    """[expected, got] answers of `is_match`."""
    (ours, cols), (theirs, rows) = distinct_spans(got), distinct_spans(expected)
    matches = np.zeros((len(theirs) + 1, len(ours) + 1), bool)
    for pair in matching_pairs(label, ours, theirs, marks):
        matches[pair] = True
    return matches[rows][:, cols]
