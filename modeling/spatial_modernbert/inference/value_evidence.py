"""What a document's words show of its decimal mark and its day-month order."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from .plain_text import BEYOND_ASCII
from .value_dates import PrintedDate, text_to_date
from .value_numbers import digits_to_readings
from .writing_systems import SQUARE_RANGES

# Words that neighbouring languages share prove nothing, so "in", "of", "for", "at" and "total" are missing.
ENGLISH = frozenset("the and from with to by other year ended income cash assets shares amount invoice number".split())
FOREIGN = frozenset("der die das und für mit le la les et du des el los y het een van voor il di och og dan".split())
TELLING = ENGLISH | FOREIGN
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
TO_SHAPE = bytes.maketrans(b"12345678", b"99999999")
NO_LETTERS = bytes(code for code in range(256) if not bytes([code]).isalpha())
MARKS, FRACTIONS, OPEN_MARKS, GROUPERS = range(4)  # places among a tally's `counters`
CLEAR_MAJORITY = 10  # to one; a long document has a few misprints and lists such as "notes 12,13"
LONGEST_RUN = 32


class Tally:
    """The evidence of one column, table or document."""

    def __init__(self) -> None:
        self.marks = {".": 0, ",": 0}
        """Figures that only one decimal mark fits, by that mark."""
        self.fractions = {".": 0, ",": 0}
        """The weight of those among them that do have decimals."""
        self.open_marks = {".": 0, ",": 0}
        """Figures such as 1,234 that both marks fit, by their separator."""
        self.groupers = {".": 0, ",": 0, "'": 0, " ": 0}
        """Figures that are surely grouped in thousands, by their separator."""
        self.days: dict[tuple[str, str], set[tuple[int, int]]] = defaultdict(set)
        """The distinct months and days printed in digits, by separator and the one order that fits, or "open"."""
        self.counters = self.marks, self.fractions, self.open_marks, self.groupers

    def add_digits(self, digits: str, is_quantity: bool) -> bool:
        """Whether they counted. `is_quantity` where something else shows that "2.10" is no section and no time."""
        clues, needs_context = shape_to_clues(digits.encode().translate(TO_SHAPE))
        if not is_quantity and (needs_context or is_address(digits)):
            return False
        for counter, clue, weight in clues:
            self.counters[counter][clue] += weight
        return True

    def add_date(self, printed: PrintedDate) -> None:
        if printed.separator:
            order, month_day = min(printed.month_days.items())
            self.days[printed.separator, "open" if len(printed.month_days) > 1 else order].add(month_day)

    def decimal_mark(self) -> str | None:
        points, commas = self.marks["."], self.marks[","]
        if points and points >= CLEAR_MAJORITY * commas:
            return "."
        return "," if commas and commas >= CLEAR_MAJORITY * points else None

    @property
    def has_marks(self) -> bool:
        return any(self.marks.values())

    def day_month_orders(self, separators: str) -> dict[str, int]:
        """How many distinct dates show each order."""
        counts = {order: sum(len(self.days[mark, order]) for mark in separators) for order in ("dmy", "mdy")}
        return {order: count for order, count in counts.items() if count}

    def add(self, part: Tally) -> None:
        for own, other in zip(self.counters, part.counters, strict=True):
            for clue, count in other.items():
                if count:
                    own[clue] += count
        for key, days in part.days.items():
            self.days[key] |= days

    def merged(self, parts: Collection[Tally]) -> Tally:
        """The parts count the same figures again, with more context, so each count is the larger of the two."""
        total = Tally()
        for part in parts:
            total.add(part)
        for summed, own in zip(total.counters, self.counters, strict=True):
            summed.update((clue, max(count, summed[clue])) for clue, count in own.items())
        for key, days in self.days.items():
            total.days[key] |= days
        return total


def is_address(digits: str) -> bool:
    return digits.count(".") == 3 and all(part.isdecimal() and int(part) < 256 for part in digits.split("."))


@lru_cache(maxsize=4096)
def shape_to_clues(encoded: bytes) -> tuple[list[tuple[int, str, int]], bool]:
    """What a figure adds to which of a tally's counters, and whether it must be known as a quantity to count."""
    shape = encoded.decode()
    readings, separators = digits_to_readings(shape), re.sub(r"\d", "", shape)
    if not readings or not separators:
        return [], False
    if len(set(readings.values())) > 1:
        return [(OPEN_MARKS, separators, 1)], False
    clues = [(MARKS, mark, 1) for mark in readings if len(readings) == 1]
    is_grouped = len(separators) > 1 or separators not in readings
    if is_grouped:
        clues.append((GROUPERS, separators[0], 1))
    if separators[-1] in readings and shape.strip("0.,"):
        # One misread separator cannot make 1,234.50 out of a whole number, as it can 1,234.500.
        clues.append((FRACTIONS, separators[-1], CLEAR_MAJORITY if is_grouped and shape[-3] in readings else 1))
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
            self.observe_run(run, text)
        telling = TELLING.intersection(text.lower().split())
        self.english_words += len(ENGLISH & telling)
        self.foreign_words += len(FOREIGN & telling)
        self.has_point_country_money = self.has_point_country_money or bool(POINT_COUNTRY_MONEY.search(text))
        self.has_whole_currency |= not WHOLE_CURRENCIES.isdisjoint(words) or GLUED_RUPIAH.search(text) is not None
        self.has_three_decimal_currency |= not THREE_DECIMAL_NAMES.isdisjoint(words)
        self.letters += len(text.encode("ascii", "ignore").translate(None, NO_LETTERS))
        if not text.isascii():
            others = "".join(BEYOND_ASCII.findall(text))
            self.letters += sum(map(str.isalpha, others))
            self.has_kana |= KANA.search(others) is not None
            self.triangles.update(mark for mark in "△▲▽▼" if mark in others)
            self.point_country_letters += sum(map(str.isalpha, POINT_COUNTRY_SCRIPT.findall(others)))

    def observe_run(self, run: re.Match[str], text: str) -> None:
        digits, start = run[0], run.start()
        if len(digits) > LONGEST_RUN:
            return
        dashes, slashes = digits.count("-"), digits.count("/")
        if dashes > 1 or slashes > 1 or digits.count(".") > 1:
            for part in digits.split("-") if slashes == 4 else [digits]:
                # 20-10-15 may be a sort code and 10.13.10 a version.
                if (printed := text_to_date(part)) and (printed.separator == "/" or not printed.has_short_year):
                    self.tally.add_date(printed)
        if dashes or slashes:
            return
        # Most figures count wherever they stand, so money is looked for only beside the others.
        if not text[start - 1 : start].isalpha() and self.tally.add_digits(digits, is_quantity=False):
            return
        if MONEY_AFTER.match(text, run.end()) or MONEY_BEFORE.search(text, max(start - 6, 0), start):
            self.tally.add_digits(digits, is_quantity=True)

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
