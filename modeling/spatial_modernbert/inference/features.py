"""What the `compact` preset knows of each word beside its text, in text heights; inf means "there is none"."""

from __future__ import annotations

import re
from functools import lru_cache

import numpy as np

from .layout import Layout
from .looks import N_LOOKS, looks_to_features
from .page import Array, Page, centres, group_hulls
from .rules import BLOCK, nearest_walls

# Places on the page. Words that share one are aligned, or walled in by the same rule.
ANCHORS = (
    "x",
    "y",
    "phrase_left",
    "phrase_right",
    "phrase_x",
    "wall_left",
    "wall_right",
    "wall_top",
    "wall_bottom",
    "order",
)
N_GAPS = 34
N_NEIGHBOURS = 8
SHAPES = tuple(
    re.compile(pattern)
    for pattern in (
        r"^\W*\d[\d.,]*\W*$",
        r"\d",
        r"^\W*(19|20)\d\d\W*$",
        r"^[^\w]+$",
        r"^[$€£¥₹]",
        r"%",
        r"^[(\[]",
        r"[)\]]$",
        r":$",
        r"[,;/&-]$",
        r"\.$",
        r"^[-‐-―−]+$",
        r"^[•·▪■●○◦\ue000-\uf8ff]$",
    )
)
N_TRAITS = len(SHAPES) + 8


@lru_cache(maxsize=65536)
def word_shape(word: str) -> tuple[bool, ...]:
    return (*(bool(shape.search(word)) for shape in SHAPES), word[:1].islower(), word[:1].isupper(), word.isupper())


def phrases_above_and_below(boxes: Array, usable: Array) -> Array:
    """The nearest phrase over and under each phrase that overlaps it sideways: [2, phrases], -1 for none."""
    nearest, middles = np.empty((2, len(boxes)), int), centres(boxes)[:, 1]
    for start in range(0, len(boxes), BLOCK):
        block = slice(start, start + BLOCK)
        overlap = np.minimum(boxes[block, 2:3], boxes[:, 2]) - np.maximum(boxes[block, :1], boxes[:, 0])
        offsets = middles - middles[block, None]
        for side, distances in enumerate((-offsets, offsets)):
            facing = (overlap > 0) & (distances > 0.5) & usable
            # On one line, the phrase with the largest overlap wins.
            nearest[side, block] = np.where(
                facing.any(1), np.where(facing, distances - overlap / 200, np.inf).argmin(1), -1
            )
    return nearest


def page_to_features(page: Page, layout: Layout) -> dict[str, Array]:
    """`anchors`, `gaps`, `traits`, `looks` and `neighbours` (word indices, -1 for none), with a row for each word."""
    count = len(page.words)
    if not count:
        sizes = {"anchors": len(ANCHORS), "gaps": N_GAPS, "traits": N_TRAITS, "neighbours": N_NEIGHBOURS}
        return {
            name: np.zeros((0, size), np.int64 if name == "neighbours" else np.float32)
            for name, size in (sizes | {"looks": N_LOOKS}).items()
        }
    origin = np.tile(page.boxes[:, :2].min(0), 2)
    boxes, rules = ((values - origin) / page.text_height for values in (page.boxes[layout.order], page.rules))
    lines, angles, middles = layout.lines[layout.order], page.angles[layout.order], centres(boxes)
    sides, floors = nearest_walls(middles, rules, axis=0), nearest_walls(middles, rules, axis=1)

    # From here on words are in reading order, and a ruling line ends a phrase as a wide gap does.
    walled = sides[:-1, 1, 0] < middles[1:, 0]
    opens = np.append(True, (np.diff(layout.phrases[layout.order]) != 0) | walled)
    phrase, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    lasts = np.append(firsts[1:], count) - 1
    phrase_boxes = group_hulls(boxes, phrase)
    above, below = phrases_above_and_below(phrase_boxes, angles[firsts] % 90 == 0)[:, phrase]
    own, line_boxes = phrase_boxes[phrase], group_hulls(boxes, lines)
    same_line = np.diff(lines) == 0
    has_left, has_right = np.append(False, same_line), np.append(same_line, False)
    spaces = np.where(same_line, boxes[1:, 0] - boxes[:-1, 2], np.inf)
    space_left, space_right = np.append(np.inf, spaces), np.append(spaces, np.inf)
    line_steps = np.diff(np.bincount(lines, middles[:, 1]) / np.bincount(lines))

    def offsets_to(others: Array) -> Array:
        shift = phrase_boxes[others] - own
        offsets = np.column_stack([shift[:, 0], shift[:, 2], centres(shift)])
        return np.where(others[:, None] >= 0, offsets, np.inf)

    gaps = [
        boxes[:, 2:] - boxes[:, :2],
        space_left,
        space_right,
        own[:, 2] - own[:, 0],
        (boxes - own)[:, [0, 2]],
        space_left[firsts[phrase]],
        space_right[lasts[phrase]],
        (own - line_boxes[lines])[:, [0, 2]],
        boxes[:, 2].max() - own[:, 2],
        np.append(np.inf, line_steps)[lines],
        np.append(line_steps, np.inf)[lines],
        np.bincount(lines[firsts])[lines],
        offsets_to(above),
        offsets_to(below),
        sides[:, :, 0] - own[:, [0, 2]],
        floors[:, :, 0] - boxes[:, [1, 3]],
        (floors[:, :, 1:] - own[:, None, [0, 2]]).reshape(count, 4),
        # Off-centre in a ruled cell, sideways and upwards; and how far its left wall reaches above the word.
        sides[:, :, 0].mean(1) - centres(own)[:, 0],
        floors[:, :, 0].mean(1) - middles[:, 1],
        sides[:, 0, 1] - middles[:, 1],
    ]
    positions = np.arange(count)
    anchors = [middles, own[:, [0, 2]], centres(own)[:, 0], sides[:, :, 0], floors[:, :, 0], positions]
    bold = np.zeros(count) if page.bold is None else page.bold[layout.order]
    shapes = np.array([word_shape(page.words[i]) for i in layout.order.tolist()])
    traits = [shapes, bold, np.full(count, page.bold is not None), angles != 0, opens, np.append(opens[1:], True)]
    neighbours = np.column_stack(
        [
            np.where(has_left, positions - 1, -1),
            np.where(has_right, positions + 1, -1),
            firsts[phrase],
            lasts[phrase],
            np.where(has_right[lasts[phrase]], lasts[phrase] + 1, -1),
            np.where(above >= 0, firsts[above], -1),
            np.where(above >= 0, lasts[above], -1),
            np.where(below >= 0, firsts[below], -1),
        ]
    )
    looks = np.zeros((count, N_LOOKS))
    if page.looks is not None:
        looks = looks_to_features(page.looks[layout.order], phrase, above, below, middles[:, 1])
    as_given = np.argsort(layout.order)
    features = {
        name: np.column_stack(columns)[as_given].astype(np.float32)
        for name, columns in (("anchors", anchors), ("gaps", gaps), ("traits", traits), ("looks", [looks]))
    }
    return features | {"neighbours": np.where(neighbours >= 0, layout.order[neighbours], -1)[as_given]}
