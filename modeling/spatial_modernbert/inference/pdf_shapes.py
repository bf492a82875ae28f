"""Ruling lines and pictures from a PDF page's drawing, in PDF user space with y turned downwards."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .page import Array, InputError, group_hulls
from .pdfium_api import raw, returned, written
from .rules import shading_to_rules

THICKEST_RULE = 3.0  # points; anything thicker is shading
WHITE = 252  # of 255, in every channel
MAX_SEGMENTS = 2_000_000  # of a page's paths; a report page has about 400, and a detailed map 200,000
FLIP_Y = np.array([[1.0, 0, 0, -1, 0, 0]])


@dataclass(frozen=True)
class Shapes:
    rules: Array  # [n, 4]
    pictures: Array  # [n, 4]
    curves: Array  # [n, 4] for each filled outline that is no rectangle, such as a letter's: the box of its whole path
    largest_picture: tuple[int, int]  # pixels
    shading: Array  # [n, 4]


@dataclass(frozen=True)
class Outlines:
    """The subpaths of some paths, and their level and upright sides."""

    paths: Array  # [outlines] which path each is part of
    is_square: Array  # [outlines] whether it has no other kind of side
    sides: Array  # [sides, 4]
    side_outlines: Array  # [sides]


def transformed(points: Array, matrices: Array) -> Array:
    """Points [n, 2] by PDF matrices [n, 6], or by one [1, 6]."""
    return points[:, :1] * matrices[:, :2] + points[:, 1:] * matrices[:, 2:4] + matrices[:, 4:]


def own_to_page(items: Array, to_page: Array) -> Array:
    """The matrix of each item, followed by that of its container."""
    own, linear = written(raw.FPDFPageObj_GetMatrix, items), to_page * [1, 1, 1, 1, 0, 0]
    return np.hstack([*(transformed(own[:, at : at + 2], linear) for at in (0, 2)), transformed(own[:, 4:], to_page)])


def walk(items: Array, to_page: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Paths and images in the order of drawing, through nested forms, with their types and containers' matrices."""
    kinds, start = returned(raw.FPDFPageObj_GetType, items), 0
    is_shape = (kinds == raw.FPDF_PAGEOBJ_PATH) | (kinds == raw.FPDF_PAGEOBJ_IMAGE)
    for end in [*np.flatnonzero(kinds == raw.FPDF_PAGEOBJ_FORM).tolist(), len(items)]:
        shapes, form = start + np.flatnonzero(is_shape[start:end]), items[end : end + 1]
        yield items[shapes], kinds[shapes], to_page.repeat(len(shapes), 0)
        if len(form):
            count = returned(raw.FPDFFormObj_CountObjects, form)[0]
            inner = returned(raw.FPDFFormObj_GetObject, form.repeat(count), np.arange(count))
            yield from walk(inner, own_to_page(form, to_page))
        start = end


def spans(starts: Array, ends: Array) -> Array:
    return np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)])


def is_thin(boxes: Array) -> Array:
    return (boxes[:, 2:] - boxes[:, :2]).min(1) <= THICKEST_RULE


def read_outlines(paths: Array, to_page: Array) -> Outlines:
    counts = returned(raw.FPDFPath_CountSegments, paths).clip(0)
    if counts.sum() > MAX_SEGMENTS:
        raise InputError(f"its drawing has {counts.sum():,} segments, and the limit is {MAX_SEGMENTS:,} a page")
    owners = np.repeat(np.arange(len(paths)), counts)
    places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    segments = returned(raw.FPDFPath_GetPathSegment, paths[owners], places)
    kinds = returned(raw.FPDFPathSegment_GetType, segments)
    points = transformed(written(raw.FPDFPathSegment_GetPoint, segments), own_to_page(paths, to_page)[owners])
    lasts, is_start = np.vstack([points[:1], points[:-1]]), (kinds == raw.FPDF_SEGMENT_MOVETO) | (places == 0)
    is_side = ~is_start & (kinds == raw.FPDF_SEGMENT_LINETO) & (np.minimum(*np.abs(points - lasts).T) < 0.5)
    outlines = np.cumsum(is_start) - 1
    is_square = np.bincount(outlines, ~(is_start | is_side)) == 0
    return Outlines(owners[is_start], is_square, spans(lasts[is_side], points[is_side]), outlines[is_side])


def centre_lines(boxes: Array) -> Array:
    lines, rows = boxes.copy(), np.arange(len(boxes))
    thin_axis = (lines[:, 2:] - lines[:, :2]).argmin(1)
    lines[rows, thin_axis] = lines[rows, thin_axis + 2] = (lines[rows, thin_axis] + lines[rows, thin_axis + 2]) / 2
    return lines


def read_tints(paths: Array) -> Array:
    """A number for each path's fill colour, and -1 for one that does not show on paper."""
    channels = written(raw.FPDFPageObj_GetFillColor, paths, default=(0, 0, 0, 255))
    return np.where((channels[:, 3] > 0) & (channels[:, :3].min(1) < WHITE), channels[:, :3] @ [65536, 256, 1], -1)


@np.errstate(invalid="ignore", over="ignore")  # a damaged page has places at infinity, which are left out
def read_shapes(page: Any) -> Shapes:
    on_page = returned(raw.FPDFPage_GetObject, page, np.arange(raw.FPDFPage_CountObjects(page)))
    items, kinds, to_page = map(np.concatenate, zip(*walk(on_page, FLIP_Y), strict=True))
    bounds = written(raw.FPDFPageObj_GetBounds, items)
    boxes = spans(transformed(bounds[:, :2], to_page), transformed(bounds[:, 2:], to_page))
    is_picture, thin = kinds == raw.FPDF_PAGEOBJ_IMAGE, is_thin(boxes)
    filled, stroked = written(raw.FPDFPath_GetDrawMode, items).T > 0
    is_bar = thin & (is_picture | (filled & ~stroked))  # in white too, which parts shaded cells
    tints, is_area = np.full(len(items), -1.0), filled & ~stroked & ~thin
    tints[is_area] = read_tints(items[is_area])

    traced = np.flatnonzero(stroked | (tints >= 0))
    outlines = read_outlines(items[traced], to_page[traced])
    sources, counts = traced[outlines.paths], np.bincount(outlines.side_outlines, minlength=len(outlines.paths))
    is_rectangle = outlines.is_square & ~stroked[sources] & (counts > 0) & (counts <= 5)
    framing = is_rectangle[outlines.side_outlines]
    rectangles = group_hulls(outlines.sides[framing], (np.cumsum(is_rectangle) - 1)[outlines.side_outlines[framing]])
    is_strip, numbers = is_thin(rectangles), np.flatnonzero(is_rectangle)

    traces = np.append(outlines.side_outlines[~framing], numbers[is_strip])
    lines = np.vstack([boxes[is_bar], outlines.sides[~framing], rectangles[is_strip]])
    as_drawn = np.lexsort(
        (np.append(np.zeros(is_bar.sum()), traces), np.append(np.flatnonzero(is_bar), sources[traces]))
    )
    shaded, colours = rectangles[~is_strip], tints[sources[numbers[~is_strip]]]
    edges = [shading_to_rules(shaded[colours == colour], reach=0.4) for colour in dict.fromkeys(colours.tolist())]
    rules = np.vstack([centre_lines(lines[as_drawn]), *edges])
    curves = boxes[sources[filled[sources] & ~outlines.is_square]]
    pixels = np.vstack([[0, 0], written(raw.FPDFImageObj_GetImagePixelSize, items[is_picture])])
    width, height = pixels[pixels.prod(1).argmax()]
    rules, pictures, curves, shaded = (
        found[np.isfinite(found).all(1)] for found in (rules, boxes[is_picture], curves, shaded)
    )
    return Shapes(rules, pictures, curves, (int(width), int(height)), shaded)
