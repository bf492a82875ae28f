"""Letter-spaced text in a PDF, whose characters would each be a word."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from .page import Array

NARROWEST, WIDEST = 0.06, 0.7  # text heights between spaced letters
# Columns of ticks or of single digits are evenly spaced too, but spell neither a word nor a figure with decimals.
SPELT = re.compile(r"[A-Za-zÀ-ÖØ-öø-ԯ]{4,}|\d[.,]\d\d")
NO_WORD = re.compile(r"(?i)[b-df-hj-np-tv-xz]+|abcd.*")  # the heads of such columns: MTWTF, or A to E
MOST_KERNED = 2  # letters that touch in a spaced word. More are a word of their own, as in "Class A B shares"


def shows_spacing(word: str) -> bool:
    return len({*word}) > 2 and not NO_WORD.fullmatch(word)


def find_tracked(text: str, gaps: Array, sizes: Array, on_line: Array, is_spaced: Array) -> Array:
    """Which successive characters only letter spacing parts, of those that share a line with no space drawn.

    A spelt-out word shows the spacing of its type, and then short words and figures in that type are known by it. One
    word speaks only for its own line, as a heading's spacing may by chance be that of a table's columns.
    """
    adjacent = on_line & ~is_spaced
    loose, tracked = adjacent & (gaps > NARROWEST) & (gaps < WIDEST), np.zeros(len(gaps), bool)
    if not (loose[2:] & loose[1:-1] & loose[:-2]).any():
        return tracked
    clusters = np.cumsum(np.append(False, ~adjacent | (gaps > NARROWEST)))  # of characters that touch
    touching, lines = np.bincount(clusters)[clusters], np.cumsum(~on_line)
    widest = np.maximum(touching[:-1], touching[1:])
    stretches = np.flatnonzero(np.diff(loose, prepend=False, append=False)).reshape(-1, 2)
    witnesses: dict[tuple[float, float], list[tuple[str, int]]] = defaultdict(list)  # words, with their lines
    for start, end in stretches[stretches[:, 1] - stretches[:, 0] >= 3].tolist():
        if not SPELT.search(text, start, end + 1) or np.count_nonzero(touching[start : end + 1] == 1) < 3:
            continue
        spacing = np.sort(gaps[start:end])[(end - start - 1) // 2]
        close = gaps[start:end] < spacing + 0.08
        for edge in (start, end - 1):  # kerning can close up two spaced letters, but not two digits
            close[edge - start] &= widest[edge] <= (MOST_KERNED if text[edge : edge + 2].isalpha() else 1)
        spelt = "".join(own + " " * (not near) for own, near in zip(text[start:end], close, strict=True)) + text[end]
        if words := list(filter(shows_spacing, SPELT.findall(spelt))):
            tracked[start:end] = close
            witnesses[round(spacing, 2), round(sizes[start:end].min(), 1)] += [(word, lines[start]) for word in words]
    lone = np.flatnonzero(loose & ~tracked & (widest == 1))
    kerning = np.array([0.03 if text[place : place + 2].isdigit() else 0.12 for place in lone.tolist()])
    for (spacing, size), own in witnesses.items():
        excess = gaps[lone] - spacing
        fits = (-kerning < excess) & (excess < 0.03) & (np.abs(sizes[lone] - size) < 0.05 * size + 0.05)
        is_usual = len({word for word, _ in own}) > 1 or not own[0][0].isalpha()
        tracked[lone] |= fits & (is_usual | np.isin(lines[lone], [line for _, line in own]))
    return tracked
