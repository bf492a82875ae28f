"""Typed decoration that is no text: dot leaders go, and rows of dashes become ruling lines."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .layout import page_to_layout
from .page import Page, centres

DOTS = ".·…․‥"
LEADER = re.compile(f"[{DOTS}]{{4,}}|…{{2,}}[{DOTS}]*")
TYPED_RULE = re.compile(r"[-_=─━═—]{6,}")
SHORTEST_LEADER = 4  # dots; statistical tables print up to three for a missing value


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


def without_leaders(page: Page) -> Page:
    """The page must be upright."""
    if any(LEADER.search(word) and word.strip(DOTS + " ") for word in page.words):
        page = split_off_leaders(page)
    dots = np.array(
        [0 if word.strip(DOTS + " ") else len(word.replace(" ", "")) + 2 * word.count("…") for word in page.words], int
    )
    dropped = np.zeros(len(dots), bool)
    if dots.sum() >= SHORTEST_LEADER:
        dotted = np.flatnonzero(dots)
        runs = page_to_layout(page.select(dotted)).phrases
        long = np.bincount(runs, dots[dotted])[runs] >= SHORTEST_LEADER
        dropped[dotted[long]] = True
        if long.any():
            # A long label leaves room for a dot or two only: those follow it closely and end among the other leaders.
            phrases = page_to_layout(page).phrases
            after_text = np.bincount(phrases, dots == 0)[phrases] > 0
            ends = np.unique(page.boxes[dropped, 2])
            for word in dotted[~long & after_text[dotted]]:
                dropped[word] = np.abs(ends - page.boxes[word, 2]).min() < 0.3 * page.text_height
    typed = np.array([bool(TYPED_RULE.fullmatch(word)) for word in page.words], bool) & (page.angles == 0)
    if not (dropped | typed).any():
        return page
    rules = page.boxes[typed]
    rules[:, 1] = rules[:, 3] = centres(rules)[:, 1]
    return replace(page.select(np.flatnonzero(~(dropped | typed))), rules=np.vstack([page.rules, rules]))
