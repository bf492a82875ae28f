"""Letter-spaced text in a PDF, whose characters would each be a word."""

from __future__ import annotations

import re

import numpy as np

from .page import Array

NARROWEST, WIDEST = 0.06, 0.7  # text heights between spaced letters
# Columns of ticks or of single digits are evenly spaced too, but spell neither a word nor a figure with decimals.
SPELT = re.compile(r"[A-Za-zÀ-ÖØ-öø-ԯ]{4,}|\d[.,]\d\d")


def find_tracked(text: str, gaps: Array, sizes: Array, adjacent: Array) -> Array:
    """Which successive characters only letter spacing parts. `adjacent` ones share a line, with no space drawn.

    A spelt-out word shows the spacing of its type, and then short words and figures in that type are known by it.
    """
    loose, tracked = adjacent & (gaps > NARROWEST) & (gaps < WIDEST), np.zeros(len(gaps), bool)
    if not (loose[2:] & loose[1:-1] & loose[:-2]).any():
        return tracked
    touching = np.concatenate([[False], adjacent & (gaps <= NARROWEST), [False]])
    is_lone = ~touching[:-2] & ~touching[2:]
    stretches, spacings = np.flatnonzero(np.diff(loose, prepend=False, append=False)).reshape(-1, 2), set()
    for start, end in stretches[stretches[:, 1] - stretches[:, 0] >= 3].tolist():
        if not SPELT.search(text, start, end + 1):
            continue
        spacing = np.sort(gaps[start:end])[(end - start - 1) // 2]
        close = gaps[start:end] < spacing + 0.08
        for edge in (start, end - 1):  # kerning can close up two spaced letters, but not two digits
            close[edge - start] &= is_lone[edge] or text[edge : edge + 2].isalpha()
        spelt = "".join(own + " " * (not near) for own, near in zip(text[start:end], close, strict=True)) + text[end]
        if any(len({*word}) > 2 for word in SPELT.findall(spelt)):
            tracked[start:end] = close
            spacings.add((round(spacing, 2), round(sizes[start:end].min(), 1)))
    lone = np.flatnonzero(loose & ~tracked & is_lone)
    kerning = np.array([0.03 if text[place : place + 2].isdigit() else 0.12 for place in lone.tolist()])
    for spacing, size in spacings:
        excess = gaps[lone] - spacing
        tracked[lone] |= (-kerning < excess) & (excess < 0.03) & (np.abs(sizes[lone] - size) < 0.05 * size + 0.05)
    return tracked
