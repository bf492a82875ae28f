"""Glyphs whose character a PDF does not give. PDFium passes off their codes as characters, so their ink decides."""

from __future__ import annotations

from typing import Any

import numpy as np

from .page import Array
from .pdf_styles import finite, read_origins, read_sizes_and_turns
from .pdfium_api import raw, returned, written

UNKNOWN = 0xFFFD
# Where the ink of a character ends, in heights of its font's tallest: the range of its bottom, and that of its top.
OUTLINES = {
    "0123456789ABCDEFGHIKLMNOPRSTUVWXYZbdhkl": (-0.08, 0.08, 0.83, 1.0),
    "acemnorsuvwxz:": (-0.08, 0.08, 0.5, 0.83),
    "gpqy;": (-0.5, -0.12, 0.5, 0.87),
    "()": (-0.5, -0.1, 0.83, 1.25),
    ".": (-0.08, 0.08, 0.05, 0.3),
    ",": (-0.4, -0.08, 0.05, 0.3),
}
KINDS = np.array([next((kind for kind, own in enumerate(OUTLINES) if chr(code) in own), -1) for code in range(128)])
FEWEST_WITNESSES = 4  # different characters of a font
# A cut-down font numbers its glyphs from "!" in the order of their use, and may claim that those are the characters.
IS_SYMBOL = np.bincount([*map(ord, "!\"#$%&'*+<=>?@^")], minlength=128) > 0
SMALL_MARKS = [*map(ord, "\"',-.")]


def read_ink(text_page: Any, indices: Array) -> tuple[Array, Array, Array]:
    """In font sizes: the width of each glyph's ink, and its bottom and top over the baseline."""
    sizes, turns, _ = read_sizes_and_turns(text_page, indices)
    left, right, bottom, top = finite(written(raw.FPDFText_GetCharBox, text_page, indices)).T
    (x, y), sizes = read_origins(text_page, indices).T, np.maximum(sizes, 1e-6)
    corners = np.array([left - x + 1j * (bottom + y), right - x + 1j * (top + y)]) * np.exp(1j * turns) / sizes
    return np.ptp(corners.real, axis=0), corners.imag.min(0), corners.imag.max(0)


def ink_to_marks(widths: Array, bottoms: Array, tops: Array) -> Array:
    """The code of the dash or dot that each glyph plainly is, or 0. A tilde or an arrow is thicker than a dash."""
    heights = tops - bottoms
    is_bar = (bottoms > 0.12) & (tops < 0.48) & (heights > 0.02) & (widths > np.maximum(1.8 * heights, 0.15))
    is_thin = is_bar & (heights < 0.112)
    is_dot = (np.abs(bottoms) < 0.03) & (heights > 0.05) & (heights < 0.2) & (np.abs(widths - heights) < 0.04)
    marks = {"-": is_bar & (widths < 0.42), "−": is_thin & (widths < 0.75), "—": is_thin & (widths < 1.1), ".": is_dot}
    return np.select(list(marks.values()), [*map(ord, marks)], 0)


def as_ascii(codes: Array, bottoms: Array, tops: Array) -> Array:
    """The codes of one font where its glyphs have the outlines of those characters, as in old TeX files and charts."""
    kinds = KINDS.take(codes, mode="clip")
    tallest = max(tops[kinds == 0].max(initial=0), 1e-9)
    limits, ends = np.array([*OUTLINES.values()])[kinds], np.column_stack([bottoms, tops]) / tallest
    fits = ((limits[:, ::2] <= ends) & (ends <= limits[:, 1::2])).all(1)
    witnesses = np.intersect1d(np.unique(codes, return_index=True)[1], np.flatnonzero(kinds >= 0))
    is_ascii = len(witnesses) >= FEWEST_WITNESSES and len({*kinds[witnesses]}) > 1 and fits[witnesses].mean() >= 0.9
    return np.where(is_ascii & (codes > ord(" ")) & (codes <= ord("z")) & (fits | (kinds < 0)), codes, UNKNOWN)


def read_fonts(text_page: Any, indices: Array) -> Array:
    return returned(raw.FPDFTextObj_GetFont, returned(raw.FPDFText_GetTextObject, text_page, indices))


def is_barcode(codes: Array, bottoms: Array, tops: Array) -> bool:
    """Its glyphs are all exactly as high, and there is nothing in them for OCR to read."""
    return len({*codes.tolist()}) >= FEWEST_WITNESSES and np.ptp(bottoms) + np.ptp(tops) < 0.002 * np.ptp(
        [tops, bottoms]
    )


def find_misnamed(text_page: Any, codes: Array) -> Array:
    """The characters of fonts that spell strings of symbols, and whose commas and quotes are as tall as letters."""
    is_symbol, found = IS_SYMBOL.take(codes, mode="clip"), np.zeros(len(codes), bool)
    strings = np.flatnonzero(is_symbol[1:] & is_symbol[:-1] & (codes[1:] != codes[:-1]))
    if len(strings) < 2:
        return found
    fonts = read_fonts(text_page, np.arange(len(codes)))
    for font in np.unique(fonts[strings]):
        own = np.flatnonzero((fonts == font) & (codes > ord(" ")))
        distinct, firsts = np.unique(codes[own], return_index=True)
        _, bottoms, tops = read_ink(text_page, own[firsts])
        is_tall = (tops - bottoms)[np.isin(distinct, SMALL_MARKS)] > 0.55 * tops.max()
        found[own] = 2 * is_tall.sum() >= max(len(is_tall), 1)
    return found


def inked_spaces(text_page: Any, codes: Array, is_blank: Array) -> Array:
    """The blanks beside a digit that draw something: a font may map its minus sign to a space."""
    is_digit = np.concatenate([[False], (codes >= ord("0")) & (codes <= ord("9")), [False]])
    blanks = np.flatnonzero(is_blank & (codes != ord("\r")) & (codes != ord("\n")) & (is_digit[:-2] | is_digit[2:]))
    left, right, bottom, top = finite(written(raw.FPDFText_GetCharBox, text_page, blanks)).T
    sides = np.array([right - left, top - bottom])
    return blanks[sides.min(0) > 0.03 * sides.max(0)]


def with_glyphs_judged(text_page: Any, codes: Array, is_blank: Array) -> Array:
    """The codes of all the page's characters, with UNKNOWN for a glyph that neither its font nor its ink explains."""
    unmapped = returned(raw.FPDFText_HasUnicodeMapError, text_page, np.arange(len(codes))) == 1
    unmapped |= find_misnamed(text_page, codes)
    is_control = ((codes < ord(" ")) & (codes != 2)) | ((codes >= 0x7F) & (codes < 0xA0))  # 2 is PDFium's hyphen
    doubted = unmapped | (is_control & ~is_blank) | (codes == UNKNOWN) | ((codes >= 0xE000) & (codes < 0xF900))
    doubted[inked_spaces(text_page, codes, is_blank)] = True
    if not len(indices := np.flatnonzero(doubted)):
        return codes
    widths, bottoms, tops = read_ink(text_page, indices)
    judged, is_empty = codes[indices], np.minimum(widths, tops - bottoms) < 0.005
    fonts = read_fonts(text_page, indices)
    for font in np.unique(fonts[unmapped[indices]]):
        own = (fonts == font) & unmapped[indices]
        if not is_barcode(judged[own], bottoms[own], tops[own]):
            judged[own] = as_ascii(judged[own], bottoms[own], tops[own])
    marks = ink_to_marks(widths, bottoms, tops)
    # Where most glyphs have no ink, it is their font that is missing.
    marks[is_empty & (2 * is_empty.sum() < len(codes))] = ord(" ")
    codes = codes.copy()
    codes[indices] = np.where((marks > 0) & ((judged != ord("-")) | (marks == ord(" "))), marks, judged)
    return codes
