"""What a small encoder cannot work out from tokens: how a word is spelt, and which figures add up."""

from __future__ import annotations

import re
import struct
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from operator import itemgetter
from zlib import crc32

import numpy as np

from .layout import Layout
from .page import Array, Page

SPELLING_BUCKETS, SPELLING_PARTS, LONGEST_SPELT = 16384, 28, 40
N_CLUES = 20
FIGURE = re.compile(r"\D{0,4}(\d(?:[\d.,']{0,16}\d)?)\D{0,4}")
MARK = re.compile(r"([.,'])")
THOUSAND_MORE = re.compile(r"\d{3}([.,]\d+)?\W?")
ZEROED = bytes.maketrans(b"123456789", b"0" * 9)
REACH = 6  # figures before and after, in reading order, that may take part in a sum or product
# [2, pairs] of places around a figure, which itself has the place REACH.
TERMS = np.array(list(combinations([*range(REACH), *range(REACH + 1, 2 * REACH + 1)], 2))).T
FACTORS = np.array(list(combinations(range(REACH), 2))).T
CENT = 0.0101
# What is kept of each distinct word, as bytes, which are the quickest to gather into an array.
RECORD = np.dtype([("size", "f8"), ("has_cents", "?"), ("twins", "i8"), ("spelling", "u2", SPELLING_PARTS)])
RECORD_HEAD, RECORD_SPELLING = struct.Struct("=d?q"), struct.Struct(f"={SPELLING_PARTS}H")


def without_digits(word: str) -> str:
    return word if word.isalpha() else word.encode().translate(ZEROED).decode()


@lru_cache(maxsize=64)
def run_cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    """Gives a text whole, and then every three and every five characters of it."""
    runs = [slice(start, start + size) for size in (3, 5) for start in range(length - size + 1)]
    return itemgetter(slice(length), *runs or [slice(length)])  # of one slice, it would give no tuple


@lru_cache(maxsize=65536)
def spelling(word: str) -> bytes:
    """Hashed runs of letters, without case, accents or the values of digits; 0 pads.

    "RECHNUNGS-NR." and "Rechnungsnummer" share no token, but many of these.
    """
    plain = word[:LONGEST_SPELT].casefold()
    if not plain.isascii():
        plain = "".join(mark for mark in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(mark))
    text = f"<{without_digits(plain)}>"
    runs = dict.fromkeys(run_cutter(len(text))(text))
    ids = [1 + code % (SPELLING_BUCKETS - 1) for code in map(crc32, map(str.encode, runs))]
    return RECORD_SPELLING.pack(*ids[:SPELLING_PARTS], *[0] * (SPELLING_PARTS - len(ids)))


def likely_size(word: str) -> tuple[float, bool]:
    """A figure's unsigned size, or NaN, and whether it has two decimals. A guess for the model, never an output."""
    if not (match := FIGURE.fullmatch(word)):
        return np.nan, False
    parts = MARK.split(match[1])
    groups, marks, last = parts[:-1:2], parts[1::2], parts[-1]
    if not groups or (len(last) == 3 and len(set(marks)) == 1 and groups[0] != "0"):
        return float("".join(groups) + last), False
    return (np.nan, False) if marks[-1] in marks[:-1] else (float(f"{''.join(groups)}.{last}"), len(last) == 2)


@lru_cache(maxsize=65536)
def word_record(word: str) -> bytes:
    """A RECORD. Words that differ only in case or punctuation have the same `twins`, which is 0 for short ones."""
    folded = word.casefold().strip(".,:")
    head = RECORD_HEAD.pack(*likely_size(word), hash(folded) if len(folded) > 2 else 0)
    return head + spelling(without_digits(word))


def join_thousands(sizes: Array, words: list[str], layout: Layout) -> Array:
    """The word that holds each word's figure, both in reading order: "1 234,50" is held by its last. Amends `sizes`."""
    holders, phrases, is_small = np.arange(len(sizes)), layout.phrases[layout.order], sizes < 1000
    for place in (is_small[:-1] & is_small[1:] & (phrases[:-1] == phrases[1:])).nonzero()[0].tolist():
        word, following = layout.order[place : place + 2].tolist()
        if words[word].lstrip("-").isdecimal() and THOUSAND_MORE.fullmatch(words[following]):
            sizes[place + 1] += 1000 * sizes[place]
            sizes[place], holders[holders == place] = np.nan, place + 1
    return holders


def nearby_arithmetic(sizes: Array) -> Array:
    """[6, figures]: is each a sum, a larger or smaller term, a product or a factor; and the ratio of the terms."""
    count = len(sizes)
    padded, flags = np.full(count + 2 * REACH, np.nan), np.zeros((6, count), np.float32)
    padded[REACH:-REACH] = np.where(sizes > 0, sizes, np.nan)
    around = padded[np.arange(2 * REACH + 1)[:, None] + np.arange(count)]
    a, b = np.where(around > 2 * CENT, around, np.nan).take(TERMS, 0)
    rows, pairs = (np.abs(a + b - around[REACH]) < CENT).T.nonzero()
    if len(rows):
        first, second = TERMS[:, pairs] + (rows - REACH)
        smaller, larger = np.where(sizes[first] > sizes[second], [second, first], [first, second])
        flags[0, rows] = flags[1, larger] = flags[2, smaller] = 1
        flags[5, rows] = flags[5, larger] = flags[5, smaller] = np.sqrt(sizes[smaller] / sizes[larger])
    a, b = around.take(FACTORS, 0)
    # A quantity of "2.000" is read as two thousand.
    products = (np.abs(a * b - sizes) < CENT) | (np.abs(a * b / 1000 - sizes) < CENT / 2)
    pairs, rows = (products & (sizes > 2 * CENT)).nonzero()
    flags[3, rows] = flags[4, FACTORS[:, pairs] + (rows - REACH)] = 1
    return flags


def column_sums(sizes: Array, right_edges: Array) -> Array:
    """[2, figures]: is each the sum of two or more straight above it, or one of those. Edges are in text heights."""
    edges = np.sort(right_edges)
    columns = np.searchsorted(edges[1:][edges[1:] - edges[:-1] > 1.5], right_edges, "right")
    order = np.argsort(columns, kind="stable")
    order = order[sizes[order] > 0]
    flags, last_column = np.zeros((2, len(sizes)), np.float32), -1
    for place, (column, size) in enumerate(
        zip(columns[order].tolist(), np.rint(100 * sizes[order]).tolist(), strict=True)
    ):
        if column != last_column:
            starts, running, last_column = {}, 0, column
        if (start := starts.get(running - size, place)) < place - 1:
            flags[0, order[place]] = flags[1, order[start:place]] = 1
        starts[running] = place
        running += size
    return flags


def count_equal(values: Array) -> tuple[Array, Array]:
    """For each value, how many are smaller, and how many are equal to it."""
    order = np.argsort(values)
    ordered, smaller = values[order], np.empty_like(order)
    smaller[order] = np.searchsorted(ordered, ordered)
    return smaller, np.bincount(smaller)[smaller]


def figures_to_clues(sizes: Array, has_cents: Array, right_edges: Array) -> list[Array]:
    flags = [*nearby_arithmetic(sizes), *column_sums(sizes, right_edges)]
    ranks, repeats = count_equal(sizes)
    elsewhere = [np.bincount(ranks, flags[index])[ranks] > 0 for index in (0, 1, 6)]
    is_money = np.bincount(ranks, has_cents if has_cents.any() else None) > 0  # by rank
    standing = (is_money.cumsum() / is_money.sum() * is_money)[ranks]
    size_clues = [np.ones(len(sizes)), sizes == 0, np.log10(1 + sizes) / 4, standing, standing == 1]
    return [*flags, *elsewhere, *size_clues, np.log(repeats) / 1.5]


def page_to_clues(page: Page, layout: Layout) -> dict[str, Array]:
    """`spellings` and `clues`, each with a row for each word."""
    records = np.frombuffer(b"".join(map(word_record, page.words)), RECORD)
    spellings, clues = records["spelling"].astype(np.int64), np.zeros((len(records), N_CLUES), np.float32)
    if not page.words:
        return {"spellings": spellings, "clues": clues}
    sizes, (x0, y0, x1, y1) = records["size"][layout.order], page.places.T
    holders = join_thousands(sizes, page.words, layout)
    if len(figures := (sizes < 1e10).nonzero()[0]):
        words = layout.order[figures]
        columns = figures_to_clues(sizes[figures], records["has_cents"][words], x1[words])
        clues[figures, :-3] = np.array(columns, np.float32).T
        clues = clues.take(holders[layout.ranks], 0)
    clues[:, -3] = (count_equal(records["twins"])[1] > 1) & (records["twins"] != 0)
    for column, middles in ((-2, (x0 + x1) / 2), (-1, (y0 + y1) / 2)):
        clues[:, column] = middles / max(middles.max(), 1) - 0.5
    return {"spellings": spellings, "clues": clues}
