"""Words from a PDF page's characters, in PDF user space with y turned downwards."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from .looks import to_looks
from .page import ASCENT, MAX_WORDS, Array, Page, centres, well_formed
from .pdf_characters import LINE_END_HYPHENS, Characters, codes_to_text, find_word_starts, read_characters
from .pdf_overlays import find_overlays
from .pdf_overprints import find_overprints
from .pdf_styles import Styles, read_origins, read_styles

SPELLINGS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}  # ligatures
SPELLINGS |= dict.fromkeys(range(0x20), "\ufffd") | dict.fromkeys(map(ord, LINE_END_HYPHENS + "\xad"), "-")
MISSPELT = re.compile(f"[{''.join(map(chr, SPELLINGS))}]")


def level_boxes(boxes: Array, origins: Array, sizes: Array, angles: Array) -> Array:
    """Set each box across its writing direction from baseline and size, as fonts overstate their own heights."""
    boxes = boxes.copy()
    for angle, axis, before in ((0, 1, ASCENT), (90, 0, 1 - ASCENT), (180, 1, 1 - ASCENT), (270, 0, ASCENT)):
        if angle not in angles:
            continue
        drawn = boxes[:, axis + 2] - boxes[:, axis]
        # A Type 3 font's nominal size says nothing about its glyphs.
        words = (angles == angle) & (sizes > 0.15 * drawn) & ((sizes < 20 * drawn) | (drawn == 0))
        boxes[words, axis] = origins[words, axis] - before * sizes[words]
        boxes[words, axis + 2] = boxes[words, axis] + sizes[words]
    return boxes


def spell(codes: Array, firsts: Array) -> list[str]:
    text = codes_to_text(np.insert(codes, firsts[1:], ord(" ")))
    return well_formed(MISSPELT.sub(lambda match: SPELLINGS[ord(match[0])], text)).split(" ")


def characters_to_words(characters: Characters, starts: Array) -> tuple[Page, Styles, Array]:
    """Also the style and the origin of each word."""
    firsts, corners = np.flatnonzero(starts), characters.boxes
    styles = read_styles(characters.text_page, characters.indices[firsts])
    origins = read_origins(characters.text_page, characters.indices[firsts])
    hulls = np.hstack([np.minimum.reduceat(corners[:, :2], firsts), np.maximum.reduceat(corners[:, 2:], firsts)])
    boxes, words = level_boxes(hulls, origins, styles.sizes, styles.angles), spell(characters.codes, firsts)
    return Page(words, boxes, 0, 0, styles.angles, styles.bold, looks=to_looks(styles.italic)), styles, origins


def read_words(text_page: Any) -> Page:
    """The result has no size yet, and knows of no shading."""
    characters = read_characters(text_page)
    if not len(characters.codes):
        return Page([], characters.boxes, 0, 0, np.zeros(0, int), np.zeros(0, bool))
    starts = find_word_starts(characters)
    page, styles, origins = characters_to_words(characters, starts)
    watermark = None
    if len(page.words) <= 2 * MAX_WORDS:  # or else the page will be refused, and comparing its words would be slow
        overlays = find_overlays(page, styles, origins, centres(characters.boxes[np.append(starts[1:], True)]))
        if overlays.any():
            watermark = " ".join(dict.fromkeys(compress(page.words, overlays & styles.visible))) or None
            characters = characters.without(np.flatnonzero(overlays[np.cumsum(starts) - 1]))
            starts = find_word_starts(characters)
            page, _, _ = characters_to_words(characters, starts)
    if not len(overprints := find_overprints(characters, starts)):
        return replace(page, watermark=watermark)
    doubled, characters = characters.indices[overprints[:, 0]], characters.without(overprints[:, 1])
    starts = find_word_starts(characters)
    page, styles, _ = characters_to_words(characters, starts)
    return replace(page, bold=styles.bold | np.isin(characters.indices[starts], doubled), watermark=watermark)
