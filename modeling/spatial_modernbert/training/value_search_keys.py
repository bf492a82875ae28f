"""The words that introduce a value, and whether they name its label."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from ..inference.value_glyphs import LETTER
from .value_search_page import PhrasedPage, bare
from .value_search_text import Words

LONGEST_KEY = 5  # words
FIGURE = re.compile(r"\d(?![\d.,]*%)")  # a key may hold a rate
AMOUNT = re.compile(r"\D{0,5}[\d.,' ]*[.,]\d\d(?<!\.\d\d\.\d\d)\D{0,5}")
END_OF_PAIR = re.compile(r"[:•·|;]|,$")
SAME_WORDS = dict.fromkeys(("no", "nr", "num"), "number") | {"ref": "reference", "amt": "amount", "sub": "subtotal"}
EMPTY_WORDS = frozenset("amount name of the".split())  # "Total" names total_amount, and "Vendor" vendor_name


class Fit(IntEnum):
    """How well the words before a place speak for a label."""

    NO_KEY = 0
    SOME_KEY = 1
    SHARES_A_WORD = 2
    HAS_ITS_WORDS = 3  # and more, as "Grand total" and "Total weight" have
    NAMES_IT = 4


class Key(NamedTuple):
    words: Words
    text: str  # with what is glued to the value
    is_above: bool = False
    may_head_a_column: bool = False  # as the "Total" over the line amounts does

    @property
    def has_colon(self) -> bool:
        return self.text.rstrip().endswith(":")


def naming_words(text: str) -> frozenset[str]:
    words = [bare(word) for word in re.findall(rf"{LETTER}+", text.replace("#", " number "))]
    names = frozenset(SAME_WORDS.get(word, word) for word in words)
    names = names - {"total"} if "subtotal" in names else names
    return names - EMPTY_WORDS or names


def key_fit(key: Key | None, label: str) -> Fit:
    if key is None:
        return Fit.NO_KEY
    names, wanted = naming_words(key.text), naming_words(label)
    if wanted and names >= wanted and not key.may_head_a_column:
        return Fit.NAMES_IT if names == wanted else Fit.HAS_ITS_WORDS
    if names & wanted:
        return Fit.SHARES_A_WORD
    return Fit.NO_KEY if key.is_above and not key.has_colon else Fit.SOME_KEY


def key_at_left(page: PhrasedPage, first: int) -> Key | None:
    """The rest of the phrase, or else the phrase before. It starts after any earlier pair's colon or figure."""
    glued = "".join(page.words[first].rpartition(":")[:2])
    glued = glued if re.search(LETTER, glued) or glued == ":" else ""
    words: list[int] = []
    word = page.in_phrase(first, -1) if len(glued) > 1 else page.beside(first, -1)
    while word is not None and len(words) <= LONGEST_KEY:
        has_letters = re.search(LETTER, page.text(words) + glued)
        if FIGURE.search(page.words[word]) or (has_letters and END_OF_PAIR.search(page.words[word])):
            break
        words.insert(0, word)
        # A colon may be set in a column of its own.
        word = page.in_phrase(word, -1) if has_letters or bare(page.words[word]) else page.beside(word, -1)
    text = f"{page.text(words)} {glued}"
    return Key((*words,), text) if re.search(LETTER, text) and len(words) <= LONGEST_KEY else None


def key_above(page: PhrasedPage, words: Words) -> Key | None:
    first = words[0]
    above = page.stacked(first, -1) if page.in_phrase(first, -1) is None else []
    if len(above) != 1 or len(above[0].words) > LONGEST_KEY or re.search(r"\d|:.", above[0].text):
        return None
    # A key that has something at its right has its value there, unless that is the next key of a row.
    after = page.beside(above[0].words[-1], 1)
    if after is not None and above[0].text.endswith(":") and not page.phrases[page.phrase_of[after]].text.endswith(":"):
        return None
    is_amount = bool(AMOUNT.fullmatch(page.text(words)))
    key = Key((*above[0].words,), above[0].text, True, is_amount and not above[0].text.endswith(":"))
    return key if re.search(LETTER, key.text) else None


def find_key(page: PhrasedPage, words: Words, label: str) -> Key | None:
    keys = [key for key in (key_at_left(page, words[0]), key_above(page, words)) if key]
    return max(keys, key=lambda key: (key.has_colon and not key.is_above, key_fit(key, label)), default=None)
