"""What a column of spans becomes in a DataFrame. Text that has no sure value stays text, so that a sum fails loudly."""

from __future__ import annotations

import importlib
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from .document import Span
from .unit_notes import figure_to_currency
from .value_glyphs import fold_glyphs
from .value_numbers import NIL

Value = Decimal | date | str | bool | int | float | None

FLOAT_DIGITS = 15  # that a float, and so a spreadsheet, is sure to keep
NO_FIGURE = re.compile(rf"{NIL.pattern}|(?i:n[/.]? ?[am]\.?|nil|k\. ?a\.)|\.{{2,}}|…")
CODE = re.compile(r"0\d+|\d{10,}")


def pandas() -> Any:
    return importlib.import_module("pandas")


def fits_a_float(number: Decimal) -> bool:
    return len(number.as_tuple().digits) <= FLOAT_DIGITS


def is_blank(span: Span) -> bool:
    """Whether it only says that there is no figure, as a dash or "n/a" does."""
    return not isinstance(span.value, Decimal | date) and bool(NO_FIGURE.fullmatch(fold_glyphs(span.text).strip()))


def is_typed(span: Span) -> bool:
    return span.value_type in ("number", "date")


def is_percent(span: Span) -> bool:
    return span.value_type == "number" and ("%" in span.text or "％" in span.text)


def holds_figures(column: Sequence[Span]) -> bool:
    """Whether half or more are numbers or dates. Beside the code 00471, 4711 is a code too."""
    filled = [span for span in column if not is_blank(span)]
    if any(not is_typed(span) and CODE.fullmatch(span.text) for span in filled):
        return False
    return any(map(is_typed, column)) and 2 * sum(map(is_typed, filled)) >= len(filled)


def holds_percentages(column: Sequence[Span]) -> bool:
    """Reports print the sign on a column's first figure only; an amount among them has another size or label."""
    numbers = [span for span in column if isinstance(span.value, Decimal)]
    if not numbers or not is_percent(numbers[0]):
        return False
    has_decimals = all("." in str(span.value) for span in numbers if is_percent(span))

    def is_like_them(span: Span) -> bool:
        number = Decimal(str(span.value))
        is_plain = span.label in (None, "tax_rate") and not figure_to_currency(span.text)
        return is_plain and abs(number) < 1000 and (not number or not has_decimals or "." in str(number))

    return all(is_percent(span) or is_like_them(span) for span in numbers)


def figure_or_text(span: Span, among_percentages: bool) -> Value:
    if is_blank(span):
        return None
    return span.text if span.value is None or (is_percent(span) and not among_percentages) else span.value


def values_to_series(values: Sequence[Value], exact: bool) -> Any:
    """One dtype where the values are of one type, and `object` otherwise."""
    types = {type(value) for value in values if value is not None}
    if types == {date}:
        return pandas().Series(values, dtype="datetime64[s]")
    if Decimal not in types:
        return pandas().Series(values, dtype=None if values else object)
    numbers = [value for value in values if isinstance(value, Decimal)]
    if exact or not all(map(fits_a_float, numbers)):
        return pandas().Series(values, dtype=object)
    if len(numbers) == len(values) and all(number.as_tuple().exponent == 0 for number in numbers):
        return pandas().Series(list(map(int, numbers)), dtype="int64")
    floats = [float(value) if isinstance(value, Decimal) else value for value in values]
    return pandas().Series(floats, dtype="float64" if types == {Decimal} else object)
