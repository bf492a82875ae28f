"""A PDF page's characters, and where words start among them. In PDF user space with y turned downwards."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .leaders import LEADER
from .page import Array, check_character_count, with_corners_in_order
from .pdf_seen_order import as_seen
from .pdf_styles import finite
from .pdf_tracking import find_tracked
from .pdf_unmapped import with_glyphs_judged
from .pdfium_api import raw, returned, written
from .writing_systems import RIGHT_TO_LEFT

LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's marks for a hyphen that ends a line
NO_SPACE, INVENTED_SPACE, DRAWN_SPACE = range(3)
INVISIBLE = "\u200b\ufeff\u2060"
BLANK_CODES = [code for code in range(0x3001) if chr(code).isspace()] + [*map(ord, INVISIBLE)]
IS_BLANK = np.bincount(BLANK_CODES, minlength=0x10000) > 0


@dataclass(frozen=True)
class Characters:
    """The visible characters of a page that is still open. Hebrew and Arabic ones too go from left to right."""

    text_page: Any
    codes: Array
    indices: Array  # PDFium's number for each
    boxes: Array
    spaces: Array  # the kind of space before each

    @cached_property
    def text(self) -> str:
        return codes_to_text(self.codes)

    def owners(self, positions: Array) -> Array:
        """The address of the piece of text that drew each character, and 0 past either end."""
        indices = np.append(self.indices, [-1, -1])[positions]
        return returned(raw.FPDFText_GetTextObject, self.text_page, indices)

    def without(self, positions: Array) -> Characters:
        kept = np.delete(np.arange(len(self.codes)), positions)
        # A space that stood before a dropped character now stands before the next one kept.
        spaces = np.maximum.reduceat(self.spaces[: kept[-1] + 1], np.append(0, kept[:-1] + 1))
        return Characters(self.text_page, self.codes[kept], self.indices[kept], self.boxes[kept], spaces)


def codes_to_text(codes: Array) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def is_among(codes: Array, characters: str) -> Array:
    return (codes == np.array([*map(ord, characters)])[:, None]).any(0)


def read_codes(text_page: Any) -> Array:
    count = max(raw.FPDFText_CountChars(text_page), 0)
    check_character_count(count)
    units = np.zeros(count + 1, np.uint16)
    # The whole text leaves out control characters and those beyond 16 bits. Where it has none, its indices hold.
    if raw.FPDFText_GetText(text_page, 0, count, units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))) == count + 1:
        codes, unsure = units[:count].astype(int), np.flatnonzero(units >= 0xFFFE)
    else:
        codes, unsure = np.zeros(count, int), np.arange(count)
    codes[unsure] = np.minimum(returned(raw.FPDFText_GetUnicode, text_page, unsure), 0x10FFFF)
    return with_glyphs_judged(text_page, codes, IS_BLANK.take(codes, mode="clip"))


def read_characters(text_page: Any) -> Characters:
    codes = read_codes(text_page)
    indices = np.flatnonzero(~IS_BLANK.take(codes, mode="clip"))
    corners = finite(written(raw.FPDFText_GetLooseCharBox, text_page, indices))
    corners[:, 1::2] *= -1
    boxes = with_corners_in_order(corners)
    spaces = np.where(indices - np.append(-1, indices)[:-1] > 1, DRAWN_SPACE, NO_SPACE)
    spaced = np.flatnonzero(spaces)
    spaces[spaced[returned(raw.FPDFText_IsGenerated, text_page, indices[spaced] - 1) == 1]] = INVENTED_SPACE
    codes = codes[indices]
    if RIGHT_TO_LEFT.search(codes_to_text(codes[codes > 0x590])):
        text, positions, boxes, spaced = as_seen(text_page, codes_to_text(codes), indices, boxes, spaces != NO_SPACE)
        codes = np.array([*map(ord, text)])
        indices, spaces = indices[positions], spaced * np.maximum(spaces[positions], INVENTED_SPACE)
    return Characters(text_page, codes, indices, boxes, spaces)


def find_word_starts(characters: Characters) -> Array:
    codes, boxes, spaces = characters.codes, characters.boxes, characters.spaces[1:]
    before, after = boxes[:-1], boxes[1:]
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    size = np.maximum(np.maximum(sizes[:-1], sizes[1:]), 1e-6)
    # In text heights, and negative where the boxes overlap. Taking both axes serves every writing direction.
    gap = np.maximum(after[:, :2] - before[:, 2:], before[:, :2] - after[:, 2:]).max(1) / size
    shift = np.abs(after - before) / size[:, None]
    off_line = np.minimum(shift[:, ::2].max(1), shift[:, 1::2].max(1))
    digit = (codes >= ord("0")) & (codes <= ord("9"))
    figure = digit | (codes == ord(",")) | (codes == ord("."))

    # Spreadsheets draw padding spaces across a figure, and PDFium invents spaces between letters placed one by one.
    overhang = (codes[:-1] == ord("f")) | is_among(codes[1:], "fjp")  # in italics, across a real gap
    reach = np.where(figure[:-1] & figure[1:], 0.04, 0.08 * ((spaces == INVENTED_SPACE) & ~overhang))
    touching = (np.abs(gap) < reach) & (off_line < 0.05)
    raised_digit = digit[:-1] & digit[1:] & (off_line > 0.2)  # a footnote mark must not lengthen a figure
    apart = ((spaces != NO_SPACE) & ~touching) | (gap > 0.5) | raised_digit | is_among(codes[:-1], LINE_END_HYPHENS)

    # The figures of tight columns can stand less than a space apart, but they are drawn apart.
    opens_figure = digit[1:] | is_among(codes[1:], "(-−$€£")
    if len(lasts := np.flatnonzero(~apart & opens_figure & ((gap > 0.07) | (gap < -0.2)))):
        earlier, left, right, later = (characters.owners(lasts + step) for step in (-1, 0, 1, 2))
        apart[lasts] = (left != right) & (left == earlier) & (digit[lasts] | (right == later))

    apart &= ~find_tracked(characters.text, gap, size, off_line < 0.2, spaces == DRAWN_SPACE)

    # Text that overflows its cell is drawn over by the next cell's, which starts further back.
    steps = (after[:, :2] + after[:, 2:] - before[:, :2] - before[:, 2:]) / 2 / size[:, None]
    backwards = np.append(False, (steps[1:] * steps[:-1]).sum(1) < 0)[: len(apart)] | (digit[:-1] & (gap < -0.25))
    for last in np.flatnonzero(~apart & backwards & np.append(False, ~apart[:-1])[: len(apart)]).tolist():
        pair = characters.text[last : last + 2]
        if pair.isalnum() and max(pair) < "\u0250":
            earlier, left, right = characters.owners(last + np.arange(-1, 2))
            apart[last] = earlier == left != right

    starts = np.append(True, apart)
    for leader in LEADER.finditer(characters.text):
        starts[leader.start()], end = True, leader.end()
        if end < len(codes) and not starts[end]:
            # In "Rate . . . . .25" the last dot is the figure's.
            starts[end] = not (digit[end] and starts[end - 1] and abs(gap[end - 1]) < 0.02)
    return starts
