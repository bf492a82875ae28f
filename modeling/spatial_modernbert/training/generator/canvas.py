"""A page under construction, in points from the top left."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import numpy as np
from reportlab.pdfbase.pdfmetrics import stringWidth

from ...inference.looks import to_looks, with_shading
from ...inference.page import Page
from ...inference.rules import shading_to_rules
from ..annotated import AnnotatedPage, Record
from .marks import FIRST_MARKER, MARKERS, Mark, marks_to_items, marks_to_pairs, unmarked, with_cell_labels

Box = tuple[float, float, float, float]

FAMILIES = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
SLANT = 0.2  # of an italic, as a tangent
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0  # alignments, as the share of spare room that goes before the text


@cache
def character_width(character: str, font_name: str) -> float:
    return stringWidth(unmarked(character), font_name, 1)


@lru_cache(maxsize=200_000)
def text_width(text: str, font_name: str) -> float:
    return sum(character_width(character, font_name) for character in text)


@dataclass(frozen=True)
class Font:
    family: str
    size: float
    stretch: float = 1.0  # stands in for the world's wider and narrower typefaces
    bold: bool = False
    italic: bool = False

    @property
    def name(self) -> str:
        return FAMILIES[self.family] if self.bold else self.family

    def scaled(self, factor: float, *, bold: bool | None = None) -> Font:
        return replace(self, size=self.size * factor, bold=self.bold if bold is None else bold)

    def width(self, text: str) -> float:
        return text_width(text, self.name) * self.size * self.stretch

    def wrap(self, text: str, width: float, later_width: float | None = None) -> list[list[str]]:
        """Lines of words; a newline in the text forces a break. `later_width` holds from the second line on."""
        lines: list[list[str]] = []
        space = self.width(" ")
        for paragraph in text.split("\n"):
            used = np.inf
            for word in paragraph.split():
                length = self.width(word)
                if used + space + length > (later_width if later_width and len(lines) > 1 else width) + 0.01:
                    lines.append([])
                    used = -space
                lines[-1].append(word)
                used += space + length
        return lines


@dataclass
class Canvas:
    width: float
    height: float
    words: list[str] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    fonts: list[Font] = field(default_factory=list)
    angles: list[int] = field(default_factory=list)
    lines: list[Box] = field(default_factory=list)
    shading: list[Box] = field(default_factory=list)
    tables: list[Record] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    heading: range = range(0)  # the words of the last one
    document_type: str = "other"
    small_scale: float = 1.0

    def mark(
        self,
        text: str,
        role: str,
        label: str | None = None,
        *,
        key: str = "",
        item: int | None = None,
        small: bool = False,
    ) -> str:
        """The text with a new mark on each word. `key` is text that was marked as a key."""
        marker = chr(FIRST_MARKER + len(self.marks))
        self.marks.append(Mark(role, label, self.mark_of(key), item, small))
        return re.sub(r"(?<=\S)(?!\S)", marker, text)

    def mark_of(self, text: str) -> Mark | None:
        """The last one counts, so a key that touches its value is part of the value's word."""
        markers = [] if text.isascii() else MARKERS.findall(text)
        return self.marks[ord(markers[-1]) - FIRST_MARKER] if markers else None

    def place(self, word: str, box: Box, font: Font, angle: int = 0) -> int:
        if mark := self.mark_of(word):
            mark.words.append(len(self.words))
        self.words.append(unmarked(word))
        self.boxes.append(box)
        self.fonts.append(font)
        self.angles.append(angle)
        return len(self.words) - 1

    def write(
        self,
        words: list[str],
        left: float,
        right: float,
        top: float,
        font: Font,
        align: float = LEFT,
        *,
        justify: bool = False,
    ) -> list[int]:
        """Set one line, and return its words' indices."""
        if words and (mark := self.mark_of(words[0])) and mark.small:
            top, font = top + 0.8 * font.size * (1 - self.small_scale), font.scaled(self.small_scale, bold=False)
        widths, space = [font.width(word) for word in words], font.width(" ")
        spare = right - left - sum(widths) - space * (len(words) - 1)
        if justify and len(words) > 1 and spare > 0:
            space, spare = space + spare / (len(words) - 1), 0
        x, indices = left + spare * align, []
        for word, width in zip(words, widths, strict=True):
            indices.append(self.place(word, (x, top, x + width, top + font.size), font))
            x += width + space
        return indices

    def write_upwards(self, words: list[str], left: float, bottom: float, font: Font) -> list[int]:
        indices = []
        for word in words:
            indices.append(self.place(word, (left, bottom - font.width(word), left + font.size, bottom), font, 270))
            bottom -= font.width(word + " ")
        return indices

    def rule(self, left: float, right: float, y: float) -> None:
        self.lines.append((left, y, right, y))

    def upright_rule(self, x: float, top: float, bottom: float) -> None:
        self.lines.append((x, top, x, bottom))

    def frame(self, left: float, top: float, right: float, bottom: float) -> None:
        self.lines += [
            (left, top, right, top),
            (left, bottom, right, bottom),
            (left, top, left, bottom),
            (right, top, right, bottom),
        ]

    def annotated(self) -> AnnotatedPage:
        """The page as our PDF reader would find it."""
        rules = np.vstack(
            [np.array(self.lines).reshape(-1, 4), shading_to_rules(np.array(self.shading).reshape(-1, 4), reach=0.4)]
        )
        bold = np.array([font.bold for font in self.fonts], bool)
        page = Page(
            self.words,
            np.array(self.boxes).reshape(-1, 4),
            self.width,
            self.height,
            np.array(self.angles, int),
            bold,
            rules,
            looks=to_looks(np.array([font.italic for font in self.fonts], bool)),
        )
        return AnnotatedPage(
            with_shading(page, np.array(self.shading).reshape(-1, 4)),
            with_cell_labels(self.tables, self.marks),
            marks_to_pairs(self.marks, self.words),
            marks_to_items(self.marks, self.words),
            self.document_type,
        )
