"""The text around each table of an upright page: its title, and the lines that lead into it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .grid import FoundTable, words_of
from .join_words import NUMBERED_TITLE
from .layout import Layout
from .page import Array, Page, group_hulls, hull
from .plain_text import plain

# In text heights.
FARTHEST_TITLE, FARTHEST_BELOW, FARTHEST_LEAD, WIDEST_LEADING, WIDEST_TAB = 8, 3, 6, 1.0, 5


@dataclass
class Heading:
    title: str | None = None
    lead: list[str] = field(default_factory=list)  # the phrases just above it, nearest first


@dataclass
class Title:
    text: str
    box: Array


def gap_across(boxes: Array, box: Array) -> Array:
    """Negative where they overlap."""
    return np.maximum(boxes[..., 0] - box[2], box[0] - boxes[..., 2])


def phrases_to_titles(phrases: list[Title], begins: Array) -> list[Title]:
    """A phrase goes on with a title that it follows closely, on the same line or the next, unless it begins one."""
    titles: list[Title] = []
    for phrase, is_first in zip(phrases, begins.tolist(), strict=True):
        for title in reversed(titles[-3:]):
            down, across = phrase.box[1] - title.box[3], gap_across(title.box, phrase.box)
            is_label = bool(NUMBERED_TITLE.match(plain(title.text))) and len(title.text.split()) <= 2
            if (is_label or not is_first) and down < WIDEST_LEADING and across < (WIDEST_TAB if down < 0 else 0):
                title.text, title.box = f"{title.text} {phrase.text}", hull(np.array([title.box, phrase.box]))
                break
        else:
            titles.append(phrase)
    return titles


def tables_to_headings(tables: list[FoundTable], title_tags: Array | None, page: Page, layout: Layout) -> list[Heading]:
    """`title_tags` is [words, TITLE_TAGS] of chances, from a model that has learnt them."""
    if not tables:
        return []
    boxes, free = page.places, np.ones(layout.phrases.max() + 1, bool)
    hulls, areas = group_hulls(boxes, layout.phrases), np.array([hull(boxes[words_of(table)]) for table in tables])
    free[layout.phrases[[word for table in tables for word in words_of(table)]]] = False
    starts = np.searchsorted(layout.phrases[layout.order], np.arange(len(free) + 1))

    def text(phrase: int) -> str:
        return " ".join(page.words[word] for word in layout.order[starts[phrase] : starts[phrase + 1]].tolist())

    found = []
    for area in areas:
        ceiling = areas[(areas[:, 3] <= area[1]) & (gap_across(areas, area) < 0), 3].max(initial=-np.inf)
        near = (hulls[:, 3] > area[1] - FARTHEST_LEAD) & (hulls[:, 1] > ceiling) & (hulls[:, 1] < area[1])
        lead = np.flatnonzero(free & near & (gap_across(hulls, area) < 2 * WIDEST_TAB))
        found.append(Heading(lead=[text(phrase) for phrase in lead[::-1].tolist()]))
    if title_tags is None:
        return found
    named = np.flatnonzero(free & (np.bincount(layout.phrases, title_tags[:, 0] - 0.5) < 0))
    begins = title_tags[layout.order[starts[named]], 1:].argmax(1) == 0
    claims = []
    for title in phrases_to_titles([Title(text(phrase), hulls[phrase]) for phrase in named.tolist()], begins):
        over, under = areas[:, 1] - title.box[3], title.box[1] - areas[:, 3]
        costs = np.where((over > -0.5) & (over < FARTHEST_TITLE), over, np.inf)
        if NUMBERED_TITLE.match(plain(title.text)):  # only such a title is set under its table
            costs = np.where((under > -0.5) & (under < FARTHEST_BELOW), under + FARTHEST_TITLE, costs)
        costs += gap_across(areas, title.box).clip(0) / 4
        claims.append((costs.min(), int(costs.argmin()), title.text))
    for cost, table, title_text in sorted(claims):
        if cost < 2 * FARTHEST_TITLE:
            found[table].title = found[table].title or title_text
    return found
