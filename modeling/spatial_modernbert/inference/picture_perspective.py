"""The perspective of a photographed sheet, from its corners."""

from __future__ import annotations

import math

import numpy as np

from .ocr_engine import cv2, resized
from .page import Array

LOOK = 500_000  # pixels
LEAST_TAPER = 0.015  # share by which opposite sides differ; less is left to the correction of skew
MOST_LINE_SKEW = 0.8  # degrees, on average, between the lines of text and the edges of the flattened sheet


def moved(points: Array, matrix: Array) -> Array:
    """Points [..., 2] through a matrix [3, 3]."""
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def find_corners(grey: Array) -> Array | None:
    """[4, 2] clockwise from the top left, of a light sheet on a darker ground."""
    scale = min(math.sqrt(LOOK / grey.size), 1)
    small = cv2.medianBlur(resized(grey, scale * grey.shape[1], scale * grey.shape[0]), 9)
    _, light = cv2.threshold(small, 0, 1, cv2.THRESH_OTSU)
    outlines, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    sheet = cv2.convexHull(max(outlines, key=cv2.contourArea))
    corners = cv2.approxPolyDP(sheet, 0.015 * cv2.arcLength(sheet, True), True)[:, 0]
    if len(corners) != 4 or cv2.contourArea(corners) < 0.15 * small.size:
        return None
    corners = corners[np.argsort(np.arctan2(*(corners - corners.mean(0)).T[::-1]))]
    return (corners + 0.5) / scale


def find_flattening(grey: Array, lines: Array) -> Array | None:
    """The matrix that makes the sheet a rectangle, given the two ends of each line of text [lines, 2, 2].

    The text has to bear the corners out, as a receipt is torn off at any angle.
    """
    corners = find_corners(grey)
    if corners is None or len(lines) < 3:
        return None
    sides = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1).reshape(2, 2)
    outline = corners.astype(np.float32)
    on_sheet = all(cv2.pointPolygonTest(outline, middle, False) > 0 for middle in lines.mean(1).tolist())
    if not on_sheet or np.abs(sides[0] / sides[1] - 1).max() < LEAST_TAPER:
        return None
    size = np.array(grey.shape[::-1])
    extent = sides.mean(0) * min((size / sides.mean(0)).min(), 1)
    rectangle = (size + extent * [[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    matrix = cv2.getPerspectiveTransform(outline, rectangle.astype(np.float32))
    runs, rises = np.diff(moved(lines, matrix), axis=1)[:, 0].T
    skews = (np.degrees(np.arctan2(rises, runs)) + 45) % 90 - 45
    return matrix if np.average(np.abs(skews), weights=runs**2 + rises**2) < MOST_LINE_SKEW else None
