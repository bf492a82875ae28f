"""What a document's words show of its decimal mark and its day-month order."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from .value_dates import PrintedDate, text_to_date
from .value_numbers import digits_to_readings
from .writing_systems import SQUARE_RANGES

# Words that neighbouring languages share prove nothing, so "in", "of", "for", "at" and "total" are missing.
ENGLISH = frozenset("the and from with to by other year ended income cash assets shares amount invoice number".split())
FOREIGN = frozenset("der die das und für mit le la les et du des el los y het een van voor il di och og dan".split())
WHOLE_CURRENCIES = frozenset("Rp Rp. RP RP. IDR JPY KRW VND CLP ¥ ₩ ₫".split())
THREE_DECIMAL_CURRENCIES = frozenset("BHD IQD JOD KWD LYD OMR TND KD BD".split())
# Away from a figure, BHD is more often a Malaysian company and BD a boulevard.
THREE_DECIMAL_NAMES = THREE_DECIMAL_CURRENCIES - {"BHD", "BD"} | {f"({code})" for code in THREE_DECIMAL_CURRENCIES}
RUN = re.compile(r"\d(?<![\d.,/-]\d)\d*+(?:[-.,'/]\d++)++")
MONEY_BEFORE = re.compile(r"(?:[$£€¥₹]|\b(?:RM|Rs\.?|EUR|USD|GBP|CHF)) ?[-(]?\Z")
MONEY_AFTER = re.compile(r"\)? ?(?:%|[€$£](?! ?\(?\d)|(?:EUR|USD|GBP|CHF)\b)")
POINT_COUNTRY_MONEY = re.compile(r"[$£₹](?<!R\$) ?\(?\d{1,3},\d{3}(?!\d)")
GLUED_RUPIAH = re.compile(r"R(?<!\wR)[pP]\.?\d{1,3}[.,]\d{3}")
KANA = re.compile("[\u3041-\u30fa]")
POINT_COUNTRY_SCRIPT = re.compile(f"[{SQUARE_RANGES}\u05d0-\u05ea]")  # Chinese, Japanese, Korean and Hebrew
LEAST_SCRIPT_SHARE = 1 / 3  # of the letters
TO_SHAPE = str.maketrans("12345678", "99999999")
CLEAR_MAJORITY = 10  # to one; a long document has a few misprints and lists such as "notes 12,13"
LONGEST_RUN = 32


@dataclass(eq=False)
class Tally:
    """The evidence of one column, table or document."""

    marks: Counter[str] = field(default_factory=Counter)
    """Figures that only one decimal mark fits, by that mark."""
    fractions: Counter[str] = field(default_factory=Counter)
    """The weight of those among them that do have decimals."""
    open_marks: Counter[str] = field(default_factory=Counter)
    """Figures such as 1,234 that both marks fit, by their separator."""
    groupers: Counter[str] = field(default_factory=Counter)
    """Figures that are surely grouped in thousands, by their separator."""
    days: dict[tuple[str, str], set[tuple[int, int]]] = field(default_factory=lambda: defaultdict(set))
    """The distinct months and days printed in digits, by their separator and the one order that fits, or "open"."""

    def add_digits(self, digits: str, is_quantity: bool) -> None:
        """`is_quantity` where something else shows that "2.10" is a quantity, and not a section or a time."""
        clues, needs_context = shape_to_clues(digits.translate(TO_SHAPE))
        is_address = digits.count(".") == 3 and all(part.isdecimal() and int(part) < 256 for part in digits.split("."))
        if is_quantity or not (needs_context or is_address):
            for counter, clue, weight in clues:
                vars(self)[counter][clue] += weight

    def add_date(self, printed: PrintedDate) -> None:
        if printed.separator:
            order, month_day = min(printed.month_days.items())
            self.days[printed.separator, "open" if len(printed.month_days) > 1 else order].add(month_day)

    def decimal_mark(self) -> str | None:
        return next((a for a, b in (".,", ",.") if self.marks[a] >= max(CLEAR_MAJORITY * self.marks[b], 1)), None)

    def day_month_orders(self, separators: str) -> dict[str, int]:
        """How many distinct dates show each order."""
        counts = {order: sum(len(self.days[mark, order]) for mark in separators) for order in ("dmy", "mdy")}
        return {order: count for order, count in counts.items() if count}

    def merged(self, parts: Collection[Tally]) -> Tally:
        """The parts count the same figures again, with more context, so each count is the larger of the two."""
        total = Tally()
        for name in ("marks", "fractions", "open_marks", "groupers"):
            for part in parts:
                vars(total)[name].update(vars(part)[name])
            vars(total)[name] |= vars(self)[name]
        for part in (self, *parts):
            for key, days in part.days.items():
                total.days[key] |= days
        return total


@lru_cache(maxsize=4096)
def shape_to_clues(shape: str) -> tuple[list[tuple[str, str, int]], bool]:
    """What a figure adds to which of a tally's counters, and whether it must be known as a quantity to count."""
    readings, separators = digits_to_readings(shape), re.sub(r"\d", "", shape)
    if not readings or not separators:
        return [], False
    if len(set(readings.values())) > 1:
        return [("open_marks", separators, 1)], False
    clues = [("marks", mark, 1) for mark in readings if len(readings) == 1]
    is_grouped = len(separators) > 1 or separators not in readings
    if is_grouped:
        clues.append(("groupers", separators[0], 1))
    if separators[-1] in readings and shape.strip("0.,"):
        # One misread separator cannot make 1,234.50 out of a whole number, as it can 1,234.500.
        clues.append(("fractions", separators[-1], CLEAR_MAJORITY if is_grouped and shape[-3] in readings else 1))
    # Sections, times, days and months (2.10, 10.30), lists of notes (1,2) and codes (0815.4711) prove nothing alone.
    return clues, re.fullmatch(r"(?!0\.)\d\d?\.\d+|\d+,\d|0\d+[.,]\d+|\d\d+[.,]\d{4,}", shape) is not None


class Evidence:
    """Counts, never words, so that its size does not grow with the document."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.english_words = self.foreign_words = 0
        self.has_point_country_money = self.has_whole_currency = self.has_three_decimal_currency = False
        self.has_kana = False
        self.letters = self.point_country_letters = 0
        self.triangles: set[str] = set()

    def observe(self, words: Sequence[str]) -> None:
        """Take in one page's words, in reading order."""
        text = " ".join(words)
        for run in RUN.finditer(text):
            digits, start = run[0], run.start()
            if len(digits) > LONGEST_RUN:
                continue
            if max(map(digits.count, "-/.")) >= 2:
                for part in digits.split("-") if digits.count("/") == 4 else [digits]:
                    # 20-10-15 may be a sort code and 10.13.10 a version.
                    if (printed := text_to_date(part)) and (printed.separator == "/" or not printed.has_short_year):
                        self.tally.add_date(printed)
            if "/" not in digits and "-" not in digits:
                is_money = MONEY_AFTER.match(text, run.end()) or MONEY_BEFORE.search(text, max(start - 6, 0), start)
                if is_money or not text[start - 1 : start].isalpha():
                    self.tally.add_digits(digits, bool(is_money))
        vocabulary = set(text.lower().split())
        self.english_words += len(ENGLISH & vocabulary)
        self.foreign_words += len(FOREIGN & vocabulary)
        self.has_point_country_money |= POINT_COUNTRY_MONEY.search(text) is not None
        self.has_whole_currency |= not WHOLE_CURRENCIES.isdisjoint(words) or GLUED_RUPIAH.search(text) is not None
        self.has_three_decimal_currency |= not THREE_DECIMAL_NAMES.isdisjoint(words)
        self.letters += sum(map(str.isalpha, text))
        if not text.isascii():
            self.has_kana |= KANA.search(text) is not None
            self.triangles.update(mark for mark in "△▲▽▼" if mark in text)
            self.point_country_letters += sum(map(str.isalpha, POINT_COUNTRY_SCRIPT.findall(text)))

    @property
    def has_point_country_script(self) -> bool:
        """The document is written in one. A name or an address says nothing of its figures."""
        return self.point_country_letters > LEAST_SCRIPT_SHARE * self.letters

    @property
    def triangles_are_minus(self) -> bool:
        """As in Japanese accounts. Elsewhere, or beside a triangle of another kind, one may mark a rise."""
        return self.has_kana and self.has_point_country_script and len(self.triangles) == 1

    @property
    def suggests_comma_groups(self) -> bool:
        """English prose, or amounts such as $1,234. Nothing suggests the same of a point: $1.234 may be a price."""
        is_english = self.english_words >= 2 + 3 * self.foreign_words
        return self.has_point_country_money or self.has_point_country_script or is_english
