"""A page as the model sees it: words, their boxes and ruling lines."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MAX_WORDS = 12_000  # a page; a report page has about 450, and a dense price list 3,000
MAX_CHARACTERS = 25 * MAX_WORDS
ASCENT = 0.8  # share of a word's box above the baseline; the box is one font size high
FINENESS = 2**28  # steps in a text height

ITALIC, SHADED, TURN = range(3)  # columns of `Page.looks`. The last is a word's place in the order of drawing


class InputError(ValueError):
    """An input that cannot be read. The message is one line and names the cause."""


def check_word_count(count: int) -> None:
    if count > MAX_WORDS:
        raise InputError(f"it has {count:,} words, and the limit is {MAX_WORDS:,} a page")


def check_character_count(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise InputError(f"it has {count:,} characters, and the limit is {MAX_CHARACTERS:,} a page")


@dataclass(frozen=True)
class Page:
    """Boxes and rules are (x0, y0, x1, y1) on the page as displayed, origin top left, in any one unit."""

    words: list[str]
    boxes: Array  # [words, 4]
    width: float
    height: float
    angles: Array  # [words] writing direction in degrees, clockwise; 270 reads upwards
    bold: Array | None = None  # [words]; None where the source does not say
    rules: Array = field(default_factory=lambda: np.zeros((0, 4)))  # [rules, 4], each flat or upright
    number: int = 1
    text_source: str | None = "words"
    error: str | None = None
    level: Page | None = None  # of a scan: the same words with the skew taken out, which is what the model reads
    looks: Array | None = None  # [words, 3] whole numbers; None where the source does not say
    watermark: str | None = None  # the text that was left out as one

    @classmethod
    def blank(cls, number: int, width: float, height: float, text_source: str | None) -> Page:
        return cls([], np.zeros((0, 4)), width, height, np.zeros(0, int), number=number, text_source=text_source)

    @classmethod
    def unreadable(cls, number: int, width: float, height: float, error: str) -> Page:
        return replace(cls.blank(number, width, height, None), error=error)

    def select(self, indices: Array) -> Page:
        return replace(
            self,
            words=[self.words[i] for i in np.asarray(indices).tolist()],
            boxes=self.boxes[indices],
            angles=self.angles[indices],
            bold=None if self.bold is None else self.bold[indices],
            looks=None if self.looks is None else self.looks[indices],
            level=self.level and self.level.select(indices),
        )

    def turned(self, quarters: int) -> Page:
        """The page after that many quarter turns clockwise."""
        if not quarters % 4:
            return self
        boxes, rules = (turned_boxes(boxes, self.width, self.height, quarters) for boxes in (self.boxes, self.rules))
        width, height = (self.height, self.width) if quarters % 2 else (self.width, self.height)
        angles, level = (self.angles + 90 * quarters) % 360, self.level and self.level.turned(quarters)
        return replace(self, boxes=boxes, rules=rules, width=width, height=height, angles=angles, level=level)

    @cached_property
    def main_direction(self) -> int:
        """The direction of most text, in quarter turns clockwise. A long line or two in the margin has no say."""
        if not self.angles.any():
            return 0
        boxes = (self.level or self).boxes

        def weight(quarters: int) -> tuple[int, int, int]:
            across = boxes[self.angles == 90 * quarters][:, [0, 2] if quarters % 2 else [1, 3]]
            across = across[np.argsort(across.sum(1))]
            lines = np.sort(np.bincount(np.cumsum(across.mean(1) > np.append(-np.inf, across[:-1, 1])[: len(across)])))
            return int(lines[:-2].sum()), int(np.count_nonzero(lines)), len(across)

        return max(range(4), key=weight)

    def upright(self) -> Page:
        """As the model reads it: level, and with most text running from left to right."""
        page = replace(self, boxes=self.level.boxes, rules=self.level.rules, level=None) if self.level else self
        return page.turned(-self.main_direction)

    @cached_property
    def text_height(self) -> float:
        """The unit of all geometry, so that points, pixels and fractions of a page read alike."""
        heights = (self.boxes[:, 3] - self.boxes[:, 1])[self.angles == 0]
        heights = np.sort(heights[heights > 1e-9 * self.height])
        count = len(heights)
        return float(heights[(count - 1) // 2] + heights[count // 2]) / 2 if count else self.height / 80

    @cached_property
    def places(self) -> Array:
        """The words' boxes, `measured`."""
        return self.measured(self.boxes)

    def measured(self, boxes: Array) -> Array:
        """In text heights from the top left of the words. Rounded, or a shift or a change of unit would decide ties."""
        sides = np.array(boxes.T, float, order="C") - self.origin  # NumPy is slow along a short last axis
        return (np.rint(sides * (FINENESS / self.text_height)) / FINENESS).T

    @cached_property
    def origin(self) -> Array:
        """[4, 1], for the sides of a box."""
        return np.array([[self.boxes[:, 0].min(initial=np.inf)], [self.boxes[:, 1].min(initial=np.inf)]] * 2)


def turned_boxes(boxes: Array, width: float, height: float, quarters: int) -> Array:
    """Where the boxes are after that many quarter turns clockwise of their page."""
    for _ in range(quarters % 4):
        boxes, width, height = boxes[:, [3, 0, 1, 2]] * [-1, 1, -1, 1] + [height, 0, height, 0], height, width
    return boxes


def joined(pages: list[Page]) -> Page:
    """The first page with the words and rules of all. Weight is known only where all of them say it."""
    bold = [page.bold for page in pages if page.bold is not None]
    looks = pages[0].looks if len(pages) == 1 else None  # several sources have no one order of drawing
    return replace(
        pages[0],
        words=[word for page in pages for word in page.words],
        boxes=np.vstack([page.boxes for page in pages]),
        angles=np.concatenate([page.angles for page in pages]),
        bold=np.concatenate(bold) if len(bold) == len(pages) else None,
        looks=looks,
        rules=np.vstack([page.rules for page in pages]),
        level=None,
    )


def well_formed(word: str) -> str:
    """PDFium and JSON give a character beyond 16 bits as two halves, and no encoding or tokenizer takes a lone one."""
    return word if word.isascii() else word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def hull(boxes: Array) -> Array:
    sides = np.ascontiguousarray(boxes.T)
    return np.concatenate([sides[:2].min(1), sides[2:].max(1)])


def members(counts: Array) -> tuple[Array, Array]:
    """For groups of those sizes, one after the other: each member's group, and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]


def group_hulls(boxes: Array, groups: Array) -> Array:
    """The hull of each group's boxes, for group numbers that count from 0 with none left out."""
    hulls = np.full((4, groups.max(initial=-1) + 1), np.inf)
    hulls[2:] = -np.inf
    for side, extreme in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        extreme.at(hulls[side], groups, boxes[:, side])
    return hulls.T


def centres(boxes: Array) -> Array:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def with_corners_in_order(boxes: Array) -> Array:
    return np.hstack([np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])])


def within(points: Array, area: Array) -> Array:
    return np.all((area[:2] <= points) & (points <= area[2:]), axis=1)


def shared_areas(boxes: Array, others: Array) -> Array:
    """[boxes, others]"""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return sides.clip(0).prod(-1)


def areas_of(boxes: Array) -> Array:
    return (boxes[:, 2:] - boxes[:, :2]).prod(1)
