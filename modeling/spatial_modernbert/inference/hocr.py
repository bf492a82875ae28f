"""hOCR, as HTML or XHTML. An HTML parser reads both, and neither fetches nor expands what a DTD declares."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from html.parser import HTMLParser
from typing import NamedTuple

from .given_geometry import GivenPage, Line, lines_to_page
from .given_pages import PageReader, numbered
from .page import InputError

WORDS = {"ocrx_word", "ocr_word"}
LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
# Readings that the engine weighed and did not choose.
REJECTED_TAGS, REJECTED_IDS = ("del", "script", "style"), ("lstm_choices", "timestep", "choice_")


@dataclass(slots=True)
class Element:
    title: str
    pieces: list[str] = field(default_factory=list)
    line: Element | None = None

    def numbers(self, name: str) -> list[float]:
        """One property of the title. A quoted file name may hold anything."""
        found = re.search(rf"(?:^|;) ?{name} ([^;]*)", " ".join(re.sub(r'"[^"]*"', "", self.title).split()))
        return [float(number) for number in found[1].split()] if found else []

    def box(self) -> list[float]:
        if len(box := self.numbers("bbox")) != 4:
            raise InputError(f"an element has no bbox of four numbers in its title {self.title!r:.60}")
        return box


@dataclass
class HocrPage(Element):
    words: list[Element] = field(default_factory=list)
    separators: list[Element] = field(default_factory=list)
    closed: bool = False


class Place(NamedTuple):
    """An open tag, and what it is inside of."""

    tag: str = ""
    page: HocrPage | None = None
    line: Element | None = None
    word: Element | None = None
    rejected: bool = False


class HocrParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pages: list[HocrPage] = []
        self.places = [Place()]
        self.open_tags = Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        classes, element = set(values.get("class", "").split()), Element(values.get("title", ""))
        place = self.places[-1]._replace(tag=tag)
        if "ocr_page" in classes:
            self.pages.append(HocrPage(element.title))
            place = Place(tag, self.pages[-1])
        elif tag in REJECTED_TAGS or values.get("id", "").startswith(REJECTED_IDS):
            place = place._replace(rejected=True)
        elif classes & LINES:
            place = place._replace(line=element)
        elif classes & WORDS and not place.rejected:
            if not place.page:
                raise InputError("it has words outside any element of class ocr_page")
            element.line, place = place.line, place._replace(word=element)
            self.pages[-1].words.append(element)
        elif "ocr_separator" in classes and place.page:
            place.page.separators.append(element)
        self.places.append(place)
        self.open_tags[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        """HTML lets tags such as <p> and <br> stay open; they end with their parent."""
        while self.open_tags[tag]:
            place = self.places.pop()
            self.open_tags[place.tag] -= 1
            if place.page and place.page is not self.places[-1].page:
                place.page.closed = True
            if place.tag == tag:
                break

    def handle_data(self, data: str) -> None:
        place = self.places[-1]
        if (holder := place.word or place.page) and data.strip() and not place.rejected:
            holder.pieces.append(" ".join(data.split()))


def hocr_to_page(page: HocrPage) -> GivenPage:
    if not page.closed:
        raise InputError("the file ends in the middle of this page")
    if page.pieces:
        raise InputError(f"its text {page.pieces[0]!r:.40} is in no element of class ocrx_word, so it has no box")
    lines: dict[int, Line] = {}
    for word in filter(lambda word: word.pieces, page.words):
        parent = word.line or word
        if id(parent) not in lines:
            turns = parent.numbers("textangle")  # anticlockwise
            lines[id(parent)] = Line([], [], -turns[0] if turns else None)
        lines[id(parent)].words.append("".join(word.pieces))
        lines[id(parent)].boxes.append(word.box())
    size = page.box()[2:] if page.numbers("bbox") else [None, None]
    return lines_to_page(list(lines.values()), [separator.box() for separator in page.separators], *size)


def read_hocr(text: str) -> dict[int, PageReader]:
    if "<!ENTITY" in text:
        raise InputError("it declares XML entities of its own, which are not expanded")
    parser = HocrParser()
    try:
        parser.feed(text)  # and no close(), which takes quadratic time over unfinished tags
    except AssertionError as error:
        raise InputError("it has a declaration that is not HTML") from error
    if not parser.pages:
        raise InputError("it is not hOCR: no element has the class ocr_page")
    counts = [re.search(r"\bppageno\s+(\d{1,9})\b", page.title) for page in parser.pages]  # from 0
    pages = zip(counts, parser.pages, strict=True)
    return numbered([(count and int(count[1]) + 1, partial(hocr_to_page, page)) for count, page in pages])
