"""The lines of text around a table, and whether a line repeats one of another page."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from .join_words import gist
from .page import Array, Page
from .plain_text import plain_letters
from .writing_systems import SQUARE, words_to_text


@dataclass(eq=False)
class Line:
    words: list[int]
    text: str
    top: float
    bottom: float
    height: float  # of its type
    page: Page
    phrase_numbers: list[int]  # of all the page's words

    @cached_property
    def phrases(self) -> list[list[int]]:
        return [list(phrase) for _, phrase in groupby(self.words, self.phrase_numbers.__getitem__)]

    @cached_property
    def texts(self) -> list[str]:
        return [words_to_text(phrase, self.page) for phrase in self.phrases]

    @property
    def bold(self) -> bool:
        return self.page.bold is not None and bool(self.page.bold[self.words[0]])

    def is_among(self, known: Container[str]) -> bool:
        return gist(self.text) in known or all(gist(text) in known for text in self.texts)


def words_to_lines(order: Array, numbers: Array, boxes: Array, page: Page, phrase_numbers: list[int]) -> list[Line]:
    """`order` are some of the page's words as they are read, `numbers` their lines and `boxes` their boxes."""
    if not len(order):
        return []
    bounds = np.concatenate([[0], np.flatnonzero(numbers[1:] != numbers[:-1]) + 1, [len(order)]])
    starts, ends, tops, bottoms = bounds[:-1], bounds[1:], boxes[:, 1], boxes[:, 3]
    heights = bottoms - tops
    heights = heights[np.lexsort((heights, np.repeat(starts, ends - starts)))]
    medians = (heights[(starts + ends - 1) // 2] + heights[(starts + ends) // 2]) / 2
    measures = starts, ends, np.minimum.reduceat(tops, starts), np.maximum.reduceat(bottoms, starts), medians
    words = order.tolist()
    texts = [page.words[word] for word in words]
    lines = [
        Line(words[start:end], " ".join(texts[start:end]), top, bottom, height, page, phrase_numbers)
        for start, end, top, bottom, height in zip(*(own.tolist() for own in measures), strict=True)
    ]
    for line in lines:
        if not line.text.isascii() and SQUARE.search(line.text):  # a script that may have no spaces
            line.text = " ".join(line.texts)
    return lines


class Gists:
    """Those of some lines and of their phrases, and the empty one.

    A gist is slow to work out, but it only leaves words out, so a line is looked at only if it has the words.
    """

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines

    @cached_property
    def letters(self) -> list[str]:
        return [plain_letters(line.text) for line in self.lines]

    def __contains__(self, wanted: object) -> bool:
        if not (words := str(wanted).split()):
            return True
        longest = max(words, key=len)
        for line, letters in zip(self.lines, self.letters, strict=True):
            has_words = longest in letters and all(word in letters for word in words)
            if has_words and (gist(line.text) == wanted or any(gist(text) == wanted for text in line.texts)):
                return True
        return False


def count_words(lines: Iterable[Line]) -> int:
    return sum(len(line.words) for line in lines)
