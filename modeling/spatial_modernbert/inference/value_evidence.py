"""What a document's words show of its decimal mark and its day-month order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from .value_dates import PrintedDate, text_to_date
from .value_numbers import digits_to_readings

# Words that neighbouring languages share prove nothing, so "in", "of", "for", "at" and "total" are missing.
ENGLISH = frozenset("the and from with to by other year ended income cash assets shares amount invoice number".split())
FOREIGN = frozenset("der die das und für mit le la les et du des el los y het een van voor il di och og dan".split())
WHOLE_CURRENCIES = frozenset("Rp Rp. RP RP. IDR JPY KRW VND CLP ¥ ₩ ₫".split())
THREE_DECIMAL_CURRENCIES = frozenset("BHD IQD JOD KWD LYD OMR TND KD BD JD DT dinar dinars baisa fils".split())
RUN = re.compile(r"\d(?<![\d.,/-]\d)\d*+(?:[-.,'/]\d++)++")
MONEY_BEFORE = re.compile(r"(?:[$£€¥₹]|\b(?:RM|Rs\.?|EUR|USD|GBP|CHF)) ?[-(]?\Z")
MONEY_AFTER = re.compile(r"\)? ?(?:%|[€$£](?! ?\(?\d)|(?:EUR|USD|GBP|CHF)\b)")
POINT_COUNTRY_MONEY = re.compile(r"[$£₹](?<!R\$) ?\(?\d{1,3},\d{3}(?!\d)")
TO_SHAPE = str.maketrans("12345678", "99999999")
CLEAR_MAJORITY = 10  # to one; a long document has a few misprints and lists such as "notes 12,13"
LONGEST_RUN = 32


@dataclass(eq=False)
class Tally:
    """The evidence of one column, table or document."""

    marks: Counter[str] = field(default_factory=Counter)
    """Figures that only one decimal mark fits, by that mark."""
    open_marks: Counter[str] = field(default_factory=Counter)
    """Figures such as 1,234 that both fit, by their separator."""
    groupers: Counter[str] = field(default_factory=Counter)
    """Figures that are surely grouped in thousands, by their separator."""
    orders: set[tuple[str, str]] = field(default_factory=set)
    """The separator and order of the dates that only one order fits."""

    def add_digits(self, digits: str, is_quantity: bool) -> None:
        """`is_quantity` where something else shows that "2.10" is a quantity, and not a section or a time."""
        mark, open_mark, grouper, needs_context = shape_to_clues(digits.translate(TO_SHAPE))
        is_address = digits.count(".") == 3 and all(part.isdigit() and int(part) < 256 for part in digits.split("."))
        if is_quantity or not (needs_context or is_address):
            for counter, clue in ((self.marks, mark), (self.open_marks, open_mark), (self.groupers, grouper)):
                if clue:
                    counter[clue] += 1

    def add_date(self, printed: PrintedDate) -> None:
        if printed.separator and len(printed.month_days) == 1:
            self.orders.add((printed.separator, *printed.month_days))

    def decimal_mark(self) -> str | None:
        return next((a for a, b in (".,", ",.") if self.marks[a] >= max(CLEAR_MAJORITY * self.marks[b], 1)), None)

    def merged(self, parts: Iterable[Tally]) -> Tally:
        """The parts count the same figures again, with more context, so each count is the larger of the two."""
        total = Tally(orders=set(self.orders))
        for part in parts:
            total.marks.update(part.marks)
            total.open_marks.update(part.open_marks)
            total.groupers.update(part.groupers)
            total.orders |= part.orders
        total.marks |= self.marks
        total.open_marks |= self.open_marks
        total.groupers |= self.groupers
        return total


@lru_cache(maxsize=4096)
def shape_to_clues(shape: str) -> tuple[str, str, str, bool]:
    """The decimal mark that it proves, the separator that it leaves open, its grouper, and whether it needs context."""
    readings, separators = digits_to_readings(shape), re.sub(r"\d", "", shape)
    if not readings or not separators:
        return "", "", "", False
    if len(set(readings.values())) > 1:
        return "", separators, "", False
    mark = next(iter(readings)) if len(readings) == 1 else ""
    # Sections, times, days and months (2.10, 10.30), lists of notes (1,2) and codes (0815.4711) prove nothing alone.
    needs_context = re.fullmatch(r"(?!0\.)\d\d?\.\d+|\d+,\d|0\d+[.,]\d+|\d\d+[.,]\d{3,}", shape) is not None
    return mark, "", "" if separators[0] == mark else separators[0], needs_context


class Evidence:
    """Counts, never words, so that its size does not grow with the document."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.english_words = self.foreign_words = 0
        self.has_point_country_money = self.has_whole_currency = self.has_three_decimal_currency = False

    def observe(self, words: Sequence[str]) -> None:
        """Take in one page's words, in reading order."""
        text = " ".join(words)
        for run in RUN.finditer(text):
            digits, start = run[0], run.start()
            if len(digits) > LONGEST_RUN:
                continue
            if max(map(digits.count, "-/.")) == 2 and (printed := text_to_date(digits)):
                # 20-10-15 may be a sort code and 10.13.10 a version.
                if printed.separator == "/" or not printed.has_short_year:
                    self.tally.add_date(printed)
            elif "/" not in digits and "-" not in digits:
                is_money = MONEY_AFTER.match(text, run.end()) or MONEY_BEFORE.search(text, max(start - 6, 0), start)
                if is_money or not text[start - 1 : start].isalpha():
                    self.tally.add_digits(digits, bool(is_money))
        vocabulary = set(text.lower().split())
        self.english_words += len(ENGLISH & vocabulary)
        self.foreign_words += len(FOREIGN & vocabulary)
        self.has_point_country_money |= POINT_COUNTRY_MONEY.search(text) is not None
        self.has_whole_currency |= not WHOLE_CURRENCIES.isdisjoint(words)
        self.has_three_decimal_currency |= not THREE_DECIMAL_CURRENCIES.isdisjoint(words)

    @property
    def suggests_comma_groups(self) -> bool:
        """English prose, or amounts such as $1,234. Nothing suggests the same of a point: $1.234 may be a price."""
        return self.has_point_country_money or self.english_words >= 2 + 3 * self.foreign_words
