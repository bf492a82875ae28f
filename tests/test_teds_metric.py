import importlib
from random import Random

import pytest
from apted import APTED, Config
from pytest import approx
from rapidfuzz.distance import Levenshtein

from spatial_modernbert.metric import score
from spatial_modernbert.metric.teds import edit_distance

TEDS = importlib.import_module("spatial_modernbert.metric.teds")


class Node:
    def __init__(self, shape, text="", children=()):
        self.shape, self.text, self.children = shape, text, list(children)


class Costs(Config):
    valuecls = float

    def rename(self, first, second):
        return 1.0 if first.shape != second.shape else Levenshtein.normalized_distance(first.text, second.text)


def general_distance(*trees):
    nodes = (Node("table", "", (Node("row", "", (Node(*leaf) for leaf in row)) for row in tree)) for tree in trees)
    return APTED(*nodes, Costs()).compute_edit_distance()


def random_leaf(rng):
    return rng.choice([(1, 1)] * 6 + [(1, 2), (2, 1)]), "".join(rng.choices("abcdef", k=rng.randint(0, 3)))


def random_tree(rng):
    widest = rng.choice([1, 3, 6])
    return [[random_leaf(rng) for _ in range(rng.randint(1, widest))] for _ in range(rng.randint(0, 7))]


def damaged(tree, rng):
    """Rows are merged, cut, moved and lost, and cells changed."""
    rows = [list(row) for row in tree]
    for _ in range(rng.randint(1, 4)):
        at, cut = rng.randrange(len(rows) + 1), rng.randint(1, 3)
        row = rows.pop(at) if at < len(rows) else [random_leaf(rng)]
        following = rows.pop(at) if at < len(rows) else []
        choices = [row + following], [row[:cut], row[cut:], following], [following, row], [following]
        rows[at:at] = filter(None, rng.choice([*choices, [[random_leaf(rng), *row[1:]], following]]))
    return rows


@pytest.mark.parametrize("slack", [1, 32])
def test_the_distance_is_that_of_a_general_tree_algorithm(slack, monkeypatch):
    monkeypatch.setattr(TEDS, "FIRST_SLACK", slack)  # so that small trees leave the first band too
    monkeypatch.setattr(TEDS, "SLACK_GROWTH", 2)
    monkeypatch.setattr(TEDS, "CELLS_AT_ONCE", 4)
    rng = Random(slack)
    for _ in range(200):
        first = random_tree(rng)
        second = damaged(first, rng) if rng.random() < 0.6 else random_tree(rng)
        assert edit_distance(first, second) == approx(general_distance(first, second), abs=1e-9), (first, second)


def grid(rows):
    return {"cells": [{"row": r, "col": c, "text": text} for r, row in enumerate(rows) for c, text in enumerate(row)]}


ROWS = [[f"{row:03}.{col}" for col in range(10)] for row in range(200)]  # 2,201 nodes


@pytest.mark.parametrize(
    ("rows", "distance", "structure_distance"),
    [
        ([["000.X", *ROWS[0][1:]], *ROWS[1:]], 0.2, 0),
        (ROWS[:90] + ROWS[91:], 11, 11),
        ([row[1:] for row in ROWS], 200, 200),
        ([*ROWS[:90], [a + b for a, b in zip(*ROWS[90:92], strict=True)], *ROWS[92:]], 11 + 10 * 0.5, 11),
        ([["other"] * 10] * 200, 2000, 0),
    ],
)
def test_a_table_of_two_thousand_cells(rows, distance, structure_distance):
    scores = score([grid(rows)], [grid(ROWS)])
    assert (scores["teds"], scores["teds_structure"]) == approx((1 - distance / 2201, 1 - structure_distance / 2201))


def test_rows_that_moved_far_are_still_matched():
    rows = [[chr(0x4E00 + 2 * row), chr(0x4E01 + 2 * row)] for row in range(300)]
    assert score([grid(rows[40:] + rows[:40])], [grid(rows)])["teds"] == approx(1 - 2 * 40 * 3 / 901)
