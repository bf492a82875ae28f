"""Words that lie over a PDF page's own and are no part of it: watermarks, and an OCR layer that repeats the print."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from .page import Array, Page, areas_of, centres, shared_areas
from .pdf_styles import Styles
from .rules import BLOCK

LARGE, HUGE = 2, 3  # times the usual size on the page
FAINT, WHITE = 0.58, 0.98  # lightness on paper. White is no watermark's colour, but that of print on a dark ground
FEWEST_TILES = 3
MOST_WORDINGS = 2  # of a small watermark. A type that sets more is the page's own
OUTER = 0.2  # share of the text's height at each end, where titles stand between addresses
AMOUNT = re.compile(r"\W*(\d{1,3}([,.'’]\d{3})+([.,]\d\d)?|\d+[.,]\d\d|[$€£¥₹]\d+)\W*")  # and no date or address


class Wording(NamedTuple):
    """What the copies of a line share."""

    words: tuple[str, ...]
    look: tuple[float, ...]


def as_complex(points: Array) -> Array:
    return points[:, 0] + 1j * points[:, 1]


def count_crossings(page: Page, marks: Array, others: Array, baselines: Array, sizes: Array) -> tuple[Array, Array]:
    """For the words `marks`: how many `others` each crosses, and whether it lies in a gap of a table of them."""
    middles, halves = as_complex(centres(page.boxes[others])), (page.boxes[others, 2:] - page.boxes[others, :2]) / 2
    is_figure = np.array([page.words[word][-1:].isdigit() for word in others.tolist()])
    crossed, is_amid = [], []
    for block in np.split(marks, range(BLOCK, len(marks), BLOCK)):
        size, back = sizes[block, None], np.exp(-1j * np.radians(page.angles[block, None]))
        starts, ends = baselines[block, :1], baselines[block, 1:]
        places, length = (middles - starts) * back, ((ends - starts) * back).real  # along the baseline, and under it
        reach = np.abs(back.real) * halves[:, 0] + np.abs(back.imag) * halves[:, 1] - 0.2 * size
        in_line = np.abs(places.imag + 0.33 * size) < 0.3 * size + 0.5 * halves.min(1)
        # Text that overflows its cell meets words on its own baseline.
        in_line &= np.abs(((baselines[others, 0] - starts) * back).imag) > 0.02 * size
        before, after = places.real < -reach, places.real > length + reach + 0.25 * size
        crossed.append((in_line & ~before & ~after).sum(1))
        is_amid.append(np.all([(in_line & own).sum(1) > 1 for own in (before, after, is_figure)], 0))
    top, bottom = middles.imag.min(), middles.imag.max()
    is_inner = np.abs(centres(page.boxes[marks])[:, 1] - (top + bottom) / 2) < (0.5 - OUTER) * (bottom - top)
    return np.concatenate(crossed), np.concatenate(is_amid) & is_inner


def find_watermarks(page: Page, styles: Styles, origins: Array, ends: Array, ignored: Array) -> Array:
    """Lines of large, faint or repeated slanted text that run across other words, and the copies of those lines.

    `ends` are the middles of the words' last characters. To cross the `ignored` words is no sign. Where a line may as
    well be the page's own, with a note typed over it, it stays.
    """
    slanted, extents = page.angles % 90 != 0, page.boxes[:, 2:] - page.boxes[:, :2]
    sizes = np.where(slanted, styles.sizes, np.where(page.angles % 180, extents[:, 0], extents[:, 1]))
    usual = np.sort(sizes[~slanted] if not slanted.all() else sizes)[(~slanted).sum() // 2]
    large, is_white = sizes > LARGE * usual, styles.visible & (styles.lightness >= WHITE)
    faint = (styles.lightness > FAINT) & ~is_white
    suspect = styles.visible & (slanted | faint | (large & ~is_white))
    marks, others = (
        np.flatnonzero(suspect),
        np.flatnonzero(~(suspect | ignored | is_white)),
    )  # white may be a hidden tag
    found = np.zeros(len(sizes), bool)
    if not len(marks) or not len(others):
        return found
    baselines = np.column_stack([as_complex(origins), as_complex(ends)])
    crossed, is_amid = count_crossings(page, marks, others, baselines, sizes)
    if not (crossed.any() or is_amid.any()):
        return found
    looks = np.column_stack([np.round(np.log(sizes + 1e-9) * 20), page.angles, styles.lightness])[marks]
    rises = (np.diff(baselines[marks, 0]) * np.exp(-1j * np.radians(page.angles[marks[1:]]))).imag
    breaks = (np.diff(marks) > 1) | np.diff(looks, axis=0).any(1) | (np.abs(rises) > 0.5 * sizes[marks[1:]])
    copies: dict[Wording, list[Array]] = defaultdict(list)
    for line in np.split(np.arange(len(marks)), np.flatnonzero(breaks) + 1):
        copies[Wording(tuple(page.words[word] for word in marks[line]), (*looks[line[0]].tolist(),))].append(line)
    wordings = Counter(wording.look for wording in copies)
    for (words, look), lines in copies.items():
        first, text, members = marks[lines[0][0]], "".join(words), np.concatenate(lines)
        counts, is_tiled = np.array([crossed[line].sum() for line in lines]), len(lines) >= FEWEST_TILES
        # A large pale figure may be a highlight, and a large letter the start of a paragraph.
        is_worded = sum(map(str.isalpha, text)) > max(2, len(text) / 3)
        if slanted[first]:
            is_across = (large[first] or faint[first] or is_tiled) and counts.any()
            is_across |= large[first] and is_amid[members].any()
        elif large[first]:
            is_across = counts.max() > (0 if faint[first] or is_tiled else 1)
            is_bare = faint[first] and sizes[first] > HUGE * usual and not any(map(str.isdigit, text))
            is_across = is_worded and (is_across or (is_bare and is_amid[members].any()))
        else:
            is_across = np.count_nonzero(counts) >= FEWEST_TILES or (styles.translucent[first] and counts.max() > 1)
            is_across &= is_worded and wordings[look] <= MOST_WORDINGS
        found[marks[members]] = is_across and not any(map(AMOUNT.fullmatch, words))
    return found


def find_hidden_copies(page: Page, hidden: Array, printed: Array) -> Array:
    """Those of the words `hidden` that lie on `printed` ones, if most of them that do say the same: OCR made them."""
    if not len(hidden) or not len(printed):
        return hidden[:0]
    own, copies, agreeing = page.boxes[printed], [], 0
    for block in np.split(hidden, range(BLOCK, len(hidden), BLOCK)):
        shared = shared_areas(page.boxes[block], own)
        lying = shared.sum(1) > 0.3 * areas_of(page.boxes[block])
        pairs = zip(block[lying], printed[shared.argmax(1)[lying]], strict=True)
        agreeing += sum(page.words[copy] == page.words[word] for copy, word in pairs)
        copies += block[lying].tolist()
    return np.array(copies if 2 * agreeing > len(copies) else [], int)


def find_overlays(page: Page, styles: Styles, origins: Array, ends: Array) -> Array:
    """Whether each word is one."""
    hidden, is_copy = np.flatnonzero(~styles.visible), np.zeros(len(page.words), bool)
    is_copy[find_hidden_copies(page, hidden, np.flatnonzero(styles.visible))] = True
    found = find_watermarks(page, styles, origins, ends, is_copy)
    if found.any():  # what lies under a watermark is no copy of it
        is_copy[:] = False
        is_copy[find_hidden_copies(page, hidden, np.flatnonzero(styles.visible & ~found))] = True
    return found | is_copy
