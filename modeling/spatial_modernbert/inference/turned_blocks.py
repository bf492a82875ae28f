"""Finds the tables that lie sideways on an upright page, and sets them upright between its other lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .layout import page_to_layout
from .mirroring import label_side
from .page import Array, Page, centres, group_hulls, hull, turned_boxes, within

FEWEST_ROWS = 3  # lines of two phrases or more
MOST_HEADER_LEVELS = 3  # of sideways column headers, which look like a table's columns from the side
# In text heights.
WIDEST_LEADING = 5  # between the lines of one block
RULE_REACH, HEADER_REACH = 1.5, 4
NARROWEST_OPENING = 3  # between upright lines, for a block to be set there
MARGIN = 9  # around a block that has been set upright: no title is claimed from that far


@dataclass(frozen=True)
class Block:
    quarters: int  # its direction, clockwise
    words: Array
    rules: Array  # both are indices into the page's


def clusters(page: Page, words: Array, others: Array) -> Iterator[Array]:
    """Cuts `words` at wide gaps between their lines, and at gutters that hold some of the points `others`."""
    if len(words) < 2 * FEWEST_ROWS:
        return
    inside = others[within(others, hull(page.boxes[words]))]
    for axis in (1, 0):
        ordered = words[np.argsort(page.boxes[words, axis])]
        ends, starts = np.maximum.accumulate(page.boxes[ordered, axis + 2])[:-1], page.boxes[ordered[1:], axis]
        places = np.sort(inside[:, axis])
        is_cut = np.searchsorted(places, starts) > np.searchsorted(places, ends)
        is_cut |= (starts - ends > WIDEST_LEADING * page.text_height) & bool(axis)
        if is_cut.any():
            for part in np.split(ordered, np.flatnonzero(is_cut) + 1):
                yield from clusters(page, part, inside)
            return
    yield words


def rules_around(area: Array, page: Page) -> Array:
    """Those that lie mostly in the area, which grows by them: a table's rules may reach well past its words."""
    rules, reach = page.rules, RULE_REACH * page.text_height * np.array([-1, -1, 1, 1])
    chosen = np.zeros(len(rules), bool)
    for _ in range(2):
        wider = hull(np.vstack([area, rules[chosen]])) + reach
        shared = np.minimum(rules[:, 2:], wider[2:]) - np.maximum(rules[:, :2], wider[:2])
        chosen = (shared >= 0).all(1) & (2 * shared.sum(1) >= (rules[:, 2:] - rules[:, :2]).sum(1))
    return np.flatnonzero(chosen)


def heads_columns(rows: Array, page: Page, quarters: int) -> bool:
    """Whether most of the rows start or end at a phrase that is theirs alone, and was level before the turn."""
    upright = page.turned(quarters)
    level = upright.select(np.flatnonzero(upright.angles == 0))
    if not level.words:
        return False
    phrases = group_hulls(level.boxes, page_to_layout(level).phrases)
    others, unit = turned_boxes(phrases, upright.width, upright.height, -quarters), page.text_height
    gaps = np.maximum(others[:, 0] - rows[:, 2:3], rows[:, :1] - others[:, 2])
    facing = (gaps < HEADER_REACH * unit) & (others[:, 1] < rows[:, 3:]) & (others[:, 3] > rows[:, 1:2])
    return bool(facing[:, facing.sum(0) == 1].any(1).mean() > 0.5)


def cluster_to_block(page: Page, words: Array, quarters: int) -> Block | None:
    """`page` is turned so that the words are level. Its words of other directions go with a table that they lie in."""
    if np.ptp(centres(page.boxes[words])[:, 1]) < (page.boxes[words, 3] - page.boxes[words, 1]).min() / 4:
        return None  # one line, as in a margin
    layout = page_to_layout(page.select(words))
    counts = layout.phrase_counts()
    rows = group_hulls(page.boxes[words], layout.lines)[counts > 1]
    if len(rows) < FEWEST_ROWS:
        return None
    if counts.max() <= MOST_HEADER_LEVELS and heads_columns(rows, page, quarters):
        return None
    others, rules = np.flatnonzero((page.angles != 0) & (page.angles % 90 == 0)), rules_around(hull(rows), page)
    guests = others[within(centres(page.boxes[others]), hull(np.vstack([rows, page.rules[rules]])))]
    if 2 * len(guests) > len(words):  # the rules are those of a frame around more than this table
        guests = others[within(centres(page.boxes[others]), hull(rows))]
    return Block(quarters, np.append(words, guests), rules) if 2 * len(guests) <= len(words) else None


def find_blocks(page: Page) -> list[Block]:
    """On an upright page. Margin text, stamps and sideways column headers make none."""
    blocks, free = [], np.ones(len(page.words), bool)
    for quarters in (3, 1, 2):
        if np.count_nonzero(page.angles == 90 * quarters) < 2 * FEWEST_ROWS:
            continue
        turned = page.turned(-quarters)
        others = centres(turned.boxes[page.angles == 0])
        for words in list(clusters(turned, np.flatnonzero(free & (turned.angles == 0)), others)):
            if block := cluster_to_block(turned, words, quarters):
                blocks.append(replace(block, words=block.words[free[block.words]]))
                free[block.words] = False
    return [block for block in blocks if len(block.words)]


def with_short_words_turned(page: Page) -> Page:
    """The box of a short word does not show its direction, so it takes that of a line whose edges it shares."""
    sideways = page.angles % 180 == 90
    level = np.flatnonzero(page.angles == 0)
    edges, firsts = np.unique(page.boxes[sideways, ::2], axis=0, return_index=True)
    angles, boxes = page.angles.copy(), page.boxes[level]
    for (x0, x1), angle in zip(edges, page.angles[sideways][firsts], strict=True):
        angles[level[np.abs(boxes[:, ::2] - [x0, x1]).max(1) < 0.05 * (x1 - x0)]] = angle
    guessed = replace(page, angles=angles)
    in_blocks = np.concatenate([level[:0], *(block.words for block in find_blocks(guessed))])
    return replace(page, angles=np.where(np.isin(np.arange(len(angles)), in_blocks), angles, page.angles))


def set_upright(page: Page, block: Block) -> Page:
    """Its words and rules alone. Boxes do not say which way up it is, but labels stand before their figures."""
    part = replace(page.select(block.words), rules=page.rules[block.rules]).turned(-block.quarters)
    if page.text_source == "words" and label_side(part) > 0:
        return replace(part.turned(2), angles=part.angles)
    return part


def nearest_opening(boxes: Array, y: float, unit: float) -> float:
    """The height nearest to `y` at which the page can be cut across without touching a box."""
    boxes, half = boxes[np.argsort(boxes[:, 1])], NARROWEST_OPENING * unit / 2
    tops, bottoms = np.append(-np.inf, np.maximum.accumulate(boxes[:, 3])) + half, np.append(boxes[:, 1], np.inf) - half
    places = np.clip(y, tops, bottoms)[tops <= bottoms]
    return float(places[np.abs(places - y).argmin()])


def with_blocks_upright(page: Page) -> Page:
    """An upright page, made taller so that each sideways table has a strip of its own near where it lay."""
    # OCR reads a sideways label, but loses whole columns of a sideways table, and the rest would look complete.
    if np.count_nonzero(page.angles) < 2 * FEWEST_ROWS or "ocr" in (page.text_source or ""):
        return page
    if page.text_source == "words":
        page = with_short_words_turned(page)
    if not (blocks := find_blocks(page)):
        return page
    boxes, rules, angles, unit = page.boxes.copy(), page.rules.copy(), page.angles.copy(), page.text_height
    width, height, level = page.width, page.height, page.angles == 0
    level[np.concatenate([block.words for block in blocks])] = False
    middles = [centres(page.boxes[block.words])[:, 1].mean() for block in blocks]
    cuts = [nearest_opening(page.boxes[level], middle, unit) for middle in middles]
    order = np.lexsort((middles, cuts)).tolist()
    parts = [set_upright(page, blocks[index]) for index in order]
    areas = np.array([hull(np.vstack([part.boxes, part.rules])) for part in parts])
    growth = np.append(0, np.cumsum(areas[:, 3] - areas[:, 1] + 2 * MARGIN * unit))
    for moved in (boxes, rules):
        moved[:, 1::2] += growth[np.searchsorted(sorted(cuts), centres(moved)[:, 1:])]
    for index, part, area, above in zip(order, parts, areas, growth, strict=False):
        block, shift = blocks[index], np.tile([MARGIN * unit, cuts[index] + above + MARGIN * unit] - area[:2], 2)
        boxes[block.words], rules[block.rules], angles[block.words] = (
            part.boxes + shift,
            part.rules + shift,
            part.angles,
        )
        width = max(width, area[2] + shift[0])
    return replace(page, boxes=boxes, rules=rules, angles=angles, width=float(width), height=float(height + growth[-1]))
