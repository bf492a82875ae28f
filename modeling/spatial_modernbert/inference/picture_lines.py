"""The finder's cores to lines of text, and the ink that they are printed in."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .ocr_engine import cv2
from .page import Array
from .picture_pose import SIZE_PER_CORE
from .picture_rules import block

WIDEST_BREAK = 0.7  # font sizes; cores closer than this are one line
INK_SHARE = 0.36  # of a line's contrast
FAINTEST_INK = 14  # of 255


@dataclass(frozen=True)
class Line:
    """A core, in pixels."""

    left: int
    right: int
    middle: float  # y, half way along
    thickness: float
    slope: float = 0.0  # paper curls, so each line has its own
    extra: float = 0.0  # height beyond its thickness, where it is sideways or a column of short cells

    @property
    def reach(self) -> float:
        """How far its letters can lie beyond its middle."""
        return 0.75 * SIZE_PER_CORE * self.thickness

    def y_at(self, x: float | Array) -> Array:
        return np.asarray(self.middle + self.slope * (x - (self.left + self.right) / 2))

    def window(self) -> tuple[slice, slice]:
        """The part of the picture that holds its letters."""
        rise = self.reach + abs(self.slope) * (self.right - self.left) / 2 + self.extra / 2
        run = 0.6 * self.reach
        return (
            slice(max(round(self.middle - rise), 0), round(self.middle + rise) + 1),
            slice(max(round(self.left - run), 0), round(self.right + run) + 1),
        )


def runs_of(flags: ArrayLike) -> Array:
    """[runs, (start, end)] of consecutive true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def cores_to_lines(cores: Array, size: float) -> list[Line]:
    joined = cv2.morphologyEx(cores, cv2.MORPH_CLOSE, block(WIDEST_BREAK * size, 1))
    _, labels, stats, middles = cv2.connectedComponentsWithStats(joined)
    lines = []
    for label, (left, top, width, height, area) in enumerate(stats.tolist()[1:], 1):
        line = Line(left, left + width, middles[label, 1], area / width)
        if width > 8 * line.thickness:
            moments = cv2.moments((labels[top : top + height, left : left + width] == label).view(np.uint8))
            line = replace(line, slope=moments["mu11"] / moments["mu20"])
        if line.thickness > max(1.5 * width, 0.9 * size):
            line = replace(line, thickness=width, extra=height - width)
        # A lone character has a small round core.
        lines.append(replace(line, thickness=max(line.thickness, 0.8 * size / SIZE_PER_CORE)))
    return lines


def longest_stems(lines: list[Line], shape: tuple[int, ...], size: float) -> Array:
    """For each pixel, the length of the longest upright stroke that a letter could have there.

    In close print, a descender runs on into the line below.
    """
    stems = np.zeros(shape, np.float32)
    for line in sorted(lines, key=lambda line: line.reach):
        stems[line.window()] = max(1.9 * size, 2.1 * line.thickness) + line.extra
    return stems


def is_light_on_dark(patch: Array) -> bool:
    """Most of a line is background, so its median lies nearer to the background's end of the range."""
    dark, middle, light = np.percentile(patch[::2, ::2], [4, 50, 96])
    return bool(light - middle > 1.5 * (middle - dark))


def stroke_contrast(grey: Array, line: Line) -> Array:
    """How far each pixel of the line's window stands out from its ground."""
    (rows, columns), reach = line.window(), round(line.reach)
    is_light = is_light_on_dark(grey[rows.start + reach // 2 * bool(rows.start) : rows.stop - reach // 2, columns])
    # With a margin, or the sliver of a shaded band that the window cuts off would pass for a stroke.
    top, left = max(rows.start - reach, 0), max(columns.start - reach, 0)
    around = grey[top : rows.stop + reach, left : columns.stop + reach]
    contrast = cv2.morphologyEx(around, cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT, block(reach, reach))
    return contrast[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]


def find_ink(grey: Array, lines: list[Line], size: float) -> Array:
    """A mask of what is printed, dark or light. Each line has its own threshold, so faint print counts."""
    marks = cv2.absdiff(grey, cv2.medianBlur(grey, int(size) | 1))
    patches, thresholds = [], []
    for line in lines:
        patches.append(stroke_contrast(grey, line))
        grain, contrast = np.percentile(patches[-1], [40, 98])
        thresholds.append(max(grain + INK_SHARE * (contrast - grain), 2.2 * grain, FAINTEST_INK))
    ink = marks > 0.75 * np.median(thresholds or [math.inf])
    for line in lines:
        ink[line.window()] = False
    for line, patch, threshold in zip(lines, patches, thresholds, strict=True):
        ink[line.window()] |= patch > threshold
    return ink


def split_stack(line: Line, ink: Array, size: float) -> list[Line] | None:
    """The finder takes a column of short cells for one thick or sideways line. None for text that is sideways."""
    height = line.thickness + line.extra
    if height < 0.9 * size:
        return [line]
    top = max(round(line.middle - height / 2 - 0.4 * size), 0)
    bottom = round(line.middle + height / 2 + 0.4 * size)
    patch = ink[top:bottom, max(round(line.left - 0.2 * size), 0) : round(line.right + 0.2 * size)]
    rows, width = runs_of(patch.any(1)), np.count_nonzero(patch.any(0))
    gaps = rows[1:, 0] - rows[:-1, 1]
    if height > 2 * (line.right - line.left) and (not len(gaps) or np.median(gaps) < 0.25 * width):
        return None
    rows = rows[rows[:, 1] - rows[:, 0] > 0.4 * size]
    if len(rows) < 2:
        return [line]
    return [
        Line(line.left, line.right, top + (start + end - 1) / 2, 1.2 * (end - start) / SIZE_PER_CORE)
        for start, end in rows.tolist()
    ]
