"""The `value` and `value_type` of every span. `docs/output.md` gives the rules; in doubt the value is None."""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import Decimal

from .document import Document, Span
from .value_dates import PrintedDate, find_date
from .value_evidence import THREE_DECIMAL_CURRENCIES, WHOLE_CURRENCIES, Evidence, Tally
from .value_glyphs import LETTER
from .value_numbers import Figure, find_number
from .value_types import (
    BALANCE_LABELS,
    DATE_LABELS,
    NUMBER_LABELS,
    SUM_LABELS,
    TEXT_LABELS,
    Column,
    document_to_columns,
)

__all__ = ["DATE_LABELS", "NUMBER_LABELS", "TEXT_LABELS", "Evidence", "fill_values", "find_date", "find_number"]

PRICE_LABELS = ("unit_price", "mrp", "discount")
BILLS = ("invoice", "credit_note", "purchase_order", "receipt")
GROUPED_BY = {",": "$ US$ USD £ GBP ₹ Rs Rs. INR RM".split(), ".": "€ EUR Euro R$ BRL kr kr. DKK".split()}
OPEN_DATES_PER_WITNESS = 6
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
LIST = re.compile(r"\d+,\d+")
SIDE_LETTERS = {"H": "CR", "S": "DR", "C": "CR", "D": "DR"}
UNIT = rf"{LETTER}+(?:\(\w+\))?[.*]?"
SUFFIXES = {"quantity": rf"(?!(?:[kKM]|mio|million|thousand)\b){UNIT}", "unit_price": rf"(?:/ ?|per ){UNIT}|ea|each"}

Dated = list[tuple[Span, PrintedDate, Tally]]  # with the tally of its column


def fill_values(document: Document, evidence: Evidence) -> None:
    """Set `value` and `value_type` on every span, given its label, the row roles and the document's type."""
    columns = document_to_columns(document)
    whole = evidence.tally.merged({column.tally for column in columns})
    dated = [(span, printed, column.tally) for column in columns for span, printed in column.dates]
    fill_dates(dated, whole, document.document_type)
    numbers = NumberSettler(columns, whole, evidence, document.document_type)
    for column in columns:
        if column.figures:
            numbers.fill(column)


def fill_dates(dated: Dated, whole: Tally, document_type: str | None) -> None:
    for span, printed, column in dated:
        span.value = settle_date(printed, column, whole)
    ends = settled_days(dated, "period_end") if document_type == "bank_statement" else None
    if not ends:
        return
    last = max(ends)
    for span, printed, column in dated:
        # In "1 March to 31 March 2023" the start borrows its year, which needs one period only.
        if span.label == "period_start" and not printed.year and len(ends) == 1:
            span.value = settle_date(printed, column, whole, (last - timedelta(days=364), last))
    if starts := settled_days(dated, "period_start"):
        period = min(starts), last
        for span, printed, column in dated:
            if span.value is None and span.label == "date":
                span.value = settle_date(printed, column, whole, period)


def settled_days(dated: Dated, label: str) -> set[date]:
    """Empty if any is open, since the others would then cover only part of the statement."""
    values = [span.value for span, _, _ in dated if span.label == label]
    return set() if None in values else {day for day in values if isinstance(day, date)}


def settle_date(
    printed: PrintedDate, column: Tally, whole: Tally, period: tuple[date, date] | None = None
) -> date | None:
    readings = printed.readings(range(period[0].year, period[1].year + 1) if period else range(0))
    if printed.has_short_year and whole.days[printed.separator, "fixed"]:
        return None  # beside 2018-03-20, the year of 18-03-25 may come first
    if len(printed.month_days) > 1:
        orders = likely_orders(printed.separator, column, whole)
        readings = [(order, day) for order, day in readings if order in orders or not orders]
    days = {day for _, day in readings if not period or period[0] <= day <= period[1]}
    return days.pop() if len(days) == 1 else None


def likely_orders(separator: str, column: Tally, whole: Tally) -> set[str]:
    if in_column := column.day_month_orders(separator):
        return set(in_column)
    alike = whole.day_month_orders(separator)
    if separator == "." and "mdy" not in alike:
        return {"dmy"}
    orders = alike or whole.day_month_orders("/-")
    # Most days are past the 12th, so a rare witness among many open dates may well be a misread digit.
    is_rare = len(whole.days[separator, "open"]) >= OPEN_DATES_PER_WITNESS * sum(orders.values())
    return set() if is_rare else set(orders)


class NumberSettler:
    """Turns figures into values under one document's conventions."""

    def __init__(self, columns: list[Column], whole: Tally, evidence: Evidence, document_type: str | None) -> None:
        self.whole, self.evidence, self.document_type = whole, evidence, document_type
        figures = [read for column in columns for read in column.figures]
        currencies = {figure.currency for _, figure in figures}
        sums = [figure for span, figure in figures if figure.is_open and span.label in SUM_LABELS]
        self.has_whole_currency = evidence.has_whole_currency or not WHOLE_CURRENCIES.isdisjoint(currencies)
        self.has_three_decimals = evidence.has_three_decimal_currency or bool(THREE_DECIMAL_CURRENCIES & currencies)
        # A total of 75.000 speaks against a decimal point, whatever a quantity of 1.00 says.
        self.doubted_marks = set() if self.has_three_decimals else {figure.digits[-4] for figure in sums}

    def fill(self, column: Column) -> None:
        marks: dict[tuple[object, ...], str | None] = {}  # most figures of a column ask the same question
        marks_only_credits = self.document_type == "bank_statement" and self.sides(column) == {"", "CR"}
        for span, figure in column.figures:
            label = span.label
            if " " in figure.digits and column.tally.groupers[" "] < 2 and self.has_other_grouper(figure):
                continue  # more likely two figures in one cell
            if figure.is_open:
                if (question := (figure.digits[-4], figure.currency, figure.is_percent, label)) not in marks:
                    marks[question] = self.decimal_mark(figure, label, column)
                magnitude = figure.readings.get(marks[question] or "")
            else:
                magnitude = self.only_reading(figure, label, column.tally)
            sign = self.sign(figure, label, marks_only_credits)
            if magnitude is not None and sign and self.is_plain(figure, label):
                span.value = magnitude.copy_negate() if sign < 0 and magnitude else magnitude

    def sides(self, column: Column) -> set[str]:
        not_zero = ((figure, span.label) for span, figure in column.figures if figure.digits.strip("0.,"))
        return {self.side(figure, label) or figure.sign for figure, label in not_zero}

    def is_plain(self, figure: Figure, label: str | None) -> bool:
        """Whether the digits are the whole of the value: no scale, no second figure, and no rate in a sum's place."""
        if figure.is_percent and label in SUM_LABELS:
            return False
        if figure.suffix in ("", ".") or self.side_letter(figure, label):
            return True
        has_cents = re.search(r"[.,]\d\d$", figure.digits)
        is_tax_code = (
            self.document_type == "receipt" and has_cents and re.fullmatch(r"(?![KM])[A-Z]{1,3}", figure.suffix)
        )
        return bool(label in NUMBER_LABELS and (is_tax_code or re.fullmatch(SUFFIXES.get(label, ""), figure.suffix)))

    def side_letter(self, figure: Figure, label: str | None) -> str | None:
        is_account = self.document_type == "bank_statement" or label in BALANCE_LABELS | {"debit", "credit"}
        return SIDE_LETTERS.get(figure.suffix) if is_account else None

    def side(self, figure: Figure, label: str | None) -> str | None:
        return figure.side or (self.side_letter(figure, label) if figure.suffix else None)

    def sign(self, figure: Figure, label: str | None, marks_only_credits: bool) -> int | None:
        side = self.side(figure, label)
        if side is None:
            if figure.sign == "-" and figure.digits[0] == "." and re.match("(?i)chf|s?fr", figure.currency or ""):
                return None  # the Swiss write 50 centimes as -.50
            if figure.sign == "△":
                return -1 if self.evidence.triangles_are_minus else None
            return 1 if figure.sign == "()" and label == "tax_rate" else SIGNS.get(figure.sign)
        if figure.sign:
            return None
        if label in ("debit", "credit"):
            positive = "DR" if label == "debit" else "CR"
        elif self.document_type in BILLS:
            positive = "DR"
        # A card statement leaves its charges bare and marks payments CR: both cannot be positive.
        elif label in BALANCE_LABELS or (self.document_type == "bank_statement" and not marks_only_credits):
            positive = "CR"
        else:
            return None
        return 1 if side == positive else -1

    def only_reading(self, figure: Figure, label: str | None, column: Tally) -> Decimal | None:
        if (size := figure.readings.get(".")) is not None:
            return size
        is_list = label not in NUMBER_LABELS and LIST.fullmatch(figure.digits)
        if is_list and not (figure.currency or figure.is_percent) and self.is_stray_comma(column):
            return None  # "3,14" among decimal points is a list of notes, or has lost a digit
        return figure.readings[","]

    def is_stray_comma(self, column: Tally) -> bool:
        if column.decimal_mark() != ",":
            return True
        return column.marks[","] < 2 and self.whole.marks["."] > self.whole.marks[","]

    def has_other_grouper(self, figure: Figure) -> bool:
        commas = self.whole.groupers[","] + self.whole.open_marks[","] * (self.whole.decimal_mark() == ".")
        return bool(self.whole.groupers["."] if "," in figure.digits else commas)

    def is_whole_currency(self, figure: Figure) -> bool:
        if figure.currency:
            return figure.currency in WHOLE_CURRENCIES
        return self.has_whole_currency and not self.has_three_decimals

    def decimal_mark(self, figure: Figure, label: str | None, column: Column) -> str | None:
        """For a figure such as 1,234 or 1.234, whose one separator may group thousands or start three decimals."""
        separator = figure.digits[-4]
        other = "," if separator == "." else "."
        is_sum = label in SUM_LABELS
        # ¥ is also the yuan, whose prices have decimals.
        if figure.currency in WHOLE_CURRENCIES - {"¥"} or (is_sum and self.is_whole_currency(figure)):
            return other
        is_contested = bool(self.whole.marks[other]) or (separator == "," and self.evidence.suggests_comma_groups)
        for scope, is_own in ((column.tally, True), (column.table, False), (self.whole, False)):
            mark = scope.decimal_mark()
            if mark != separator and scope.has_marks:
                return mark
            # Three decimals are rare, so a stray "1.00" must not outweigh a page of "75.000".
            is_usual = self.has_three_decimals or (is_own and not is_contested)
            if scope.fractions[separator] >= (1 if is_usual else scope.open_marks[separator] + is_contested):
                return None if separator in self.doubted_marks else separator
        if self.whole.has_marks or self.has_three_decimals:
            return None
        if is_sum and figure.currency in GROUPED_BY[separator]:
            return other
        if label in PRICE_LABELS and self.is_whole_currency(figure):
            return other
        is_alone = not self.whole.open_marks["."] and not figure.is_percent
        return "." if separator == "," and is_alone and self.evidence.suggests_comma_groups else None
