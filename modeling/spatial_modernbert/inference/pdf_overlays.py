"""Words that lie over a PDF page's own and are no part of it: watermarks, and an OCR layer that repeats the print."""

from __future__ import annotations

from collections import Counter

import numpy as np

from .page import Array, Page, centres
from .pdf_styles import Styles
from .rules import BLOCK

LARGE = 2  # times the usual size on the page
FAINT, WHITE = 0.58, 0.98  # lightness on paper. White is no watermark's colour, but that of print on a dark ground
FEWEST_TILES = 3


def as_complex(points: Array) -> Array:
    return points[:, 0] + 1j * points[:, 1]


def count_crossings(page: Page, marks: Array, others: Array, baselines: Array, sizes: Array) -> tuple[Array, Array]:
    """For the words `marks`: how many `others` each crosses, and whether its line has some on both sides."""
    middles, halves = as_complex(centres(page.boxes[others])), (page.boxes[others, 2:] - page.boxes[others, :2]) / 2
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
        is_amid.append(((in_line & before).sum(1) > 1) & ((in_line & after).sum(1) > 1))
    return np.concatenate(crossed), np.concatenate(is_amid)


def find_watermarks(page: Page, styles: Styles, origins: Array, ends: Array) -> Array:
    """Lines of large, faint or repeated slanted text that run across other words, and the copies of those lines.

    `ends` are the middles of the words' last characters.
    """
    slanted, extents = page.angles % 90 != 0, page.boxes[:, 2:] - page.boxes[:, :2]
    sizes = np.where(slanted, styles.sizes, np.where(page.angles % 180, extents[:, 0], extents[:, 1]))
    large = sizes > LARGE * np.sort(sizes[~slanted] if not slanted.all() else sizes)[(~slanted).sum() // 2]
    faint = (styles.lightness > FAINT) & (styles.lightness < WHITE)
    suspect = styles.visible & (slanted | faint | (large & (styles.lightness < WHITE)))
    marks, others = np.flatnonzero(suspect), np.flatnonzero(~suspect)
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
    lines = np.split(np.arange(len(marks)), np.flatnonzero(breaks) + 1)
    keys = [("".join(page.words[word] for word in marks[line]), *looks[line[0]].tolist()) for line in lines]
    copies, across = Counter(keys), set()
    for line, key in zip(lines, keys, strict=True):
        first, text, count = marks[line[0]], key[0], crossed[line].sum()
        # A large pale figure may be a highlight, and a large letter the start of a paragraph.
        is_worded = sum(map(str.isalpha, text)) > max(2, len(text) / 3)
        signs = int(large[first]) + int(faint[first]) + int(slanted[first]) + (copies[key] >= FEWEST_TILES)
        if signs > 1 and (is_worded or slanted[first]):
            is_across = count > 0 or (large[first] and (faint[first] or slanted[first]) and is_amid[line].any())
        else:
            is_across = is_worded and count > 1 and not slanted[first]
        if is_across:
            across.add(key)
    for line, key in zip(lines, keys, strict=True):
        found[marks[line]] = key in across
    return found


def find_hidden_copies(page: Page, hidden: Array, printed: Array) -> Array:
    """Those of the words `hidden` that lie on `printed` ones, if most of them that do say the same: OCR made them."""
    if not len(hidden) or not len(printed):
        return hidden[:0]
    own, copies, agreeing = page.boxes[printed], [], 0
    for block in np.split(hidden, range(BLOCK, len(hidden), BLOCK)):
        boxes = page.boxes[block, None]
        shared = (np.minimum(boxes[..., 2:], own[:, 2:]) - np.maximum(boxes[..., :2], own[:, :2])).clip(0).prod(-1)
        lying = shared.sum(1) > 0.3 * (boxes[:, 0, 2:] - boxes[:, 0, :2]).prod(1)
        pairs = zip(block[lying], printed[shared.argmax(1)[lying]], strict=True)
        agreeing += sum(page.words[copy] == page.words[word] for copy, word in pairs)
        copies += block[lying].tolist()
    return np.array(copies if 2 * agreeing > len(copies) else [], int)


def find_overlays(page: Page, styles: Styles, origins: Array, ends: Array) -> Array:
    """Whether each word is one."""
    found = find_watermarks(page, styles, origins, ends)
    found[find_hidden_copies(page, np.flatnonzero(~styles.visible), np.flatnonzero(styles.visible & ~found))] = True
    return found
