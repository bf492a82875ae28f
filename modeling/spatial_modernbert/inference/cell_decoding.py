"""The cell heads' answers for decoded tables: a kind for each cell, and one parent or none for each header."""

from __future__ import annotations

from itertools import accumulate, pairwise

import numpy as np

from .cell_features import CAPTION, COLUMN_HEADER, CONTENT, KINDS, PageCells
from .grid import FAINTEST, FoundCell, FoundTable, best_header_end, words_of
from .network import HeadsScorer, softmax
from .page import Array, Page
from .targets import OUTSIDE
from .unit_notes import is_bare_unit


def tables_to_grid(tables: list[FoundTable], words: int) -> Array:
    """As `grid_labels`."""
    grid, cells = np.full((words, 6), OUTSIDE), [cell for table in tables for cell in table]
    columns = [
        [number for number, table in enumerate(tables) for _ in table],
        [index for table in tables for index in range(len(table))],
        [cell.rows.start for cell in cells],
        [cell.rows.stop for cell in cells],
        [cell.cols.start for cell in cells],
        [cell.cols.stop for cell in cells],
    ]
    grid[words_of(cells)] = np.array(columns).T.repeat([len(cell.words) for cell in cells], 0)
    return grid


def chances_to_kinds(table: FoundTable, chances: Array) -> Array:
    """`chances` is [cells, KINDS]. The header is whole rows, so its cells decide together where it ends."""
    neutral = chances[:, COLUMN_HEADER] + chances[:, CAPTION] / 2
    end = best_header_end(table, neutral - 0.5)
    tops = np.array([cell.rows.start for cell in table])
    in_header = tops < end
    heading = np.where(chances[:, CAPTION] > 0.5, CAPTION, COLUMN_HEADER)
    kinds = np.where(in_header, heading, chances.argmax(1))
    if (in_header | (kinds != COLUMN_HEADER)).all():
        return kinds
    # In the body a header is a whole row too, and a band across the figures just above it is its top level.
    sizes = np.bincount(tops)
    is_headed = np.append(np.bincount(tops, kinds == COLUMN_HEADER) > sizes / 2, False)
    is_band = (sizes[tops] == 1) & np.array([cell.cols.start > 0 for cell in table])
    heads = (is_headed[tops] | (is_band & is_headed[tops + 1] & (sizes[(tops + 1) % len(sizes)] > 1))) & (
        kinds != CAPTION
    )
    return np.where(in_header, kinds, np.where(heads, COLUMN_HEADER, np.where(kinds == COLUMN_HEADER, CONTENT, kinds)))


def scores_to_chances(scores: Array, pairs: Array, count: int) -> tuple[Array, Array]:
    """The chance of each pair, and of each cell's having no parent, whose score is 0."""
    odds = np.exp(scores.clip(max=50))
    totals = 1 + np.bincount(pairs[:, 0], odds, count)
    return odds / totals[pairs[:, 0]], 1 / totals


def scores_to_parents(scores: Array, pairs: Array, count: int) -> tuple[Array, Array]:
    """Each cell's likeliest parent or OUTSIDE, and the chance of that choice."""
    chances, best = scores_to_chances(scores, pairs, count)
    children, parents = pairs[:, 0], np.full(count, OUTSIDE)
    np.maximum.at(best, children, chances)
    won = chances == best[children]
    parents[children[won]] = pairs[won, 1]
    return parents, best


def scores_to_choices(scores: Array, pairs: Array, places: Array) -> list[dict[int | None, float]]:
    """For each cell, the chances of no parent and of its candidates, by their `places` in their table."""
    chances, of_none = scores_to_chances(scores, pairs, len(places))
    choices: list[dict[int | None, float]] = [{None: chance} for chance in of_none.tolist()]
    likely = chances >= FAINTEST
    children, parents = pairs[likely].T
    for child, parent, chance in zip(
        children.tolist(), places[parents].tolist(), chances[likely].tolist(), strict=True
    ):
        choices[child][parent] = chance
    return choices


def with_trees(tables: list[FoundTable], scorer: HeadsScorer, page: Page) -> list[FoundTable]:
    if not tables:
        return tables
    cells = PageCells(tables_to_grid(tables, len(page.words)), page)
    chances = softmax(scorer.kind_logits(cells.ids, cells.groups(), cells.features()))
    may_be_units = ((cells.first > 0) & ~cells.alone).nonzero()[0].tolist()
    if units := [cell for cell in may_be_units if is_bare_unit(cells.texts[cell])]:
        chances[units] = np.eye(len(KINDS))[COLUMN_HEADER]
    in_order, ends = np.lexsort((cells.index, cells.table)), accumulate(map(len, tables), initial=0)
    numbers, kinds = [in_order[start:end] for start, end in pairwise(ends)], np.zeros(len(cells), int)
    for table, own in zip(tables, numbers, strict=True):
        kinds[own] = chances_to_kinds(table, chances[own])
    pairs, features = cells.pairs(kinds)
    scores = scorer.pair_logits(pairs, features).astype(float) if len(pairs) else np.zeros(0)
    parents, sure = scores_to_parents(scores, pairs, len(cells))
    places = [None if place == OUTSIDE else place for place in np.append(cells.index, OUTSIDE)[parents].tolist()]
    choices = scores_to_choices(scores, pairs, cells.index)
    answers = list(zip(sure.tolist(), kinds.tolist(), places, chances.tolist(), choices, strict=True))

    def answered(cell: FoundCell, number: int) -> FoundCell:
        sure, kind, parent, of_kinds, of_parents = answers[number]
        confidence, by_kind = min(cell.confidence, sure), dict(zip(KINDS, of_kinds, strict=True))
        return FoundCell(cell.words, cell.rows, cell.cols, confidence, KINDS[kind], parent, by_kind, of_parents)

    return [list(map(answered, table, own.tolist())) for table, own in zip(tables, numbers, strict=True)]
