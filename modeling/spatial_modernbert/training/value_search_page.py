"""A page as phrases, in which values are sought and beside which their keys stand."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby

from ..inference.layout import page_to_layout
from ..inference.page import Page, group_hulls
from ..inference.value_glyphs import fold_glyphs

FARTHEST_LINE = 2.5  # text heights between two lines of one value, or a key and the value under it
MOST_LINES = 6  # searched above or below a phrase; another column's lines may lie between its own
SPELT_OUT = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i"})


@lru_cache(maxsize=1 << 16)
def bare(text: str) -> str:
    """Letters and digits, without case or accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", fold_glyphs(text)).casefold()).translate(SPELT_OUT)


@dataclass(frozen=True)
class Phrase:
    words: list[int]  # from left to right
    text: str  # the words with folded glyphs, a space apart
    starts: list[int]  # of each word in `text`

    def words_at(self, start: int, end: int) -> tuple[int, ...]:
        """The words that a range of `text` touches."""
        start += self.text[start] == " "
        return tuple(self.words[bisect_right(self.starts, start) - 1 : bisect_left(self.starts, end)])


class PhrasedPage:
    def __init__(self, page: Page) -> None:
        layout = page_to_layout(page)
        self.words, self.unit = [fold_glyphs(word) for word in page.words], page.text_height
        self.phrase_of: list[int] = layout.phrases.tolist()
        self.order: list[int] = layout.order.tolist()
        self.ranks = {word: rank for rank, word in enumerate(self.order)}
        self.line_of: list[int] = layout.lines.tolist()
        self.hulls = group_hulls(page.boxes, layout.phrases).tolist() if page.words else []  # of each phrase
        self.phrases = [self.phrase(list(words)) for _, words in groupby(self.order, self.phrase_of.__getitem__)]
        self.lines: dict[int, list[int]] = {}  # the phrases of each, from left to right
        for number, phrase in enumerate(self.phrases):
            self.lines.setdefault(self.line_of[phrase.words[0]], []).append(number)

    def phrase(self, words: list[int]) -> Phrase:
        starts = accumulate((len(self.words[word]) + 1 for word in words[:-1]), initial=0)
        return Phrase(words, self.text(words), list(starts))

    @cached_property
    def bare_words(self) -> list[str]:
        return list(map(bare, self.words))

    def text(self, words: Iterable[int]) -> str:
        return " ".join(self.words[word] for word in words)

    def beside(self, word: int, step: int) -> int | None:
        """The word before (-1) or after (1) on its line."""
        if not 0 <= (rank := self.ranks[word] + step) < len(self.order):
            return None
        return self.order[rank] if self.line_of[self.order[rank]] == self.line_of[word] else None

    def in_phrase(self, word: int, step: int) -> int | None:
        other = self.beside(word, step)
        return other if other is not None and self.phrase_of[other] == self.phrase_of[word] else None

    def stacked(self, word: int, step: int) -> list[Phrase]:
        """The phrases directly above (-1) or below (1) a word's phrase."""
        left, top, right, bottom = self.hulls[self.phrase_of[word]]
        reach = FARTHEST_LINE * max(self.unit, bottom - top)
        for distance in range(1, MOST_LINES + 1):
            if found := [
                self.phrases[other]
                for other in self.lines.get(self.line_of[word] + step * distance, [])
                if (box := self.hulls[other])[0] < right and left < box[2]
                if max(box[1] - bottom, top - box[3]) < reach
            ]:
                return found
        return []
