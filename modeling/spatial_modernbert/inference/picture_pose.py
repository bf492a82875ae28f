"""How the text lies in a picture: its direction, skew and size."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .ocr_engine import LEAST_CORE_CHANCE, cv2, find_cores, read_strips, resized
from .page import Array

LOOKS = (1.2e6, 6e6)  # pixels; the second is for small print on a large sheet, where the first finds nothing
SIZE_PER_CORE = 2.2  # font size over the thickness of a line's core
SAMPLE_LINES, SAMPLE_LENGTH = 6, 8  # lines that are read to tell up from down, and font sizes of each
UPRIGHT_ODDS = 1.1  # a picture is turned only on better evidence than this


@dataclass(frozen=True)
class Pose:
    angle: float  # writing direction in degrees, clockwise
    size: float  # of the usual font, in pixels; rough
    lines: Array  # [lines, 2 ends, 2]


def weighted_quantile(values: Array, weights: Array, share: float = 0.5) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def cores_to_bars(cores: Array) -> Array:
    """[lines, (x, y, length, thickness, angle from -45 to 135)]"""
    outlines, _ = cv2.findContours(
        (cores > 255 * LEAST_CORE_CHANCE).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    bars = []
    for outline in outlines:
        (x, y), (along, across), angle = cv2.minAreaRect(outline)
        length = max(along, across) + 1
        thickness = (cv2.contourArea(outline) + cv2.arcLength(outline, True) / 2) / length
        if thickness > 2:
            bars.append((x, y, length, thickness, (angle + 90 * (across > along) + 45) % 180 - 45))
    return np.array(bars).reshape(-1, 5)


def cut_strip(grey: Array, middle: tuple[float, float], width: float, height: float, angle: float) -> Array:
    """The rectangle about `middle` whose width runs in the direction `angle`."""
    size = np.maximum(np.round([width, height]), 1).astype(int)
    matrix = cv2.getRotationMatrix2D(middle, angle, 1)
    matrix[:, 2] += (size - 1) / 2 - middle
    return cv2.warpAffine(grey, matrix, tuple(size.tolist()), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def sharpest_angle(grey: Array, cores: Array, rough: float) -> float:
    """The angle near `rough` at which the ink in and near the text falls into the most distinct rows."""
    strokes = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    ys, xs = np.nonzero((cv2.dilate(cores, np.ones((21, 21), np.uint8)) > 127) & (strokes > 20))
    if not len(ys):
        return rough
    # Without the jitter, the grid of pixels would itself make the sharpest rows, at exactly 0 degrees.
    points = np.column_stack([xs, ys]) + np.random.default_rng(0).random((len(xs), 2))
    weights = strokes[ys, xs]

    def sharpness(angle: float) -> float:
        across = points @ [-math.sin(math.radians(angle)), math.cos(math.radians(angle))]
        return float(np.square(np.bincount((across - across.min()).astype(int), weights)).sum())

    for reach in (1.5, 0.15):
        rough = max((rough + np.linspace(-reach, reach, 15)).tolist(), key=sharpness)
    return rough


def legibility(grey: Array, bars: Array, angle: float) -> float:
    """From 0 to 1: how well the longest of these lines read in that direction."""
    strips = []
    for x, y, length, thickness, _ in bars[np.argsort(-bars[:, 2])[:SAMPLE_LINES]].tolist():
        size = SIZE_PER_CORE * thickness
        strips.append(cut_strip(grey, (x, y), min(length + size, SAMPLE_LENGTH * size), 1.4 * size, angle))
    return float(np.mean([reading.confidence for reading in read_strips(strips)]))


def find_pose(grey: Array) -> Pose | None:
    """None where there is no text."""
    for pixels in LOOKS:
        scale = min(math.sqrt(pixels / grey.size), 2)
        small = resized(grey, scale * grey.shape[1], scale * grey.shape[0])
        cores = find_cores(small)
        bars = cores_to_bars(cores)
        if len(bars) or scale >= 1:
            break
    if not len(bars):
        return None
    bars[:, :4] /= scale
    size = SIZE_PER_CORE * weighted_quantile(bars[:, 3], bars[:, 2])
    bars = bars[bars[:, 2] > 2.5 * bars[:, 3]]  # a character or two have no direction
    halves = bars[:, 2:3] / 2 * np.column_stack([np.cos(np.radians(bars[:, 4])), np.sin(np.radians(bars[:, 4]))])
    lines = np.stack([bars[:, :2] - halves, bars[:, :2] + halves], axis=1)
    if not len(bars):
        return Pose(0, size, lines)
    skew = weighted_quantile((bars[:, 4] + 45) % 90 - 45, bars[:, 2] ** 2)
    odds = {0: 0.0}
    for quarter in (0, 90):
        along = bars[np.abs((bars[:, 4] - skew - quarter + 90) % 180 - 90) < 20]
        share = along[:, 2].sum() / bars[:, 2].sum()
        # A column of single digits looks like a line, so length alone does not decide.
        if share > 0.2:
            odds |= {turn: share * legibility(grey, along, skew + turn) ** 4 for turn in (quarter, quarter + 180)}
    odds[0] *= UPRIGHT_ODDS
    return Pose(sharpest_angle(small, cores, skew + max(odds, key=odds.__getitem__)), size, lines)
