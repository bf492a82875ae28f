"""Words from a PDF page's characters, in PDF user space with y turned downwards."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from itertools import pairwise
from typing import Any

import numpy as np

from .looks import to_looks
from .page import Array, Page, group_hulls, well_formed
from .pdf_characters import LINE_END_HYPHENS, find_overprints, find_word_starts, read_characters
from .pdfium_api import raw

ASCENT = 0.8  # share of a word's box above the baseline; the box is one font size high
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|cmbx|[-,]bd", re.IGNORECASE)
ITALIC_FONT = re.compile(rb"ital|obliq|cmti|(?-i:[a-z-]It\b)", re.IGNORECASE)
LEAST_SLANT = 0.1  # of a faked italic, as a tangent
SPELLINGS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}  # ligatures
SPELLINGS |= dict.fromkeys(range(0x20), "\ufffd") | dict.fromkeys((*LINE_END_HYPHENS, 0xAD), "-")


def read_fonts(text_page: Any, indices: Array) -> tuple[Array, Array, Array, Array, Array]:
    """For each character: its origin [n, 2], font size, angle, and whether it is bold and italic."""
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    name, found = ctypes.create_string_buffer(256), []
    for index in indices.tolist():
        raw.FPDFText_GetMatrix(text_page, index, matrix)
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        named = 0 < raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None) <= len(name)
        scale = raw.FPDFText_GetFontSize(text_page, index)
        angle = math.degrees(math.atan2(-matrix.b, matrix.a)) + 180 * (scale < 0)
        bold = named and bool(BOLD_FONT.search(name.value))
        height = math.hypot(matrix.c, matrix.d)
        sheared = abs(matrix.a * matrix.c + matrix.b * matrix.d) > LEAST_SLANT * height * math.hypot(matrix.a, matrix.b)
        italic = sheared or (named and bool(ITALIC_FONT.search(name.value)))
        found.append((x.value, -y.value, abs(scale) * height, angle, bold, italic))
    table = np.nan_to_num(np.array(found, float))
    quarter = np.round(table[:, 3] / 90) * 90
    # The text layer of a scan follows its skew; a few degrees still count as level.
    angles = np.where(np.abs(table[:, 3] - quarter) < 8, quarter, np.round(table[:, 3])).astype(int) % 360
    return table[:, :2], table[:, 2], angles, table[:, 4] > 0, table[:, 5] > 0


def level_boxes(boxes: Array, origins: Array, sizes: Array, angles: Array) -> Array:
    """Set each box across its writing direction from baseline and size, as fonts overstate their own heights."""
    boxes = boxes.copy()
    for angle, axis, before in ((0, 1, ASCENT), (90, 0, 1 - ASCENT), (180, 1, 1 - ASCENT), (270, 0, ASCENT)):
        drawn = boxes[:, axis + 2] - boxes[:, axis]
        # A Type 3 font's nominal size says nothing about its glyphs.
        words = (angles == angle) & (sizes > 0.15 * drawn) & ((sizes < 20 * drawn) | (drawn == 0))
        boxes[words, axis] = origins[words, axis] - before * sizes[words]
        boxes[words, axis + 2] = boxes[words, axis] + sizes[words]
    return boxes


def read_words(text_page: Any) -> Page:
    """The result has no size yet, and knows of no shading."""
    characters = read_characters(text_page)
    if not characters.text:
        return Page([], characters.boxes, 0, 0, np.zeros(0, int), np.zeros(0, bool))
    overprints = find_overprints(characters)
    doubled = characters.indices[overprints[:, 0]]
    if len(overprints):
        characters = characters.without(overprints[:, 1])
    starts = find_word_starts(characters)
    firsts = np.flatnonzero(starts)
    words = [characters.text[a:b].translate(SPELLINGS) for a, b in pairwise([*firsts.tolist(), len(starts)])]
    origins, sizes, angles, bold, italic = read_fonts(text_page, characters.indices[firsts])
    boxes = level_boxes(group_hulls(characters.boxes, np.cumsum(starts) - 1), origins, sizes, angles)
    bold |= np.isin(characters.indices[firsts], doubled)
    return Page(list(map(well_formed, words)), boxes, 0, 0, angles, bold, looks=to_looks(italic))
