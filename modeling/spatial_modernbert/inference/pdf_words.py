"""Words from a PDF page's characters, in PDF user space with y turned downwards."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from .leaders import LEADER
from .page import MAX_WORDS, Array, InputError, Page, centres, group_hulls
from .pdfium_api import raw

ASCENT = 0.8  # share of a word's box above the baseline; the box is one font size high
MAX_CHARACTERS = 25 * MAX_WORDS
LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's marks for a hyphen that ends a line
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|cmbx|[-,]bd", re.IGNORECASE)
SPELLINGS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}  # ligatures
SPELLINGS |= dict.fromkeys(range(0x20), "\ufffd") | dict.fromkeys((*LINE_END_HYPHENS, 0xAD), "-")
NO_SPACE, INVENTED_SPACE, DRAWN_SPACE = range(3)
INVISIBLE = "\u200b\ufeff\u2060"


def read_characters(text_page: Any) -> tuple[str, Array, Array, Array]:
    """The visible characters, with their indices on the page, their boxes, and the kind of space before each."""
    count = raw.FPDFText_CountChars(text_page)
    if count > MAX_CHARACTERS:
        raise InputError(f"it has {count:,} characters, and the limit is {MAX_CHARACTERS:,} a page")
    code_at, box_at = raw.FPDFText_GetUnicode, raw.FPDFText_GetLooseCharBox
    text = [chr(min(code_at(text_page, i), 0x10FFFF)) for i in range(count)]
    indices = [i for i, character in enumerate(text) if not character.isspace() and character not in INVISIBLE]
    rectangles = (raw.FS_RECTF * len(indices))()
    for index, rectangle in zip(indices, rectangles, strict=True):
        box_at(text_page, index, rectangle)
    boxes = np.frombuffer(rectangles, np.float32).reshape(-1, 4) * np.array([1.0, -1, 1, -1])
    boxes = np.nan_to_num(boxes, posinf=0, neginf=0)
    boxes = np.hstack([np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])])
    spaces = np.where(np.diff(indices, prepend=-1) > 1, DRAWN_SPACE, NO_SPACE)
    for position in np.flatnonzero(spaces).tolist():
        if raw.FPDFText_IsGenerated(text_page, indices[position] - 1) == 1:
            spaces[position] = INVENTED_SPACE
    return "".join([text[i] for i in indices]), np.array(indices, int), boxes, spaces


def find_overprints(text_page: Any, codes: Array, indices: Array, boxes: Array) -> Array:
    """Pairs (first, copy) of one character drawn twice in nearly one place, as for a faked bold or a shadow."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    middles, reach = centres(boxes), 0.15 * float(np.median(sizes.max(1)))
    pairs = KDTree(np.column_stack([middles, codes * (reach + 1)])).query_pairs(reach, p=np.inf, output_type="ndarray")
    pairs = pairs[(np.abs(middles[pairs[:, 0]] - middles[pairs[:, 1]]) < 0.4 * sizes[pairs[:, 0]]).all(1)]

    def owner(position: int) -> int | None:
        return ctypes.cast(raw.FPDFText_GetTextObject(text_page, int(indices[position])), ctypes.c_void_p).value

    # The letters of an "ff" ligature share a box too, but come in one piece of text.
    return pairs[np.array([copy - first > 1 or owner(first) != owner(copy) for first, copy in pairs.tolist()], bool)]


def find_word_starts(text: str, codes: Array, boxes: Array, spaces: Array) -> Array:
    before, after = boxes[:-1], boxes[1:]
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    size = np.maximum(np.maximum(sizes[:-1], sizes[1:]), 1e-6)
    # Negative where the boxes overlap; the larger of the two axes serves every writing direction.
    gap = np.maximum(after[:, :2] - before[:, 2:], before[:, :2] - after[:, 2:]).max(1) / size
    digit = (codes >= ord("0")) & (codes <= ord("9"))
    figure = digit | (codes == ord(",")) | (codes == ord("."))
    shift = np.abs(after - before) / size[:, None]
    offset = np.minimum(shift[:, [0, 2]].max(1), shift[:, [1, 3]].max(1))
    # Spreadsheets draw padding spaces across a figure, and PDFium invents spaces between letters placed one by one.
    overhang = codes[:-1] == ord("f")  # an italic f reaches across a real gap
    reach = np.where(figure[:-1] & figure[1:], 0.04, 0.01 * ((spaces[1:] == INVENTED_SPACE) & ~overhang))
    touching = (np.abs(gap) < reach) & (offset < 0.05)
    # A raised footnote digit must not lengthen a figure.
    raised_digit = digit[:-1] & digit[1:] & (offset > 0.2)
    starts = np.append(
        True,
        ((spaces[1:] != NO_SPACE) & ~touching) | (gap > 0.5) | raised_digit | np.isin(codes[:-1], LINE_END_HYPHENS),
    )
    for leader in LEADER.finditer(text):
        starts[leader.start()] = True
        end = leader.end()
        if end < len(text) and not starts[end]:
            # In "Rate ..... .25" the last dot opens the figure.
            starts[end - (digit[end] and starts[end - 1] and not starts[end - 2])] = True
    return starts


def read_fonts(text_page: Any, indices: Array) -> tuple[Array, Array, Array, Array]:
    """For each character: its origin [n, 2], font size, angle and whether it is bold."""
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    name, found = ctypes.create_string_buffer(256), []
    for index in indices.tolist():
        raw.FPDFText_GetMatrix(text_page, index, matrix)
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        named = 0 < raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None) <= len(name)
        scale = raw.FPDFText_GetFontSize(text_page, index)
        angle = math.degrees(math.atan2(-matrix.b, matrix.a)) + 180 * (scale < 0)
        found.append(
            (
                x.value,
                -y.value,
                abs(scale) * math.hypot(matrix.c, matrix.d),
                angle,
                named and bool(BOLD_FONT.search(name.value)),
            )
        )
    table = np.nan_to_num(np.array(found, float))
    quarter = np.round(table[:, 3] / 90) * 90
    # The text layer of a scan follows its skew; a few degrees still count as level.
    angles = np.where(np.abs(table[:, 3] - quarter) < 8, quarter, np.round(table[:, 3])).astype(int) % 360
    return table[:, :2], table[:, 2], angles, table[:, 4] > 0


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
    """The result has no size yet."""
    text, indices, boxes, spaces = read_characters(text_page)
    if not text:
        return Page([], boxes, 0, 0, np.zeros(0, int), np.zeros(0, bool))
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(int)
    overprints = find_overprints(text_page, codes, indices, boxes)
    doubled = np.isin(np.arange(len(text)), overprints[:, 0])
    if len(overprints):
        kept = np.setdiff1d(np.arange(len(text)), overprints[:, 1])
        text = "".join([text[i] for i in kept])
        codes, indices, boxes, spaces, doubled = (values[kept] for values in (codes, indices, boxes, spaces, doubled))
    starts = find_word_starts(text, codes, boxes, spaces)
    firsts = np.flatnonzero(starts)
    words = [
        text[a:b].translate(SPELLINGS) for a, b in zip(firsts.tolist(), [*firsts[1:].tolist(), len(text)], strict=True)
    ]
    if codes.max() >= 0xD800:  # PDFium gives a character beyond 16 bits as two halves
        words = [word.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for word in words]
    origins, sizes, angles, bold = read_fonts(text_page, indices[firsts])
    word_boxes = level_boxes(group_hulls(boxes, np.cumsum(starts) - 1), origins, sizes, angles)
    return Page(words, word_boxes, 0, 0, angles, bold | doubled[firsts])
