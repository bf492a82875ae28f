"""Mirrors the parts of a page whose columns run from right to left, so that the model finds each stub on the left."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from .layout import Layout, page_to_layout
from .page import Array, Page, centres, group_hulls
from .right_to_left import THOUSANDS, has_right_to_left, phrase_words, with_phrases_as_read, word_classes
from .writing_systems import LEAST_SHARE, backward_share, count_letters

CLEAR_SHARE = 2 / 3  # of rows or of letters, for them to settle a direction
FEWEST_ROWS = 3
WIDEST_GROUP_SPACE = 0.4  # text heights between the thousands of a figure


def label_side(page: Page) -> int:
    """-1 where the rows clearly have their labels left of their figures, 1 where right of them, and else 0."""
    layout, sides = page_to_layout(page), []
    middles = centres(group_hulls(page.boxes, layout.phrases))[:, 0]
    for _, phrases in groupby(phrase_words(layout), lambda words: layout.lines[words[0]]):
        texts = {layout.phrases[words[0]]: "".join(page.words[word] for word in words) for words in phrases}
        letters = {phrase: sum(map(str.isalpha, text)) for phrase, text in texts.items()}
        figures = [phrase for phrase, text in texts.items() if not letters[phrase] and any(map(str.isdigit, text))]
        if figures and any(letters.values()):
            sides.append(1 if middles[max(letters, key=letters.__getitem__)] > middles[figures].mean() else -1)
    return next((side for side in (-1, 1) if sides.count(side) >= max(CLEAR_SHARE * len(sides), FEWEST_ROWS)), 0)


def script_sections(page: Page, layout: Layout) -> list[Array]:
    """The words, cut at blank lines where the script changes. Two rows or an upright rule are never cut apart."""
    hulls, (x0, y0, x1, y1) = group_hulls(page.boxes, layout.lines), page.rules.T
    is_row = layout.phrase_counts() > 1
    sections: list[tuple[bool, list[int]]] = []
    band: list[int] = []
    for line, words in groupby(layout.order.tolist(), layout.lines.__getitem__):
        band += words
        if line + 1 < len(hulls):
            bottom, top = hulls[line, 3], hulls[line + 1, 1]
            is_walled = ((x0 == x1) & (y0 < bottom) & (y1 > top)).any()
            if top - bottom < page.text_height or is_row[line : line + 2].all() or is_walled:
                continue
        forwards, backwards = count_letters([page.words[word] for word in band])
        if not forwards + backwards and line + 1 < len(hulls):  # such as years, which head what follows
            continue
        if sections and (sections[-1][0] == (backwards > forwards) or not forwards + backwards):
            sections[-1][1].extend(band)
        else:
            sections.append((backwards > forwards, band))
        band = []
    return [np.array(words) for _, words in sections]


def runs_from_the_right(part: Page, otherwise: bool) -> bool:
    """A section goes against its page only where its script and its rows agree."""
    share = backward_share(part.words)
    if otherwise:
        return not (share < 1 - CLEAR_SHARE and label_side(part) < 0)
    return share > CLEAR_SHARE and label_side(part) > 0


def rigid_runs(page: Page, layout: Layout) -> Array:
    """Numbers the runs of words that move as one: phrases, but for tight columns of figures and brackets set apart."""
    order, boxes = layout.order, page.boxes[layout.order]
    words, gaps = [page.words[word] for word in order], boxes[1:, 0] - boxes[:-1, 2]
    classes, apart = word_classes(words), np.diff(layout.phrases[order]) > 0
    for start, end in pairwise([0, *(np.flatnonzero(apart) + 1).tolist(), len(words)]):
        if {*classes[start:end]}.isdisjoint("LR"):
            for first, second in pairwise(place for place in range(start, end) if classes[place] != "N"):
                widest = first + int(gaps[first:second].argmax())
                is_grouped = words[first][-1].isdigit() and THOUSANDS.match(words[second])
                apart[widest] = not (is_grouped and gaps[widest] < WIDEST_GROUP_SPACE * page.text_height)
    for place, pair in enumerate(pairwise(words)):
        is_bracketed = (pair[0] == "(" and classes[place + 1] in "DG") or (pair[1] == ")" and classes[place] in "DG")
        apart[place] &= not (is_bracketed and layout.lines[order[place]] == layout.lines[order[place + 1]])
    return np.append(0, np.cumsum(apart))[layout.ranks]


def as_left_to_right(page: Page) -> Page:
    """An upright page with its words and its columns from left to right, in the order in which they are read."""
    if not has_right_to_left(page):
        return page
    page, share = with_phrases_as_read(page), backward_share(page.words)
    usual = share > LEAST_SHARE and (label_side(page) or share - 0.5) > 0
    layout, boxes, rules = page_to_layout(page), page.boxes.copy(), page.rules.copy()
    runs, sections = rigid_runs(page, layout), script_sections(page, layout)
    shifts = page.width - 2 * centres(group_hulls(page.boxes, runs))[runs, :1]
    seams = [(page.boxes[upper, 3].max() + page.boxes[lower, 1].min()) / 2 for upper, lower in pairwise(sections)]
    rule_sections = np.searchsorted(seams, centres(rules)[:, 1])
    for number, words in enumerate(sections):
        if runs_from_the_right(page.select(words), usual):
            boxes[words, ::2] += shifts[words]
            rules[rule_sections == number, ::2] = page.width - page.rules[rule_sections == number, 2::-2]
    return replace(page, boxes=boxes, rules=rules, looks=None)  # the order of drawing is lost with PDFium's order
