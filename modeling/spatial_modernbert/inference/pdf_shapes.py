"""Ruling lines and pictures from a PDF page's drawing, in PDF user space with y turned downwards."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .page import Array, InputError, group_hulls, members, with_corners_in_order
from .pdfium_api import raw, returned, written
from .rules import shading_to_rules

THICKEST_RULE = 3.0  # points; anything thicker is shading
WHITE = 252  # of 255, in every channel
MOST_FRAME_SEGMENTS = 6  # the start and the straight sides of a box, which may have round corners
MAX_SEGMENTS = 2_000_000  # of a page's paths; a report page has about 400, and a detailed map 200,000
MAX_RULES = 200_000  # with four for each shaded rectangle
DEEPEST_NESTING = 40  # of forms; PDFium leaves deeper ones empty, and does not say so
MAX_OBJECTS = 500_000  # of a page, with each use of a form counted
FLIP_Y = np.array([[1.0, 0, 0, -1, 0, 0]])


@dataclass(frozen=True)
class Shapes:
    rules: Array  # [n, 4]
    pictures: Array  # [n, 4]
    curves: Array  # [n, 4] for each filled outline that is no rectangle, such as a letter's: the box of its whole path
    largest_picture: tuple[int, int]  # pixels
    shading: Array  # [n, 4]
    texts: Array  # the address of each piece of text, while the page is open


@dataclass(frozen=True)
class Outlines:
    """The subpaths of some paths, and their level and upright sides."""

    paths: Array  # [outlines] which path each is part of
    is_square: Array  # [outlines] whether it has no other kind of side
    sides: Array  # [sides, 4]
    side_outlines: Array  # [sides]


def transformed(points: Array, matrices: Array) -> Array:
    """Points [n, 2] by PDF matrices [n, 6]."""
    return points[:, :1] * matrices[:, :2] + points[:, 1:] * matrices[:, 2:4] + matrices[:, 4:]


def own_to_page(items: Array, to_page: Array) -> Array:
    """The matrix of each item, followed by that of its container."""
    own, linear = written(raw.FPDFPageObj_GetMatrix, items), to_page * [1, 1, 1, 1, 0, 0]
    return np.hstack([*(transformed(own[:, at : at + 2], linear) for at in (0, 2)), transformed(own[:, 4:], to_page)])


def read_objects(page: Any) -> tuple[Array, Array, Array]:
    """What the page draws, in order and with forms unfolded: addresses, types and the matrices of their containers."""
    items = returned(raw.FPDFPage_GetObject, page, np.arange(raw.FPDFPage_CountObjects(page)))
    kinds, to_page = returned(raw.FPDFPageObj_GetType, items), FLIP_Y.repeat(len(items), 0)
    for _ in range(DEEPEST_NESTING + 1):
        is_form, counts = kinds == raw.FPDF_PAGEOBJ_FORM, np.ones(len(items), int)
        if not is_form.any():
            return items, kinds, to_page
        counts[is_form] = returned(raw.FPDFFormObj_CountObjects, items[is_form])
        if counts.sum() > MAX_OBJECTS:
            raise InputError(f"its forms draw over {MAX_OBJECTS:,} objects, which is the limit for a page")
        to_page[is_form] = own_to_page(items[is_form], to_page[is_form])
        owners, places = members(counts)
        items, kinds, to_page, inner = items[owners], kinds[owners], to_page[owners], is_form[owners]
        items[inner] = returned(raw.FPDFFormObj_GetObject, items[inner], places[inner])
        kinds[inner] = returned(raw.FPDFPageObj_GetType, items[inner])
    raise InputError(f"its forms are nested more than {DEEPEST_NESTING} deep. Print it to a new PDF")


def is_thin(boxes: Array, point: float) -> Array:
    return (boxes[:, 2:] - boxes[:, :2]).min(1) <= THICKEST_RULE * point


def read_outlines(paths: Array, to_page: Array, point: float) -> Outlines:
    counts = returned(raw.FPDFPath_CountSegments, paths).clip(0)
    if counts.sum() > MAX_SEGMENTS:
        raise InputError(f"its drawing has {counts.sum():,} segments, and the limit is {MAX_SEGMENTS:,} a page")
    owners, places = members(counts)
    segments = returned(raw.FPDFPath_GetPathSegment, paths[owners], places)
    kinds = returned(raw.FPDFPathSegment_GetType, segments)
    points = transformed(written(raw.FPDFPathSegment_GetPoint, segments), own_to_page(paths, to_page)[owners])
    lasts, is_start = np.vstack([points[:1], points[:-1]]), (kinds == raw.FPDF_SEGMENT_MOVETO) | (places == 0)
    is_side = ~is_start & (kinds == raw.FPDF_SEGMENT_LINETO) & (np.minimum(*np.abs(points - lasts).T) < 0.5 * point)
    outlines = np.cumsum(is_start) - 1
    is_square = np.bincount(outlines, ~(is_start | is_side)) == 0
    sides = with_corners_in_order(np.hstack([lasts, points])[is_side])
    return Outlines(owners[is_start], is_square, sides, outlines[is_side])


def centre_lines(boxes: Array) -> Array:
    lines, rows = boxes.copy(), np.arange(len(boxes))
    thin_axis = (lines[:, 2:] - lines[:, :2]).argmin(1)
    lines[rows, thin_axis] = lines[rows, thin_axis + 2] = (lines[rows, thin_axis] + lines[rows, thin_axis + 2]) / 2
    return lines


def read_tints(paths: Array) -> tuple[Array, Array]:
    """A number for each path's fill colour, or -1 if it does not show on paper; and whether it is translucent."""
    channels = written(raw.FPDFPageObj_GetFillColor, paths, default=(0, 0, 0, 255))
    shows = (channels[:, 3] > 0) & (channels[:, :3].min(1) < WHITE)
    return np.where(shows, channels[:, :3] @ [65536, 256, 1], -1), channels[:, 3] < 255


@np.errstate(invalid="ignore", over="ignore")  # a damaged page has places at infinity, which are left out
def read_shapes(page: Any, point: float) -> Shapes:
    """`point` is the length of one on this page."""
    items, kinds, to_page = read_objects(page)
    texts, is_shape = (
        items[kinds == raw.FPDF_PAGEOBJ_TEXT],
        (kinds == raw.FPDF_PAGEOBJ_PATH) | (kinds == raw.FPDF_PAGEOBJ_IMAGE),
    )
    items, kinds, to_page = items[is_shape], kinds[is_shape], to_page[is_shape]
    bounds = written(raw.FPDFPageObj_GetBounds, items)
    boxes = with_corners_in_order(np.hstack([transformed(bounds[:, at : at + 2], to_page) for at in (0, 2)]))
    is_picture, thin = kinds == raw.FPDF_PAGEOBJ_IMAGE, is_thin(boxes, point)
    filled, stroked = written(raw.FPDFPath_GetDrawMode, items).T > 0
    is_bar = thin & (is_picture | (filled & ~stroked))  # in white too, which parts shaded cells
    tints, is_area = np.full(len(items), -1.0), filled & ~stroked & ~thin
    translucent = np.zeros(len(items), bool)
    tints[is_area], translucent[is_area] = read_tints(items[is_area])

    traced = np.flatnonzero(stroked | (tints >= 0))
    outlines = read_outlines(items[traced], to_page[traced], point)
    sources, counts = traced[outlines.paths], np.bincount(outlines.side_outlines, minlength=len(outlines.paths))
    # The straight strokes of see-through lettering are a watermark's.
    is_lettering = (translucent & (np.bincount(sources, 1 + counts, len(items)) > MOST_FRAME_SEGMENTS))[sources]
    is_lettering &= np.bincount(sources, ~outlines.is_square | (counts > 5))[sources] > 0
    is_rectangle = ~is_lettering & outlines.is_square & ~stroked[sources] & (counts > 0) & (counts <= 5)
    framing, loose = is_rectangle[outlines.side_outlines], ~(is_rectangle | is_lettering)[outlines.side_outlines]
    rectangles = group_hulls(outlines.sides[framing], (np.cumsum(is_rectangle) - 1)[outlines.side_outlines[framing]])
    is_strip, numbers = is_thin(rectangles, point), np.flatnonzero(is_rectangle)

    traces = np.append(outlines.side_outlines[loose], numbers[is_strip])
    lines = np.vstack([boxes[is_bar], outlines.sides[loose], rectangles[is_strip]])
    as_drawn = np.lexsort(
        (np.append(np.zeros(is_bar.sum()), traces), np.append(np.flatnonzero(is_bar), sources[traces]))
    )
    shaded, colours = rectangles[~is_strip], tints[sources[numbers[~is_strip]]]
    if len(lines) + 4 * len(shaded) > MAX_RULES:
        raise InputError(f"it draws over {MAX_RULES:,} straight lines, which is the limit for a page")
    edges = [shading_to_rules(shaded[colours == colour], 0.4 * point) for colour in dict.fromkeys(colours.tolist())]
    rules = np.vstack([centre_lines(lines[as_drawn]), *edges])
    curves = boxes[sources[filled[sources] & ~outlines.is_square]]
    pixels = np.vstack([[0, 0], written(raw.FPDFImageObj_GetImagePixelSize, items[is_picture])])
    width, height = pixels[pixels.prod(1).argmax()]
    rules, pictures, curves, shaded = (
        found[np.isfinite(found).all(1)] for found in (rules, boxes[is_picture], curves, shaded)
    )
    return Shapes(rules, pictures, curves, (int(width), int(height)), shaded, texts)
