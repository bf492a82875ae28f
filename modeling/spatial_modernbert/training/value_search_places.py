"""Every place in a document at which a value is printed, in any spelling."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import OSA

from ..inference.page import Page
from ..inference.unit_notes import sign_to_currency
from ..inference.value_dates import text_to_date
from ..inference.value_evidence import Evidence
from ..inference.value_glyphs import fold_glyphs
from ..inference.value_numbers import CURRENCY, Figure, text_to_figure
from ..inference.value_types import DATE_LABELS, IDENTIFIER, IDENTIFIER_HEADING, NUMBER_LABELS, SUM_LABELS, TEXT_LABELS
from .value_search_figures import FigurePlace, PageFigures
from .value_search_page import PhrasedPage, bare
from .value_search_text import Words, find_spelt, is_code, nearest_text

Meaning = TypeVar("Meaning", date, Decimal)
ABSENT = "it is not on the pages"
LEAST_PADDED = 3  # digits, for 417 to be the 00417 whose zeros a spreadsheet dropped
WORDY = 8  # letters and digits; a longer name is not printed twice by accident


class Place(NamedTuple):
    page: int  # index among the pages
    words: Words


class Found(NamedTuple):
    places: list[Place]
    reason: str = ABSENT  # why there are none
    is_wordy: bool = False  # so that each place is the same thing again, and not an equal amount or date
    is_misread: bool = False


def least_doubted(places: Iterable[tuple[int, Place]]) -> list[Place]:
    doubts = {place: doubt for doubt, place in places}
    least = min(doubts.values(), default=0)
    return [place for place, doubt in doubts.items() if doubt == least]


def is_negative(figure: Figure) -> bool:
    return figure.sign in ("-", "()")


def figure_doubt(place: FigurePlace, size: Decimal, wanted: Figure, label: str) -> int | None:
    """How unlike the wanted figure one of the same size is printed. None if it cannot be that figure."""
    figure = place.figure
    is_money = label in SUM_LABELS or bool(wanted.currency) or size.as_tuple().exponent == -2
    is_bare = figure.digits.isdigit() and not (figure.currency or figure.is_percent)
    is_padded = bool(re.match(r"0\d+$", figure.digits))
    if (figure.is_percent and label in SUM_LABELS) or (is_money and is_bare and (is_padded or not place.ends_phrase)):
        return None
    if is_padded and len(wanted.digits) < LEAST_PADDED:
        return None
    has_three_decimals = figure.is_open and size == min(figure.readings.values())
    return (
        2 * (figure.is_percent != wanted.is_percent)
        + 2 * (has_three_decimals and size.as_tuple().exponent != -3)
        + 2 * (is_padded or (is_bare and is_money and not wanted.digits.isdigit()))
        + (is_negative(figure) != is_negative(wanted) and not figure.side)
    )


def by_one_meaning(meanings: Iterable[Meaning], find: Callable[[Meaning], list[Place]]) -> Found:
    """05/03/2026 and 1.234 have two meanings each. The pages settle it if they print only one, or the same digits."""
    found = {meaning: own for meaning in sorted(set(meanings)) if (own := find(meaning))}
    each = list(map(set, found.values()))
    shared = [place for place in next(iter(found.values()), []) if all(place in places for places in each)]
    if found and not shared:
        return Found([], f"it may mean {' or '.join(map(str, found))}, and both are printed")
    return Found(shared)


class DocumentSearch:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = list(map(PhrasedPage, pages))

    @cached_property
    def printed(self) -> list[PageFigures]:
        evidence = Evidence()
        for page in self.pages:
            evidence.observe([page.words[word] for word in page.order])
        return [PageFigures(page, evidence.tally) for page in self.pages]

    def date_places(self, day: date) -> list[Place]:
        return least_doubted(
            (not place.is_plain, Place(index, place.words))
            for index, printed in enumerate(self.printed)
            for place in printed.dates.get(day, [])
        )

    def figure_places(self, size: Decimal, wanted: Figure, label: str, *, only_padded: bool = False) -> list[Place]:
        return least_doubted(
            (doubt, Place(index, place.words))
            for index, printed in enumerate(self.printed)
            for place in printed.figures.get(size, [])
            if (doubt := figure_doubt(place, size, wanted, label)) is not None
            if not only_padded or re.fullmatch(r"0\d+", place.figure.digits)
        )

    def text(self, value: str, *, misread: bool = False) -> Found:
        places = [
            Place(index, words)
            for index, page in enumerate(self.pages)
            for words in find_spelt(page, value, misread=misread)
            if not value.isdigit() or self.printed[index].date_words.isdisjoint(words)
        ]
        return Found(places, is_wordy=len(bare(value)) >= WORDY and not is_code(value), is_misread=misread)

    def currency(self, value: str) -> Found:
        """The sign on an amount is part of that amount."""
        wanted = sign_to_currency(value)
        places = [
            Place(index, (word,))
            for index, page in enumerate(self.pages)
            for word in page.order
            if sign_to_currency(page.words[word].rpartition(":")[2].strip("()[],")) == wanted
            if word not in self.printed[index].words
        ]
        return Found(places, "it is not printed apart from an amount")

    def find(self, label: str, value: str) -> Found:
        value = " ".join(fold_glyphs(value).split())
        if re.fullmatch(CURRENCY, value) and (label == "currency" or not value.isalpha()):
            return self.currency(value)
        is_text = label in TEXT_LABELS or (
            label not in NUMBER_LABELS and bool(IDENTIFIER_HEADING.search(label.replace("_", " ")))
        )
        dated, figure = text_to_date(value), text_to_figure(value)
        if dated and not is_text and label not in NUMBER_LABELS and (dated.is_unmistakable or label in DATE_LABELS):
            days = [day for _, day in dated.readings()]
            found = by_one_meaning(days, self.date_places)
            if found.places or found.reason != ABSENT or (found := self.text(value)).places:
                return found
            return self.absent(self.nearest_date(days))
        if figure and not is_text and (label in NUMBER_LABELS or not (figure.suffix or IDENTIFIER.fullmatch(value))):
            found = by_one_meaning(figure.readings.values(), lambda size: self.figure_places(size, figure, label))
            may_be_code = value.isdigit() and label not in NUMBER_LABELS
            if found.places or found.reason != ABSENT or (may_be_code and (found := self.text(value)).places):
                return found
            return self.absent(self.nearest_figure(max(figure.readings.values())))
        if (found := self.text(value)).places or (found := self.text(value, misread=True)).places:
            return found
        is_integer = re.fullmatch(r"[1-9][0-9]*", value)
        if figure and is_integer and (places := self.figure_places(Decimal(value), figure, "", only_padded=is_text)):
            return Found(places)
        hints = [(*hint, index) for index, page in enumerate(self.pages) if (hint := nearest_text(page, value))]
        return self.absent(max(hints, key=lambda hint: hint[0])[1:] if hints else None)

    def absent(self, nearest: tuple[str, int] | None) -> Found:
        return Found([], f'{ABSENT}; the nearest is "{nearest[0]}" on page {nearest[1] + 1}' if nearest else ABSENT)

    def nearest_date(self, days: list[date]) -> tuple[str, int] | None:
        """The closest in time, unless one has the day and month swapped."""
        near = [
            (0 if (day.year, day.day, day.month) == wanted.timetuple()[:3] else abs(day - wanted).days, index, places)
            for index, printed in enumerate(self.printed)
            for day, places in printed.dates.items()
            for wanted in days
        ]
        if not near:
            return None
        _, index, places = min(near, key=lambda entry: entry[:2])
        return self.pages[index].text(places[0].words), index

    def nearest_figure(self, size: Decimal) -> tuple[str, int] | None:
        """One that is rounded otherwise, or a slip of the finger away."""
        near = [
            (abs(other - size), index, places[0].words)
            for index, printed in enumerate(self.printed)
            for other, places in printed.figures.items()
            if 100 * abs(other - size) <= size or (size >= 10 and OSA.distance(f"{other:.2f}", f"{size:.2f}") == 1)
        ]
        if not near:
            return None
        _, index, words = min(near)
        return self.pages[index].text(words), index
