"""A column of a page that blocks are set into, one under another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from random import Random

from .canvas import LEFT, Canvas, Font
from .content import Content


@dataclass
class Flow:
    canvas: Canvas
    content: Content
    rng: Random
    font: Font
    leading: float
    left: float
    right: float
    y: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def has_room(self) -> bool:
        return self.y + self.font.size <= self.bottom

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def phrase(self, fewest: int, most: int) -> str:
        return self.content.phrase(self.rng, fewest, most)

    def skip(self, fewest_lines: float, most_lines: float) -> None:
        self.y += self.font.size * self.rng.uniform(fewest_lines, most_lines)

    def split(self, shares: Sequence[float], gutter: float) -> list[Flow]:
        edges = [self.left + (self.width + gutter) * share / sum(shares) for share in accumulate(shares, initial=0)]
        return [replace(self, left=left, right=right - gutter) for left, right in pairwise(edges)]

    def continue_below(self, columns: Sequence[Flow]) -> None:
        self.y = max(column.y for column in columns)

    def text(
        self, text: str, font: Font | None = None, align: float = LEFT, *, indent: float = 0, justify: bool = False
    ) -> None:
        """Set running text, as far as the column's foot."""
        font = font or self.font
        lines = font.wrap(text, self.width - indent)
        for index, line in enumerate(lines):
            if self.y + font.size > self.bottom:
                break
            self.canvas.write(
                line, self.left + indent, self.right, self.y, font, align, justify=justify and index < len(lines) - 1
            )
            self.y += font.size * self.leading
