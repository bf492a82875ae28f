"""Phrases to words: the reader gives the characters, and the ink gives their boxes."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .ocr_engine import StripReading, read_strips
from .page import ASCENT, Array, Page
from .picture_phrases import CAPITAL_HEIGHT, Phrase
from .picture_pose import cut_strip, weighted_quantile
from .picture_separators import with_separators_settled

# In font sizes.
ABOVE, BELOW, BESIDE = 0.92, 0.27, 0.3  # the strip that is read, from the baseline and the ink
SECOND_MARGIN = 0.15
SIDE_BEARING = 0.04
SMALL_LETTER_HEIGHT = 0.5
SIZE_TOLERANCE = 0.13  # sizes are measured to a pixel or two; within this share they are the page's usual one

SMALL_LETTERS = re.compile(r"[acegmnopqrsuvwxyz.,:;-]+")
LIKE_DOLLAR_SIGNS = ("S", "s", "§", "Š", "Ş", "Ș", "Ś", "③")
LEAST_STRAY_CHANCE = 0.6
SPELLINGS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)} | {ord("★"): "*"}


def phrase_to_strip(grey: Array, phrase: Phrase, margin: float) -> Array:
    """Its sides and its `margin`, in font sizes, are blank, so that a neighbour or a rule is not read into it."""
    x, size = float(np.mean(phrase.ends)) - 0.5, phrase.size
    middle = x, float(phrase.baseline_at(x)) - (ABOVE - BELOW) / 2 * size
    strip = cut_strip(grey, middle, np.ptp(phrase.ends) + 4, (ABOVE + BELOW) * size, math.degrees(phrase.slope))
    margins = [(round(margin * size),) * 2, (round((BESIDE + 2 * margin) * size),) * 2]
    return np.pad(strip, margins, constant_values=np.median(strip))


def spell_dashes(phrase: Phrase) -> str:
    lengths = np.diff(phrase.marks)[:, 0] / phrase.size
    return "".join("—" if length > 0.75 else "–" if length > 0.44 else "-" for length in lengths)


def is_space(around: str, chance: float, gap: float, after_dot: bool) -> bool:
    """From the two characters before a place and the one after, the reader's chance of a space, and the gap there.

    `after_dot` says whether the ink before the gap is a dot.
    """
    # A point stands clear of its digits in most fonts, and far from them on a typewriter, where it can fade away.
    if re.search(r"\d[.,]\d?$", around):
        return (chance > 0.5 and not 0 < gap < 0.17) or (after_dot and gap > 0.65)
    return chance > 0.4 or (chance > 0.1 and gap > 0.25) or gap > 0.8 or "|" in around[-2:]


def phrase_to_words(phrase: Phrase, reading: StripReading) -> list[tuple[str, Phrase]]:
    places, gaps, middles = reading.places, phrase.gaps, (phrase.marks[1:, 0] + phrase.marks[:-1, 1]) / 2
    firsts, cuts = np.searchsorted(middles, places), [(0, float(phrase.ends[0]))]
    for index in range(1, len(places)):
        between = np.arange(firsts[index - 1], firsts[index])
        if len(between):
            mark = between[gaps[between].argmax()]
            gap, x, after_dot = gaps[mark], middles[mark], phrase.heights[mark, 0] < 0.3 * phrase.size
        else:  # the letters touch, or an underline joins them
            gap, x, after_dot = 0, places[index - 1 : index + 1].mean(), False
        around = reading.text[max(index - 2, 0) : index + 1]
        if is_space(around, reading.spaces[index], gap, after_dot) and cuts[-1][1] < x < phrase.ends[1]:
            if not ((phrase.marks[:, 1] > cuts[-1][1]) & (phrase.marks[:, 0] < x)).any():
                continue  # a word needs some ink for its box
            cuts.append((index, x))
    words = []
    for (start, left), (end, right) in pairwise([*cuts, (len(places), phrase.ends[1])]):
        part = phrase.part(np.flatnonzero((phrase.marks[:, 1] > left) & (phrase.marks[:, 0] < right)))
        part = replace(part, marks=part.marks.clip(left, right))
        words.append((with_minus_signs(reading.text[start:end].translate(SPELLINGS), part), part))
    return words


def with_minus_signs(text: str, word: Phrase) -> str:
    """The reader can pass over one that the ink shows. A speck is not as slender."""
    slender = word.dashes & (np.diff(word.marks)[:, 0] > -2.5 * np.diff(word.heights)[:, 0])
    before, after = slender[0] and text[0].isdigit(), slender[-1] and text[-1].isdigit()
    return "-" * bool(before) + text + "-" * bool(after)


def with_dollar_signs(texts: list[str], words: list[Phrase]) -> list[str]:
    """The reader can miss the thin stroke of one that stands alone. It is taller than an S, and seldom the only one."""
    if not any("$" in text for text in texts):
        return texts
    return [
        "$" if text in LIKE_DOLLAR_SIGNS and np.ptp(word.heights) > 1.03 * CAPITAL_HEIGHT * word.size else text
        for text, word in zip(texts, words, strict=True)
    ]


def is_text(phrase: Phrase, reading: StripReading) -> bool:
    """What the finder took for text counts however badly it reads."""
    if phrase.found:
        return bool(reading.text)
    meant = any(character.isalnum() or character in "$€£¥₹%" for character in reading.text)
    return meant and reading.confidence > LEAST_STRAY_CHANCE


def phrases_to_readings(grey: Array, phrases: list[Phrase]) -> list[StripReading]:
    """Places are in pixels of the picture. A phrase that reads as nothing is tried again with more paper around it."""

    def read(chosen: list[Phrase], margin: float) -> list[StripReading]:
        strips = [phrase_to_strip(grey, phrase, margin) for phrase in chosen]
        return [
            replace(reading, places=np.mean(phrase.ends) + (reading.places - 0.5) * strip.shape[1])
            for phrase, strip, reading in zip(chosen, strips, read_strips(strips), strict=True)
        ]

    readings = read(phrases, 0)
    empty = [index for index, reading in enumerate(readings) if not reading.text]
    for index, second in zip(empty, read([phrases[index] for index in empty], SECOND_MARGIN), strict=True):
        readings[index] = second
    return with_separators_settled(readings)


def read_phrases(grey: Array, phrases: list[Phrase]) -> tuple[Page, float]:
    """The words of level phrases, and how well they read, from 0 to 1."""
    words = [phrase for phrase in phrases if phrase.dashes.all()]
    texts, sizes = list(map(spell_dashes, words)), [word.size for word in words]
    phrases = [phrase for phrase in phrases if not phrase.dashes.all()]
    readings = phrases_to_readings(grey, phrases)
    for phrase, reading in zip(phrases, readings, strict=True):
        if is_text(phrase, reading):
            is_small = SMALL_LETTERS.fullmatch(reading.text) and phrase.heights.max() > 0.6 * phrase.size
            for text, word in phrase_to_words(phrase, reading):
                texts.append(text)
                words.append(word)
                sizes.append(phrase.size * (CAPITAL_HEIGHT / SMALL_LETTER_HEIGHT if is_small else 1))
    boxes = words_to_boxes(words, np.array(sizes))
    page = Page(with_dollar_signs(texts, words), boxes, grey.shape[1], grey.shape[0], np.zeros(len(words), int))
    return page, float(np.mean([reading.confidence for reading in readings] or [0]))


def words_to_boxes(words: list[Phrase], sizes: Array) -> Array:
    """As a PDF's: one font size high, set from the baseline."""
    if not words:
        return np.zeros((0, 4))
    lefts, rights = np.array([word.ends for word in words]).T
    usual = weighted_quantile(sizes, rights - lefts)
    sizes = np.where(np.abs(sizes / usual - 1) < SIZE_TOLERANCE, usual, sizes)
    tops = np.array([word.baseline_at(word.marks.mean()) for word in words]) - ASCENT * sizes
    return np.column_stack([lefts - SIDE_BEARING * sizes, tops, rights + SIDE_BEARING * sizes, tops + sizes])
