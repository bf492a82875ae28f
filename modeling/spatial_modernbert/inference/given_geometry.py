"""The outlines that other OCR engines give, to level boxes one font size high, as the model knows them from PDFs."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .page import ASCENT, Array, InputError, Page, centres, check_word_count

LARGEST_COORDINATE = 1e12  # beyond this, squared distances lose all precision
LEAST_SKEW = 0.15  # degrees; less moves the end of a line by under a sixth of its height
MOST_SLANT = 15  # degrees from the page's skew at which a word still counts as level
WORD_SPREAD, LINE_SPREAD = 3, 0.3  # degrees by which the slopes of words, and of lines, differ on one page
SHORTEST_STROKE = 6  # text heights between two words; over less, their letters' shapes outweigh the skew
# In font sizes, about as in Helvetica and Times.
CAPITAL_HEIGHT, X_HEIGHT, DESCENDER = 0.72, 0.52, 0.21
TALL, DESCENDING = re.compile(r"[^acegmnopqrsuvwxyz.,:;-]"), re.compile(r"[gjpqy()\[\]]")


class GivenPage(NamedTuple):
    """As `Page`, but not yet checked."""

    words: list[str]
    boxes: Array
    width: float | None
    height: float | None
    angles: list[int]
    rules: Array
    skew: float  # degrees clockwise, which have been taken out of the boxes and rules


class Line(NamedTuple):
    words: list[str]
    boxes: list[Sequence[float]]  # tight around the ink, with sides parallel to the picture's
    angle: float | None = None  # degrees clockwise, where the file says


def to_coordinates(values: Any, *shape: int) -> Array:
    array = np.array(values, float).reshape(len(values), *shape)
    if not (np.abs(array) < LARGEST_COORDINATE).all():
        raise InputError("one of its coordinates is not a finite number")
    return array


def to_degrees(vectors: Array) -> Array:
    return np.degrees(np.arctan2(vectors[..., 1], vectors[..., 0]))


def to_axes(degrees: float) -> Array:
    """Unit vectors along writing of that direction, and down its lines."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def strokes_to_skew(strokes: Array, spread: float = WORD_SPREAD) -> float:
    """Degrees clockwise from the nearest quarter turn, from vectors that run along the writing.

    The median sets stamps aside, and the mean of the rest sees a slope that whole pixels hide in any one word.
    """
    slants, lengths = (to_degrees(strokes) + 45) % 90 - 45, np.hypot(*strokes.T)
    if np.count_nonzero(lengths) < 3:
        return 0.0
    order = np.argsort(slants)
    median = slants[order[np.searchsorted(np.cumsum(lengths[order]), lengths.sum() / 2)]]
    skew = float(np.average(slants, weights=lengths * (np.abs(slants - median) < spread)))
    return skew if abs(skew) >= LEAST_SKEW else 0.0


def unskewed(points: Array, skew: float, page: GivenPage | Page) -> Array:
    """Turned about the middle of the page."""
    pivot = to_coordinates([page.width or 0, page.height or 0]) / 2
    return (points - pivot) @ to_axes(skew).T + pivot


def straightened(page: GivenPage) -> GivenPage:
    """Move each box to its place on a straight page. Its size is already what it would be there."""
    boxes, rules = (
        b + np.tile(unskewed(centres(b), page.skew, page) - centres(b), 2) for b in (page.boxes, page.rules)
    )
    return page._replace(boxes=boxes, rules=rules) if page.skew else page


def as_displayed(level: Page, skew: float) -> Page:
    """The page with its skew put back, so that boxes in the output lie on the user's picture."""
    corners = unskewed(level.boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], -skew, level)
    return replace(level, boxes=np.hstack([corners.min(1), corners.max(1)]), level=level) if skew else level


def to_boxes(middles: Array, sizes: Array, angles: Array | float) -> Array:
    """`sizes` are along and across the writing."""
    halves = np.where(np.reshape(np.round(np.divide(angles, 90)) % 2, (-1, 1)), sizes[:, ::-1], sizes) / 2
    return np.hstack([middles - halves, middles + halves])


def ink_extent(word: str) -> tuple[float, float]:
    """How far its letters reach above and below the baseline, in font sizes."""
    return CAPITAL_HEIGHT if TALL.search(word) else X_HEIGHT, DESCENDER * bool(DESCENDING.search(word))


def ink_to_font(words: list[str], middles: Array, sizes: Array, angle: float) -> tuple[Array, Array]:
    """Middles and sizes of one line's words on its baseline and at its font size, which their letters give away."""
    telling = np.array([any(map(str.isalnum, word)) for word in words])
    if not telling.any():
        return middles, sizes
    above, below = np.array(list(map(ink_extent, words))).T
    down = to_axes(angle)[1]
    depths, fonts = middles @ down, sizes[:, 1] / (above + below)
    font = np.median(fonts[telling])
    shifts = np.median((depths + fonts * (above - below) / 2)[telling]) - (ASCENT - 0.5) * font - depths
    # An engine may take two lines for one; a word that is well off the line keeps its own place.
    shifts[np.abs(shifts) > font / 2] = 0
    return middles + shifts[:, None] * down, np.column_stack([sizes[:, 0], np.full(len(words), font)])


def line_to_direction(line: Line, boxes: Array) -> float | None:
    """The quarter turn in degrees, as the file says or the order of the words shows."""
    if line.angle is not None:
        return round(line.angle / 90) * 90
    if len(boxes) < 2:
        return None
    leftwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for word in line.words for letter in word)
    step = centres(boxes)[-1] - centres(boxes)[0]
    return None if leftwards else round(float(to_degrees(step)) / 90) * 90


def ink_to_strokes(ink: Array) -> Array:
    """From word to far word along a line. Boxes of unlike height are left out, as one may hold a rule or a speck."""
    sizes = ink[:, 2:] - ink[:, :2]
    heights = sizes[:, int(np.ptp(centres(ink), axis=0).argmin())]
    first, second = np.triu_indices(min(len(ink), 40), 1)  # enough words for any line; pairs grow with the square
    steps, taller = centres(ink[second]) - centres(ink[first]), np.maximum(heights[first], heights[second])
    alike = np.abs(heights[first] - heights[second]) < 0.2 * taller
    return steps[alike & (np.hypot(*steps.T) > SHORTEST_STROKE * taller)]


def lines_to_page(lines: list[Line], separators: list[Sequence[float]], width: Any, height: Any) -> GivenPage:
    lines = [line for line in lines if line.words]
    words = [word for line in lines for word in line.words]
    check_word_count(len(words))
    inks = [to_coordinates(line.boxes, 4) for line in lines]
    if any((ink[:, 2:] < ink[:, :2]).any() for ink in inks):
        raise InputError("one of its boxes ends before it starts")
    directions = list(map(line_to_direction, lines, inks))
    known = [int(way % 360) for way, ink in zip(directions, inks, strict=True) if way is not None for _ in ink]
    usual = int(np.bincount(known, minlength=1).argmax())
    skew = strokes_to_skew(np.vstack([np.zeros((0, 2)), *map(ink_to_strokes, inks)]), LINE_SPREAD)
    boxes, angles = [np.zeros((0, 4))], []
    for line, ink, direction in zip(lines, inks, directions, strict=True):
        angle = int(usual if direction is None else direction) % 360
        sizes = (ink[:, 2:] - ink[:, :2])[:, :: -1 if angle % 180 else 1]
        # The box of a slanted word is taller than its letters.
        sizes[:, 1] = np.maximum(sizes[:, 1] - sizes[:, 0] * abs(math.tan(math.radians(skew))), sizes[:, 1] / 4)
        boxes.append(to_boxes(*ink_to_font(line.words, centres(ink), sizes, angle + skew), angle))
        angles += [angle] * len(ink)
    rules = to_coordinates(separators, 4)
    sizes = rules[:, 2:] - rules[:, :2]
    rules = to_boxes(centres(rules), sizes * (sizes == sizes.max(1, keepdims=True)), 0)
    return straightened(GivenPage(words, np.vstack(boxes), width, height, angles, rules, skew))


def quads_to_sides(quads: Array) -> tuple[Array, Array]:
    """[words, 4 corners, 2], clockwise from the text's own top left, to vectors along and down each word."""
    first, second, third, fourth = quads.transpose(1, 0, 2)
    return (second - first + third - fourth) / 2, (fourth - first + third - second) / 2


def quads_to_page(
    words: list[str], quads: Array, width: Any, height: Any, lines: Sequence[Sequence[int]] = ()
) -> GivenPage:
    """`lines` lists the words of each line, for an engine whose outlines are tight around the ink."""
    check_word_count(len(words))
    along, down = quads_to_sides(quads)
    skew, middles = strokes_to_skew(along), quads.mean(1)
    sizes = np.column_stack([np.hypot(*along.T), np.hypot(*down.T)])
    slants = to_degrees(along) - skew
    quarters = np.round(slants / 90) * 90
    angles = np.where(np.abs(slants - quarters) < MOST_SLANT, quarters, np.round(slants)).astype(int) % 360
    for line in map(list, filter(None, lines)):
        angle = to_degrees(along[line].sum(0))
        middles[line], sizes[line] = ink_to_font([words[i] for i in line], middles[line], sizes[line], float(angle))
    boxes = to_boxes(middles, sizes, angles)
    return straightened(GivenPage(words, boxes, width, height, angles.tolist(), np.zeros((0, 4)), skew))
