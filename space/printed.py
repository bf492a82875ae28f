"""What a document's pages print, and where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from spatial_modernbert.inference.arranging import arranged
from spatial_modernbert.inference.document import Span
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import InputError, Page, centres, hull, turned_boxes, within
from spatial_modernbert.inference.page_tables import rounded
from spatial_modernbert.inference.values import Evidence
from spatial_modernbert.inference.writing_systems import words_to_text
from spatial_modernbert.training.value_search_places import DocumentSearch

NOWHERE = [0.0, 0.0, 0.0, 0.0]


@dataclass(frozen=True)
class Place:
    page: int
    words: list[int]
    bbox: list[float]


def overlap(one: Span | Place, other: Span | Place) -> bool:
    """A cell that was typed in and its line item's part have no words, and share a box. A typed field has no box."""
    if one.page != other.page:
        return False
    if not (one.words or other.words):
        return one.bbox == other.bbox and one.bbox != NOWHERE
    return not set(one.words or ()).isdisjoint(other.words or ())


def find_runs(search: DocumentSearch, text: str, label: str | None) -> list[list[int]]:
    """A figure or a date may be typed in another form than the printed one."""
    return [list(place.words) for place in search.find(label or "", text).places]


class Printed:
    def __init__(self, pages: dict[int, Page]) -> None:
        self.pages = pages  # those that have words, by number
        self.searches: dict[int, DocumentSearch] = {}
        self.found: dict[tuple[int, str, str | None], list[Place]] = {}  # an undo makes each correction again

    def search(self, number: int) -> DocumentSearch:
        if number not in self.searches:
            self.searches[number] = DocumentSearch([arranged(self.pages[number])])
        return self.searches[number]

    def reading_order(self, number: int) -> list[int]:
        return page_to_layout(arranged(self.pages[number])).order.tolist()

    @cached_property
    def evidence(self) -> Evidence:
        """Of the decimal mark and the order of day and month, as the pipeline gathered it."""
        evidence = Evidence()
        for number, page in self.pages.items():
            evidence.observe([page.words[word] for word in self.reading_order(number)])
        return evidence

    def place(self, number: int, words: Sequence[int]) -> Place:
        page = self.pages[number]
        return Place(number, list(words), rounded(hull(page.boxes[list(words)]), page))

    def direction(self, number: int) -> int:
        """Of the page's text, in quarter turns clockwise."""
        return self.pages[number].main_direction if number in self.pages else 0

    def upright(self, span: Span | Place) -> list[float]:
        """Its box once its page is turned so that rows run from left to right."""
        if not (quarters := self.direction(span.page)):
            return span.bbox
        page = self.pages[span.page]
        return turned_boxes(np.array([span.bbox]), page.width, page.height, -quarters)[0].tolist()

    def as_it_lies(self, number: int, upright: Sequence[float]) -> list[float]:
        """The inverse of `upright`."""
        page = self.pages[number].upright()
        return rounded(turned_boxes(np.array([upright]), page.width, page.height, self.direction(number))[0], page)

    def text(self, place: Span | Place) -> str:
        return words_to_text(place.words or (), self.pages[place.page])

    def within(self, number: int, bbox: Sequence[float]) -> Place:
        middles = centres(self.pages[number].boxes) if number in self.pages else np.zeros((0, 2))
        inside = within(middles, np.array(bbox))
        if not inside.any():
            raise InputError("No word was read in that part of the page")
        return self.place(number, [word for word in self.reading_order(number) if inside[word]])

    def on_page(self, number: int, text: str, label: str | None) -> list[Place]:
        if (number, text, label) not in self.found:
            runs = find_runs(self.search(number), text, label) if number in self.pages else []
            self.found[number, text, label] = [self.place(number, run) for run in runs]
        return self.found[number, text, label]

    def anywhere(self, text: str, label: str | None) -> list[Place]:
        return [place for number in self.pages for place in self.on_page(number, text, label)]

    def around(self, span: Span, text: str) -> Place | None:
        """Where the text is printed in the span's own words, or in some of them and their neighbours."""
        if not span.words:
            return None
        if self.text(span) == text:
            return self.place(span.page, span.words)
        # The lines of a wrapped text are not neighbours in the order of the whole page.
        own_words = arranged(self.pages[span.page].select(np.array(span.words)))
        if runs := find_runs(DocumentSearch([own_words]), text, span.label):
            return self.place(span.page, [span.words[word] for word in runs[0]])
        return next((place for place in self.on_page(span.page, text, span.label) if overlap(place, span)), None)

    def may_be_misread(self, span: Span, text: str) -> bool:
        """Whether OCR may have made the span's text out of this one."""
        is_scan = bool(span.words) and "ocr" in (self.pages[span.page].text_source or "")
        return is_scan and Levenshtein.distance(span.text, text) == 1
