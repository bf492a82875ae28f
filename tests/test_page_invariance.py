"""What the model is shown, and what is decoded, is the same in any order of the words and in any unit."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from spatial_modernbert.inference.clues import page_to_clues
from spatial_modernbert.inference.decode_links import links_to_tables
from spatial_modernbert.inference.features import page_to_features
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import Page
from spatial_modernbert.inference.windows import page_to_windows


def page_of(boxes, words=None, rules=()):
    boxes, rules = (np.array(own, float).reshape(-1, 4) for own in (boxes, rules))
    return Page(words or ["x"] * len(boxes), boxes, 1000, 1000, np.zeros(len(boxes), int), rules=rules)


def full_of_ties(seed, lines=12):
    """Whole numbers, as OCR gives them: gaps of just a space, and equal overlaps with the phrases above."""
    rng, boxes = np.random.default_rng(seed), []
    for line in range(lines):
        left = 0
        for gap, width, drop in rng.choice([[3, 10, 0], [7, 20, 0], [20, 10, 0], [20, 50, 4.5]], 8):
            boxes.append([left + gap, 15 * line + drop, left := left + gap + width, 15 * line + drop + 10])
    words = rng.choice(["1", "2", "3", "4.50", "Total"], len(boxes)).tolist()
    return page_of(boxes, words, [[0, 20, 200, 20], [0, 72, 90, 72], [92.5, 72, 200, 72], [55, 0, 55, 99]])


def moved(page, seed):
    rng = np.random.default_rng(seed)
    order, scale, shift = rng.permutation(len(page.words)), rng.uniform(0.001, 9), np.tile(rng.uniform(0, 99, 2), 2)
    other = page.select(order)
    return replace(other, boxes=(other.boxes + shift) * scale, rules=(other.rules[::-1] + shift) * scale), order


@pytest.mark.parametrize("seed", range(20))
def test_the_inputs_are_the_same(seed):
    def inputs(page):
        layout = page_to_layout(page)
        return page_to_features(page, layout) | page_to_clues(page, layout)

    page = full_of_ties(seed)
    other, order = moved(page, seed)
    expected, found = inputs(page), inputs(other)
    found["neighbours"] = np.append(order, -1)[found["neighbours"]]
    for name, values in found.items():
        assert np.array_equal(values, expected[name][order]), name


@pytest.mark.parametrize("seed", range(20))
def test_tied_links_give_the_same_cells(seed):
    rng, page = np.random.default_rng(seed), full_of_ties(seed, lines=4)
    count = len(page.words)
    flags = rng.choice([0.1, 0.9], (count, 3), p=[0.8, 0.2]).astype(np.float32) + np.float32([0.5, 0, 0])
    halves = {name: rng.choice([0, 0.5], (count, count), p=[0.7, 0.3]) for name in ("cell", "row", "column")}

    def cells(page, order):
        def links(relation, members):
            half = halves.get(relation.removeprefix("same_"), np.full((count, count), 0.5))
            return (half + half.T)[np.ix_(order[members], order[members])].astype(np.float32)

        (table,) = links_to_tables(flags[order], links, page, page_to_layout(page))
        return [(order[cell.words].tolist(), cell.rows, cell.cols, cell.confidence) for cell in table]

    assert cells(*moved(page, seed)) == cells(page, np.arange(count))


@pytest.mark.parametrize("lines", range(70, 130, 3))
def test_a_tall_page_has_the_same_windows(lines):
    def parts(page, order):
        return [
            (sorted(order[window.words]), sorted(order[page.boxes[:, 3] > window.seam]))
            for window in page_to_windows(page)
        ]

    page = page_of([[0, 15 * line, 10, 15 * line + 10] for line in range(lines + 1)])
    assert parts(*moved(page, lines)) == parts(page, np.arange(lines + 1))


@pytest.mark.parametrize(
    ("lefts", "phrases"), [([0], [0]), ([5, 0], [0, 0]), ([0, 4, 8, 40], [0, 0, 0, 1]), ([0, 0, 0], [0, 1, 2])]
)
def test_the_phrases_of_a_page_of_few_words(lefts, phrases):
    assert page_to_layout(page_of([[left, 0, left + 1, 10] for left in lefts])).phrases.tolist() == phrases


def test_words_that_share_a_box_stay_in_the_order_given():
    assert page_to_layout(page_of([[0, 0, 99, 10]] * 10_000)).order.tolist() == list(range(10_000))


def test_the_decoders_load_no_slow_part_of_scipy():
    modules = "features clues decode_links decode_fields cell_decoding edge_doubts windows".split()
    imports = "; ".join(f"import spatial_modernbert.inference.{module}" for module in modules)
    loaded = subprocess.check_output([sys.executable, "-c", f"{imports}; import sys; print(*sys.modules)"], text=True)
    slow = {f"scipy.{part}" for part in ("cluster", "optimize", "sparse", "spatial", "special")}
    assert slow & set(loaded.split()) == set()
