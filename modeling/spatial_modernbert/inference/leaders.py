"""Typed decoration that is no text: dot leaders go, and rows of dashes become ruling lines."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise, repeat

import numpy as np

from .layout import page_to_layout
from .page import Array, Page, centres

DOTS = ".·…․‥"
DOTS_AND_SPACE = DOTS + " "
# Each pattern opens with a plain set of characters, which `re` scans for several times faster than for a repeat.
LEADER = re.compile(f"[{DOTS}](?:[{DOTS}]{{3,}}|(?<=…)…[{DOTS}]*)")
TYPED_RULE = re.compile(r"[-_=─━═—][-_=─━═—]{5,}")
SHORTEST_LEADER = 4  # dots that touch their text
LONGEST_MARK = 7  # dots or dashes that stand alone in a cell, for a missing value


def split_off_leaders(page: Page) -> Page:
    """Make a leader that touches its text a word of its own, sharing the box out by rough character widths."""
    sources, words, boxes = [], [], []
    for index, (word, (x0, y0, x1, y1)) in enumerate(zip(page.words, page.boxes.tolist(), strict=True)):
        parts = [part for part in re.split(f"({LEADER.pattern})", word) if part.strip()]
        edges = np.cumsum([0] + [len(part) * (0.5 if LEADER.match(part) else 1) for part in parts])
        edges = x0 + (x1 - x0) * edges / edges[-1]
        sources += [index] * len(parts)
        words += [part.strip() for part in parts]
        boxes += [(left, y0, right, y1) for left, right in pairwise(edges)]
    return replace(page.select(np.array(sources)), words=words, boxes=np.array(boxes))


def find_leaders(page: Page) -> Array:
    dots, rests = np.zeros(len(page.words), int), list(map(str.strip, page.words, repeat(DOTS_AND_SPACE)))
    if not all(rests):
        for index in [index for index, rest in enumerate(rests) if not rest]:
            dots[index] = len(page.words[index].replace(" ", "")) + 2 * page.words[index].count("…")
    leaders = np.zeros(len(dots), bool)
    if dots.sum() < SHORTEST_LEADER:
        return leaders
    dotted, phrases = np.flatnonzero(dots), page_to_layout(page).phrases
    runs = page_to_layout(page.select(dotted)).phrases
    lengths, beside_text = np.bincount(runs, dots[dotted])[runs], np.bincount(phrases, dots == 0)[phrases[dotted]] > 0
    leaders[dotted] = lengths >= np.where(beside_text, SHORTEST_LEADER, LONGEST_MARK + 1)
    if leaders.any():
        # A long label leaves room for a dot or two only: those follow it closely and end among the other leaders.
        ends = np.unique(page.boxes[leaders, 2])
        for word in dotted[beside_text & ~leaders[dotted]]:
            leaders[word] = np.abs(ends - page.boxes[word, 2]).min() < 0.3 * page.text_height
    return leaders


def find_typed_rules(page: Page) -> Array:
    """A few dashes on a line with other words mark a missing value."""
    typed = np.array([bool(TYPED_RULE.fullmatch(word)) for word in page.words], bool) & (page.angles == 0)
    if not typed.any():
        return typed
    lines, lengths = page_to_layout(page).lines, np.array([len(word) for word in page.words])
    return typed & ((np.bincount(lines, ~typed)[lines] == 0) | (lengths > LONGEST_MARK))


def without_leaders(page: Page) -> Page:
    """The page must be upright."""
    text = "\n".join(page.words)
    if LEADER.search(text) and any(LEADER.search(word) and word.strip(DOTS_AND_SPACE) for word in page.words):
        page = split_off_leaders(page)
    typed = find_typed_rules(page) if TYPED_RULE.search(text) else np.zeros(len(page.words), bool)
    if not (dropped := find_leaders(page) | typed).any():
        return page
    rules = page.boxes[typed]
    rules[:, 1] = rules[:, 3] = centres(rules)[:, 1]
    return replace(page.select(np.flatnonzero(~dropped)), rules=np.vstack([page.rules, rules]))
