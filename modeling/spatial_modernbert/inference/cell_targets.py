"""Annotated tables to what the cell heads take, and should answer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .cell_features import KINDS, N_PAIR_FEATURES, PageCells
from .layout import Layout
from .page import Array, InputError, Page
from .targets import IGNORE, OUTSIDE, Annotation, checked_words, segments_to_tags, tag_names

TITLE_TAGS = tag_names(["title"])
KIND, PARENT = range(2)  # columns of `cell_labels`


def titles_to_targets(tables: Sequence[Annotation], layout: Layout) -> dict[str, Array]:
    """A page with no table teaches nothing: only a title beside a table is ever asked for."""
    if not tables or not all("title_words" in table for table in tables):
        return {}
    segments = {
        word: (number, 0)
        for number, table in enumerate(tables)
        for word in checked_words(table, len(layout.order), "title_words")
    }
    return {"title_labels": segments_to_tags(segments, layout)}


def cells_to_targets(tables: Sequence[Annotation], grid: Array, page: Page) -> dict[str, Array]:
    """A cell with no `kind`, or no `parent` key, teaches nothing of it. A null parent is "top level"."""
    if not any(cell.get("kind") and cell.get("words") for table in tables for cell in table["cells"]):
        return {}
    cells = PageCells(grid, page)
    numbers = {
        place: number for number, place in enumerate(zip(cells.table.tolist(), cells.index.tolist(), strict=True))
    }
    labels = np.full((len(cells), 2), IGNORE)
    for (table, index), number in numbers.items():
        cell = tables[table]["cells"][index]
        if kind := cell.get("kind"):
            if kind not in KINDS:
                raise InputError(f"{kind!r} is not a kind of cell; the kinds are {', '.join(KINDS)}")
            labels[number, KIND] = KINDS.index(kind)
        if "parent" in cell:
            labels[number, PARENT] = OUTSIDE if cell["parent"] is None else numbers.get((table, cell["parent"]), IGNORE)
    pairs, pair_features = cells.pairs(labels[:, KIND])
    taught = labels[:, PARENT] == OUTSIDE
    taught[pairs[labels[pairs[:, 0], PARENT] == pairs[:, 1], 0]] = True  # the true parent is a candidate
    labels[~taught, PARENT] = IGNORE
    asked = taught[pairs[:, 0]]
    if not asked.any():  # a row of padding keeps the width, which an empty list would lose
        pairs, pair_features, asked = np.full((1, 2), -1), np.zeros((1, N_PAIR_FEATURES), np.float32), np.ones(1, bool)
    return {
        "cell_ids": cells.ids[:, None],
        "cell_groups": cells.groups(),
        "cell_features": cells.features(),
        "cell_pairs": pairs[asked],
        "cell_pair_features": pair_features[asked],
        "cell_labels": labels,
    }
