"""What a small encoder cannot work out from tokens: how a word is spelt, and which figures add up."""

from __future__ import annotations

import re
from itertools import combinations

import numpy as np

from .layout import Layout
from .page import Array, Page
from .word_records import words_to_records

N_CLUES = 20
THOUSAND_MORE = re.compile(r"\d{3}([.,]\d+)?\W?")
REACH = 6  # figures before and after, in reading order, that may take part in a sum or product
# [2, pairs] of places around a figure, which itself has the place REACH.
TERMS = np.array(list(combinations([*range(REACH), *range(REACH + 1, 2 * REACH + 1)], 2))).T
FACTORS = np.array(list(combinations(range(REACH), 2))).T
CENT = 0.0101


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
            starts, running, last_column = dict[int, int](), 0, column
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
    records = words_to_records(page.words)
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
