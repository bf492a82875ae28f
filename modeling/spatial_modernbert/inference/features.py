"""What the `compact` preset knows of each word beside its text, in text heights; inf means "there is none"."""

from __future__ import annotations

import numpy as np

from .layout import Layout
from .looks import N_LOOKS, looks_to_features
from .page import Array, Page, centres, group_hulls
from .rules import nearest_walls
from .word_records import N_SHAPES, words_to_records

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
N_TRAITS = N_SHAPES + 5
PAIRS_AT_ONCE = 2**14  # few enough to stay in the processor's cache


def phrases_above_and_below(boxes: Array, usable: Array) -> Array:
    """The nearest phrase over and under each phrase that overlaps it sideways: [2, phrases], -1 for none."""
    left, top, right, bottom = boxes.T
    middles, reach = (top + bottom) / 2, np.where(usable, right, -np.inf)
    nearest, rows = np.empty((2, len(boxes)), int), PAIRS_AT_ONCE // len(boxes) + 1
    for start in range(0, len(boxes), rows):
        block = slice(start, start + rows)
        overlap = np.minimum(right[block, None], reach) - np.maximum(left[block, None], left)
        offsets, facing = middles - middles[block, None], overlap > 0
        costs = np.abs(offsets) - overlap / 200  # on one line, the phrase with the largest overlap wins
        for side, ahead in enumerate((facing & (offsets < -0.5), facing & (offsets > 0.5))):
            best = np.where(ahead, costs, np.inf).argmin(1)
            nearest[side, block] = np.where(ahead[np.arange(len(best)), best], best, -1)
    return nearest


def padded(values: Array, empty: float) -> tuple[Array, Array]:
    """From a value between each two items, to the one before each item and the one after it."""
    values = np.concatenate([[empty], values, [empty]])
    return values[:-1], values[1:]


def page_to_features(page: Page, layout: Layout) -> dict[str, Array]:
    """`anchors`, `gaps`, `traits`, `looks` and `neighbours` (word indices, -1 for none), with a row for each word."""
    count = len(page.words)
    if not count:
        sizes = {"anchors": len(ANCHORS), "gaps": N_GAPS, "traits": N_TRAITS, "looks": N_LOOKS}
        empty = {name: np.zeros((0, size), np.float32) for name, size in sizes.items()}
        return empty | {"neighbours": np.zeros((0, N_NEIGHBOURS), np.int64)}
    order, rules = layout.order, page.measured(page.rules)
    boxes = page.places.T.take(order, 1).T  # which keeps each side's values together, as NumPy is quickest with
    lines, angles, runs = layout.lines[order], page.angles[order], layout.phrases[order]
    (x0, y0, x1, y1), middles = boxes.T, centres(boxes)
    xs, ys = middles.T
    (wall_left, wall_right), (left_wall_top, _), _ = nearest_walls(middles, rules, axis=0)
    (wall_top, wall_bottom), floor_starts, floor_ends = nearest_walls(middles, rules, axis=1)

    # From here on words are in reading order, and a ruling line ends a phrase as a wide gap does.
    opens, closes = padded((runs[:-1] != runs[1:]) | (wall_right[:-1] < xs[1:]), True)
    phrase, firsts, lasts = opens.cumsum() - 1, opens.nonzero()[0], closes.nonzero()[0]
    first, last, phrase_boxes = firsts[phrase], lasts[phrase], group_hulls(boxes, phrase)
    above, below = phrases_above_and_below(phrase_boxes, angles[firsts] % 90 == 0).take(phrase, 1)
    # Left, right, x and y of each phrase, and then of none.
    marks = np.full((4, len(firsts) + 1), np.inf)
    marks[:2, :-1], marks[2:, :-1] = phrase_boxes.T[::2], centres(phrase_boxes).T
    left, right, phrase_x, _ = own = marks.take(phrase, 1)
    line_left, _, line_right, _ = group_hulls(boxes, lines).T
    same_line = lines[:-1] == lines[1:]
    has_left, has_right = padded(same_line, False)
    space_left, space_right = padded(np.where(same_line, x0[1:] - x1[:-1], np.inf), np.inf)
    line_ys = np.bincount(lines, ys) / np.bincount(lines)
    step_up, step_down = padded(line_ys[1:] - line_ys[:-1], np.inf)

    gaps = [
        *(x1 - x0, y1 - y0, space_left, space_right),
        *(right - left, x0 - left, x1 - right, space_left[first], space_right[last]),
        *(left - line_left[lines], right - line_right[lines], x1.max() - right),
        *(step_up[lines], step_down[lines], np.bincount(lines[firsts])[lines]),
        *(marks.take(above, 1) - own),
        *(marks.take(below, 1) - own),
        *(wall_left - left, wall_right - right, wall_top - y0, wall_bottom - y1),
        *(floor_starts[0] - left, floor_ends[0] - right, floor_starts[1] - left, floor_ends[1] - right),
        # Off-centre in a ruled cell, sideways and upwards; and how far its left wall reaches above the word.
        *((wall_left + wall_right) / 2 - phrase_x, (wall_top + wall_bottom) / 2 - ys, left_wall_top - ys),
    ]
    positions = np.arange(count)
    anchors = [xs, ys, left, right, phrase_x, wall_left, wall_right, wall_top, wall_bottom, positions]
    neighbours = [
        np.where(has_left, positions - 1, -1),
        np.where(has_right, positions + 1, -1),
        first,
        last,
        np.where(has_right[last], last + 1, -1),
        np.where(above >= 0, firsts[above], -1),
        np.where(above >= 0, lasts[above], -1),
        np.where(below >= 0, firsts[below], -1),
    ]
    looks = np.zeros((count, N_LOOKS))
    if page.looks is not None:
        looks = looks_to_features(page.looks.take(order, 0), phrase, above, below, ys)

    as_given, traits = layout.ranks, np.empty((count, N_TRAITS), np.float32)
    traits[:, :N_SHAPES] = words_to_records(page.words)["shape"]
    bold = (0, False) if page.bold is None else (page.bold, True)
    for column, values in enumerate((*bold, page.angles != 0, opens[as_given], closes[as_given]), N_SHAPES):
        traits[:, column] = values
    return {
        "anchors": np.array(anchors, np.float32).T.take(as_given, 0),
        "gaps": np.array(gaps, np.float32).T.take(as_given, 0),
        "traits": traits,
        "looks": looks.astype(np.float32).take(as_given, 0),
        "neighbours": np.append(order, -1)[np.array(neighbours).T.take(as_given, 0)],
    }
