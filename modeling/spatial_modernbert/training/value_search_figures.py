"""Every date and figure on a page, with all that it may mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from ..inference.value_dates import FORMS, MONTH, PrintedDate, calendar_date, text_to_date
from ..inference.value_evidence import Tally
from ..inference.value_glyphs import LETTER
from ..inference.value_numbers import (
    CURRENCY,
    DIGITS,
    GLUED_LEAD,
    GLUED_TAIL,
    LONGEST,
    SCALE,
    Figure,
    digits_to_readings,
    text_to_figure,
)
from ..inference.values import likely_orders
from .value_search_page import Phrase, PhrasedPage
from .value_search_text import Words

DATE_FORMS = FORMS[:-1]  # the last, a day and month in digits, is also how a price looks
HAS_MONTH, DATE_WORDS = re.compile(MONTH, re.IGNORECASE), 6  # as in "3 de mayo de 2021 ,"
MAY_START_DATE = re.compile(rf"(?:(?<!\S)\d\d?(?:st|nd|rd|th|er)?|{MONTH})(?: ?[.,]| del?| of)?$", re.IGNORECASE)
RANGE_DASH = re.compile(r"(?:(?<=[./]\d\d)|(?<=[./]\d{4}))-(?=\d\d?[./]\d\d?[./]\d\d)")
CODE_BEFORE, CODE_AFTER = re.compile(r"[^\W_][-/_]\Z|\d:\Z"), re.compile(r"[-/_:]\d|[-_]\w")
KEY_BEFORE = re.compile(rf"(?:{LETTER}{{3}}|(?i:\bn[or])|[^\w])\Z|\A\Z")
BLANK = "\0"  # stands for each character of a date that has been read


@dataclass(frozen=True)
class DatePlace:
    words: Words
    days: frozenset[date]
    is_plain: bool  # has its own year, and cannot be a code


@dataclass(frozen=True)
class FigurePlace:
    words: Words
    figure: Figure
    ends_phrase: bool


def printed_days(printed: PrintedDate, text: str, years: range, whole: Tally) -> set[date]:
    orders = likely_orders(printed.separator, Tally(), whole) if len(printed.month_days) > 1 else set()
    days = {day for order, day in printed.readings(years) if order in orders or not orders}
    if re.fullmatch(r"\d\d-\d\d-\d\d", text):  # the year may come first
        year, month, day = map(int, text.split("-"))
        days |= set(filter(None, [calendar_date(2000 + year, month, day)]))
    return days


def date_matches(text: str) -> Iterator[tuple[re.Match[str], PrintedDate]]:
    """Where readings overlap, a full year wins, then the first: "May 5, 2026 - June 4" has no 2026-06-04."""
    found = [
        (match, printed) for form in DATE_FORMS for match in form.finditer(text) if (printed := text_to_date(match[0]))
    ]
    taken = bytearray(len(text))
    for match, printed in sorted(found, key=lambda each: (not each[1].year, each[1].has_short_year, each[0].start())):
        start, end = match.span()
        before = text[max(start - 4, 0) : start]
        is_in_code = CODE_BEFORE.search(before) and not re.search(r"(?i)(?:ate|tum|\bdt)-$", before)
        is_in_token = match[0].isdigit() and (before[-1:].isalpha() or re.match(r"[-/]?\w", text[end : end + 2]))
        if not (is_in_code or is_in_token or any(taken[start:end])):
            taken[start:end] = [1] * (end - start)
            yield match, printed


def phrase_dates(phrase: Phrase, whole: Tally) -> tuple[list[DatePlace], str]:
    """Also the phrase's text with its dates blanked, as their days and years are no figures."""
    text, places, years = RANGE_DASH.sub("|", phrase.text), [], range(0)
    rest = list(text)
    for match, printed in sorted(date_matches(text), key=lambda each: -each[0].start()):
        # In "1 March to 31 March 2026" the start borrows its year from the end.
        years = range(printed.year - 1, printed.year + 1) if printed.year else years
        if days := printed_days(printed, match[0], years, whole):
            places.append(DatePlace(phrase.words_at(*match.span()), frozenset(days), printed.is_unmistakable))
        if not match[0].isdigit():
            rest[match.start() : match.end()] = BLANK * len(match[0])
    return places, "".join(rest)


def wrapped_dates(page: PhrasedPage, phrase: Phrase, taken: set[int], whole: Tally) -> Iterator[DatePlace]:
    """Those that name their month and go on in the next line. `taken` are the words of dates that are whole."""
    last = phrase.words[-1]
    for below in page.stacked(last, 1) if last not in taken else []:
        joined = page.phrase([*phrase.words[-DATE_WORDS:], *below.words[:DATE_WORDS]])
        for place in phrase_dates(joined, whole)[0] if HAS_MONTH.search(joined.text) else []:
            if place.is_plain and {last, below.words[0]} <= {*place.words} and taken.isdisjoint(place.words):
                yield place


def digit_runs(text: str, whole: Tally) -> Iterator[tuple[int, int]]:
    """Where thousands are grouped in another way, "2 100.00" may also be a quantity and a price."""
    for run in re.finditer(rf"(?:(?<![\w.])\.)?{DIGITS}", text):
        yield run.span()
        if " " in run[0] and (whole.groupers[","] or whole.groupers["."] or not digits_to_readings(run[0])):
            yield from (part.span() for part in re.compile(r"\S+").finditer(text, *run.span()))


def figure_at(text: str, start: int, end: int) -> tuple[Figure, int, int] | None:
    """The figure around some digits and its range, unless they are part of a code, a time or a longer word."""
    lead, tail = GLUED_LEAD.search(text, max(start - LONGEST, 0), start), GLUED_TAIL.match(text, end)
    first, last = lead.start() if lead else start, tail.end() if tail else end
    has_cents = bool(re.search(r"[.,]\d\d$", text[start:end]))
    before, after = text[max(start - 4, 0) : start], text[end : end + 2]
    has_currency = bool(re.search(CURRENCY, text[first:last]))
    if CODE_AFTER.match(after) and not (has_cents and after[0] == "/"):
        return None
    if not (has_cents or has_currency) and (
        CODE_BEFORE.search(before) or before[-1:].isalpha() or (after[:1].isalpha() and last == end)
    ):
        return None
    if (re.match(SCALE, text[end:last]) and not has_cents) or not (has_currency or KEY_BEFORE.search(before)):
        return None
    if "(" in text[first:start] and ")" not in text[end:last]:  # the bracket is a sentence's
        first = text.index("(", first) + 1
    if re.search(CURRENCY, text[first:start]) and (second := re.search(CURRENCY, text[end:last])):
        last = end + second.start()  # it is the next figure's
    figure = text_to_figure(text[first:last].strip())
    return (figure, first, last) if figure else None


def with_signs_apart(page: PhrasedPage, words: Words, figure: Figure) -> Words:
    """A currency sign at the far side of its column belongs to the figure."""
    if not figure.currency and page.in_phrase(words[0], -1) is None:
        sign = page.beside(words[0], -1)
        if sign is not None and page.in_phrase(sign, -1) is None and re.fullmatch(CURRENCY, page.words[sign]):
            return (sign, *words)
    return words


class PageFigures:
    """`whole` is what the document shows of its conventions."""

    def __init__(self, page: PhrasedPage, whole: Tally) -> None:
        self.dates: dict[date, list[DatePlace]] = {}
        self.figures: dict[Decimal, list[FigurePlace]] = {}
        self.words: set[int] = set()  # of figures, with their signs
        dated: list[DatePlace] = []
        for phrase in page.phrases:
            if not re.search(r"\d", phrase.text):
                continue
            is_lone_figure = re.fullmatch(r"\D{0,2}[\d,]{1,7}(?:\.\d\d)?\W?", phrase.text)  # most of a table
            dates, text = ([], phrase.text) if is_lone_figure else phrase_dates(phrase, whole)
            dated += dates
            for figure, start, end in filter(None, (figure_at(text, *run) for run in digit_runs(text, whole))):
                words = with_signs_apart(page, phrase.words_at(start, end), figure)
                self.words.update(words)
                for size in set(figure.readings.values()):
                    self.figures.setdefault(size, []).append(FigurePlace(words, figure, words[-1] == phrase.words[-1]))
        self.date_words = {word for place in dated if place.is_plain for word in place.words}
        for phrase in page.phrases:
            if MAY_START_DATE.search(phrase.text[-16:]):
                dated += wrapped_dates(page, phrase, self.date_words, whole)
        for place in dated:
            for day in place.days:
                self.dates.setdefault(day, []).append(place)
