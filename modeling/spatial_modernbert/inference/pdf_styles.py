"""How the characters of a PDF page are set: place, size, direction and font. In user space with y turned downwards."""

from __future__ import annotations

import ctypes
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from .page import Array
from .pdfium_api import raw, returned, written

BOLD_FONT = re.compile(rb"bold|black|heavy|demi|cmbx|[-,]bd", re.IGNORECASE)
ITALIC_FONT = re.compile(rb"ital|obliq|cmti|(?-i:[a-z-]It\b)", re.IGNORECASE)
LEAST_SLANT = 0.1  # of a faked italic, as a tangent
LUMINANCE = np.array([0.3, 0.59, 0.11])


@dataclass(frozen=True)
class Styles:
    """An entry for each of some characters."""

    sizes: Array
    angles: Array  # degrees, clockwise
    bold: Array
    italic: Array
    lightness: Array  # of its fill on white paper, from 0 to 1
    translucent: Array
    visible: Array  # an OCR layer is not


def finite(numbers: Array) -> Array:
    return np.where(np.isfinite(numbers), numbers, 0)


def read_origins(text_page: Any, indices: Array) -> Array:
    return finite(written(raw.FPDFText_GetCharOrigin, text_page, indices)) * [1, -1]


def read_sizes_and_turns(text_page: Any, indices: Array) -> tuple[Array, Array, Array]:
    """For each character: its font size, its writing direction in radians, and whether it is sheared."""
    a, b, c, d, _, _ = finite(written(raw.FPDFText_GetMatrix, text_page, indices)).T
    scales, heights = finite(returned(raw.FPDFText_GetFontSize, text_page, indices)), np.hypot(c, d)
    sheared = np.abs(a * c + b * d) > LEAST_SLANT * heights * np.hypot(a, b)
    return np.abs(scales) * heights, np.arctan2(-b, a) + np.pi * (scales < 0), sheared


def font_name(text_page: Any, index: int) -> bytes:
    name = ctypes.create_string_buffer(256)  # PDFium leaves it empty if the name is longer
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
    return name.value


def read_styles(text_page: Any, indices: Array) -> Styles:
    """PDFium is asked once for each run of characters that one piece of text drew, and once for each font."""
    owners = returned(raw.FPDFText_GetTextObject, text_page, indices)
    is_first = np.append(True, owners[1:] != owners[:-1])
    firsts, pieces, runs = indices[is_first], owners[is_first], np.cumsum(is_first) - 1
    sizes, turns, sheared = read_sizes_and_turns(text_page, firsts)
    degrees = np.degrees(turns)
    quarter = np.round(degrees / 90) * 90
    # The text layer of a scan follows its skew; a few degrees still count as level.
    angles = np.where(np.abs(degrees - quarter) < 8, quarter, np.round(degrees)).astype(int) % 360
    addresses = returned(raw.FPDFTextObj_GetFont, pieces)
    _, samples, fonts = np.unique(addresses, return_index=True, return_inverse=True)
    names = [font_name(text_page, index) for index in firsts[samples].tolist()]
    bold, italic = (np.array([bool(kind.search(name)) for name in names])[fonts] for kind in (BOLD_FONT, ITALIC_FONT))
    paints = written(raw.FPDFPageObj_GetFillColor, pieces, default=(0, 0, 0, 255)) / 255
    lightness = 1 - paints[:, 3] * (1 - paints[:, :3] @ LUMINANCE)
    visible = (returned(raw.FPDFTextObj_GetTextRenderMode, pieces) != raw.FPDF_TEXTRENDERMODE_INVISIBLE) & (
        paints[:, 3] > 0
    )
    styles = sizes, angles, bold, italic | sheared, lightness, paints[:, 3] < 1, visible
    return Styles(*(own[runs] for own in styles))
