"""What a small encoder cannot work out from tokens: how a word is spelt, and which figures add up."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .layout import Layout
from .page import Array, Page, centres

SPELLING_BUCKETS, SPELLING_PARTS = 16384, 28
N_CLUES = 20
FIGURE = re.compile(r"\D{0,4}(\d(?:[\d.,']{0,16}\d)?)\D{0,4}")
REACH = 6  # figures before and after, in reading order, that may take part in a sum or product
CENT = 0.0101


@lru_cache(maxsize=65536)
def spelling(word: str) -> tuple[int, ...]:
    """Hashed runs of letters, without case, accents or the values of digits; 0 pads.

    "RECHNUNGS-NR." and "Rechnungsnummer" share no token, but many of these.
    """
    plain = "".join(
        mark for mark in unicodedata.normalize("NFKD", word[:40].casefold()) if not unicodedata.combining(mark)
    )
    text = f"<{re.sub(r'[0-9]', '0', plain)}>"
    runs = [text[start : start + size] for size in (3, 5) for start in range(len(text) - size + 1)]
    ids = [1 + crc32(run.encode()) % (SPELLING_BUCKETS - 1) for run in dict.fromkeys([text, *runs])]
    return (*ids[:SPELLING_PARTS], *[0] * (SPELLING_PARTS - len(ids)))


@lru_cache(maxsize=65536)
def likely_size(word: str) -> tuple[float, bool]:
    """A figure's unsigned size, or NaN, and whether it has two decimals. A guess for the model, never an output."""
    if not (match := FIGURE.fullmatch(word)):
        return np.nan, False
    *groups, last = re.split(r"[.,']", match[1])
    marks = re.sub(r"\d", "", match[1])
    if not groups or (len(last) == 3 and len(set(marks)) == 1 and groups[0] != "0"):
        return float("".join([*groups, last])), False
    return (np.nan, False) if marks[-1] in marks[:-1] else (float(f"{''.join(groups)}.{last}"), len(last) == 2)


def read_sizes(words: list[str], phrases: Array) -> tuple[Array, Array, Array]:
    """Sizes, two-decimal flags, and the word that holds each word's figure: "1 234,50" is held by its last."""
    sizes, with_cents = map(np.array, zip(*map(likely_size, words), strict=True))
    holders = np.arange(len(words))
    for word in np.flatnonzero((sizes[:-1] < 1000) & (sizes[1:] < 1000) & (np.diff(phrases) == 0)).tolist():
        if words[word].lstrip("-").isdecimal() and re.fullmatch(r"\d{3}([.,]\d+)?\W?", words[word + 1]):
            sizes[word + 1] += 1000 * sizes[word]
            sizes[word], holders[holders == word] = np.nan, word + 1
    return sizes, with_cents, holders


def nearby_arithmetic(sizes: Array) -> list[Array]:
    """For each figure: is it a sum, a larger or smaller term, a product or a factor; and the ratio of the terms."""
    around = sliding_window_view(
        np.pad(np.where(sizes > 0, sizes, np.nan), REACH, constant_values=np.nan), 2 * REACH + 1
    )
    offsets = np.delete(np.arange(2 * REACH + 1), REACH)
    first, second = (offsets[index] for index in np.triu_indices(2 * REACH, 1))
    a, b, result = around[:, first], around[:, second], around[:, REACH, None]
    flags = np.zeros((6, len(sizes)), np.float32)
    rows, pairs = np.nonzero((np.abs(a + b - result) < CENT) & (np.minimum(a, b) > 2 * CENT))
    terms = np.column_stack([first[pairs], second[pairs]]) + rows[:, None] - REACH
    smaller, larger = np.take_along_axis(terms, np.argsort(sizes[terms], 1), 1).T
    flags[0, rows] = flags[1, larger] = flags[2, smaller] = 1
    flags[5, rows] = flags[5, larger] = flags[5, smaller] = np.sqrt(sizes[smaller] / sizes[larger])
    # A quantity of "2.000" is read as two thousand.
    products = (np.abs(a * b - result) < CENT) | (np.abs(a * b / 1000 - result) < CENT / 2)
    rows, pairs = np.nonzero(products & (first < REACH) & (second < REACH) & (result > 2 * CENT))
    flags[3, rows] = flags[4, rows + first[pairs] - REACH] = flags[4, rows + second[pairs] - REACH] = 1
    return list(flags)


def column_sums(sizes: Array, right_edges: Array) -> list[Array]:
    """For each figure: is it the sum of two or more straight above it, or one of those. Edges are in text heights."""
    flags = np.zeros((2, len(sizes)), np.float32)
    by_edge = np.argsort(right_edges)
    for column in np.split(by_edge, np.flatnonzero(np.diff(right_edges[by_edge]) > 1.5) + 1):
        members = np.sort(column[sizes[column] > 0])
        starts, running = dict[int, int](), 0
        for place, size in enumerate(np.rint(100 * sizes[members]).tolist()):
            if starts.get(running - size, place) < place - 1:
                flags[0, members[place]] = flags[1, members[starts[running - size] : place]] = 1
            starts[running] = place
            running += size
    return list(flags)


def page_to_clues(page: Page, layout: Layout) -> dict[str, Array]:
    """`spellings` and `clues`, each with a row for each word."""
    spellings = np.array([spelling(word) for word in page.words], np.int64).reshape(-1, SPELLING_PARTS)
    clues = np.zeros((len(page.words), N_CLUES), np.float32)
    if not page.words:
        return {"spellings": spellings, "clues": clues}
    words, boxes = [page.words[word] for word in layout.order.tolist()], page.boxes[layout.order]
    all_sizes, with_cents, holders = read_sizes(words, layout.phrases[layout.order])
    if len(figures := np.flatnonzero(all_sizes < 1e10)):
        sizes, with_cents = all_sizes[figures], with_cents[figures]
        distinct, ranks, repeats = np.unique(sizes, return_inverse=True, return_counts=True)
        money = np.unique(sizes[with_cents]) if with_cents.any() else distinct
        flags = nearby_arithmetic(sizes) + column_sums(sizes, boxes[figures, 2] / page.text_height)
        elsewhere = [np.bincount(ranks, flags[index])[ranks] > 0 for index in (0, 1, 6)]
        standing = np.searchsorted(money, sizes, "right").clip(max=len(money)) / len(money) * np.isin(sizes, money)
        columns = [
            *flags,
            *elsewhere,
            np.ones(len(sizes)),
            sizes == 0,
            np.log10(1 + sizes) / 4,
            standing,
            standing == 1,
        ]
        clues[figures, :-3] = np.column_stack([*columns, np.log(repeats[ranks]) / 1.5])
    clues = clues[holders]
    folded = [word.casefold().strip(".,:") for word in words]
    counts, places = Counter(folded), centres(boxes) - boxes[:, :2].min(0)
    clues[:, -3] = [len(word) > 2 and counts[word] > 1 for word in folded]
    clues[:, -2:] = places / np.maximum(places.max(0), page.text_height) - 0.5
    return {"spellings": spellings, "clues": clues[np.argsort(layout.order)]}
