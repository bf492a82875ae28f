"""Ruling lines and pictures from a PDF page's drawing, in PDF user space with y turned downwards."""

from __future__ import annotations

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .page import Array
from .pdfium_api import pdfium, raw
from .rules import shading_to_rules

Box = tuple[float, float, float, float]
Point = tuple[float, float]

THICKEST_RULE = 3.0  # points; anything thicker is shading
WHITE = 252  # of 255, in every channel
FLIP_Y = pdfium.PdfMatrix(d=-1)


@dataclass(frozen=True)
class Shapes:
    rules: Array  # [n, 4]
    pictures: Array  # [n, 4]
    curves: Array  # [n, 4] for each filled outline that is no rectangle, such as a letter's: the box of its whole path
    largest_picture: tuple[int, int]  # pixels
    shading: Array  # [n, 4]


def own_matrix(item: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def walk(parent: Any, to_page: Any, count: Any, item_at: Any) -> Iterator[tuple[Any, int, Any]]:
    """Each path and image, through nested forms, with its type and the matrix from its container to the page."""
    for index in range(count(parent)):
        item = item_at(parent, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from walk(
                item, own_matrix(item).multiply(to_page), raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
            )
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield item, kind, to_page


def bounds(item: Any, to_page: Any) -> Box:
    left, bottom, right, top = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    return span(to_page.on_point(left.value, bottom.value), to_page.on_point(right.value, top.value))


def pixel_size(image: Any) -> tuple[int, int]:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    return width.value, height.value


def span(a: Point, b: Point) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])


def is_thin(box: Box) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) <= THICKEST_RULE


def outlines(path: Any, to_page: Any) -> Iterator[tuple[list[Box], bool]]:
    """Each subpath's level and upright sides, and whether it has no other kind."""
    matrix, x, y = own_matrix(path).multiply(to_page), ctypes.c_float(), ctypes.c_float()
    sides: list[Box] = []
    square, last = True, (0.0, 0.0)
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO:
            if index:
                yield sides, square
            sides, square = [], True
        elif kind == raw.FPDF_SEGMENT_LINETO and min(abs(point[0] - last[0]), abs(point[1] - last[1])) < 0.5:
            sides.append(span(last, point))
        else:
            square = False
        last = point
    yield sides, square


def fill_colour(path: Any) -> tuple[int, ...] | None:
    """None for a fill that does not show on paper."""
    channels = [ctypes.c_uint() for _ in range(4)]
    if not raw.FPDFPageObj_GetFillColor(path, *channels):
        return (0, 0, 0)
    *colour, alpha = (channel.value for channel in channels)
    return tuple(colour) if alpha and min(colour) < WHITE else None


def centre_lines(boxes: list[Box]) -> Array:
    lines = np.array(boxes, float).reshape(-1, 4)
    thin_axis = (lines[:, 2:] - lines[:, :2]).argmin(1)
    rows = np.arange(len(lines))
    lines[rows, thin_axis] = lines[rows, thin_axis + 2] = (lines[rows, thin_axis] + lines[rows, thin_axis + 2]) / 2
    return lines


def read_shapes(page: Any) -> Shapes:
    lines: list[Box] = []
    pictures: list[Box] = []
    shading: dict[tuple[int, ...], list[Box]] = defaultdict(list)
    curves: list[Box] = []
    largest_picture, filled, stroked = (0, 0), ctypes.c_int(), ctypes.c_int()
    for item, kind, to_page in walk(page, FLIP_Y, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject):
        box = bounds(item, to_page)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            pictures.append(box)  # a scan can come in thin strips
            largest_picture = max(largest_picture, pixel_size(item), key=math.prod)
            lines += [box] * is_thin(box)
            continue
        raw.FPDFPath_GetDrawMode(item, filled, stroked)
        if stroked.value:
            for sides, square in outlines(item, to_page):
                lines += sides
                curves += [box] * bool(filled.value and not square)
        elif filled.value and is_thin(box):
            lines.append(box)  # in white too, which parts shaded cells
        elif filled.value and (colour := fill_colour(item)):
            for sides, square in outlines(item, to_page):
                curves += [box] * (not square)
                if sides:
                    x0, y0, x1, y1 = zip(*sides, strict=True)
                    outline = (min(x0), min(y0), max(x1), max(y1))
                    if square and len(sides) <= 5:
                        (lines if is_thin(outline) else shading[colour]).append(outline)
                    else:
                        lines += sides
    rules = np.vstack(
        [centre_lines(lines), *(shading_to_rules(np.array(boxes), reach=0.4) for boxes in shading.values())]
    )
    found = (np.array(boxes, float).reshape(-1, 4) for boxes in (rules, pictures, curves, [*chain(*shading.values())]))
    rules, picture_boxes, curve_boxes, shaded = (boxes[np.isfinite(boxes).all(1)] for boxes in found)
    return Shapes(rules, picture_boxes, curve_boxes, largest_picture, shaded)
