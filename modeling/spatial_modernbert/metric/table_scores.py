"""Adjacency F1, exact tables and TEDS, over whole pages."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from scipy.optimize import linear_sum_assignment

from .teds import ScoredCell, teds

Relations = Counter[tuple[str, str, str]]


def as_printed(text: str) -> str:
    """Signs, brackets, decimal points and case all count. Spaces, dot leaders and the kind of dash do not."""
    text = "".join(unicodedata.normalize("NFKC", text).split())
    return re.sub(r"\.{4,}", "", re.sub("[‐-―−\xad]", "-", text))


def letters_and_digits(text: str) -> str:
    """The looser comparison that peers are scored by. A lone dash is a cell, and a lone currency sign is not."""
    folded = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    is_blank = all(unicodedata.category(character) == "Sc" for character in folded)
    return "".join(filter(str.isalnum, folded)) or ("" if is_blank else "-")


def table_to_cells(table: Mapping[str, Any], normalise: Callable[[str], str]) -> list[ScoredCell]:
    cells = (
        ScoredCell(c["row"], c["col"], c.get("row_span", 1), c.get("col_span", 1), normalise(c["text"] or ""))
        for c in table["cells"]
    )
    return [cell for cell in cells if cell.text]


def cells_to_relations(cells: list[ScoredCell]) -> Relations:
    """Each cell's text with that of its nearest neighbours to the right and below, as in ICDAR 2013."""
    lanes: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for index, cell in enumerate(cells):
        for way, start, span, place in (
            ("right", cell.row, cell.row_span, cell.col),
            ("below", cell.col, cell.col_span, cell.row),
        ):
            for lane in range(start, start + span):
                lanes[way, lane].append((place, index))
    neighbours = {
        (way, first, second)
        for (way, _), members in lanes.items()
        for (_, first), (_, second) in pairwise(sorted(members))
    }
    return Counter((way, cells[first].text, cells[second].text) for way, first, second in neighbours)


def pair_tables(predicted: list[list[ScoredCell]], true: list[list[ScoredCell]]) -> list[tuple[int, int]]:
    """One to one, sharing as many cell texts as can be."""
    if not predicted or not true:
        return []
    ours, theirs = ([Counter(cell.text for cell in cells) for cells in tables] for tables in (predicted, true))
    shared = [[(one & other).total() / max((one | other).total(), 1) for other in theirs] for one in ours]
    return list(zip(*linear_sum_assignment(shared, maximize=True), strict=True))


def score_tables(
    predictions: Sequence[Mapping[str, Any]],
    references: Sequence[Mapping[str, Any]],
    *,
    normalise: Callable[[str], str] = as_printed,
    with_teds: bool = True,
) -> dict[str, float]:
    """Score Documents or annotated pages, of which only `tables` is read. Every score is from 0 to 1.

    A table is exact when its adjacency relations are those of a predicted table. TEDS is the mean over all tables,
    where one that is missed or invented scores 0.
    """
    if len(predictions) != len(references):
        raise ValueError(f"there are {len(predictions)} predictions but {len(references)} references")
    counts: dict[str, float] = defaultdict(float)
    for prediction, reference in zip(predictions, references, strict=True):
        predicted, true = (
            [table_to_cells(table, normalise) for table in side["tables"]] for side in (prediction, reference)
        )
        said, wanted = (list(map(cells_to_relations, tables)) for tables in (predicted, true))
        all_said, all_wanted = sum(said, Relations()), sum(wanted, Relations())
        counts["right"] += (all_said & all_wanted).total()
        counts["said"] += all_said.total()
        counts["wanted"] += all_wanted.total()
        counts["tables"] += len(true)
        for relations in wanted:
            if relations in said:
                said.remove(relations)
                counts["exact"] += 1
        if with_teds:
            counts["teds"] += sum(teds(predicted[ours], true[theirs]) for ours, theirs in pair_tables(predicted, true))
            counts["teds_tables"] += max(len(predicted), len(true))

    def share(part: float, whole: float) -> float:
        """With nothing to divide by, the score is perfect only if there was nothing to find and nothing was said."""
        return part / whole if whole else float(not counts["said"] and not counts["wanted"])

    scores = {
        "adjacency_f1": share(2 * counts["right"], counts["said"] + counts["wanted"]),
        "adjacency_precision": share(counts["right"], counts["said"]),
        "adjacency_recall": share(counts["right"], counts["wanted"]),
        "exact_tables": share(counts["exact"], counts["tables"]),
        "tables": int(counts["tables"]),
    }
    return scores | ({"teds": share(counts["teds"], counts["teds_tables"])} if with_teds else {})
