"""Adjacency F1, exact tables and TEDS, over whole pages."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

from scipy.optimize import linear_sum_assignment

from .tag_scores import judged_scores, paired
from .teds import ScoredCell, cells_to_tree, teds, without_text

Record = Mapping[str, Any]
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


def table_to_cells(table: Record, normalise: Callable[[str], str]) -> list[ScoredCell]:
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


def count_exact(predicted: list[list[ScoredCell]], true: list[list[ScoredCell]]) -> dict[str, int]:
    """Of one record: relations, exact tables, and whether all is exact."""
    relations, tables = [], []
    for side in (predicted, true):
        own = list(map(cells_to_relations, side))
        relations.append(Counter(chain.from_iterable(table.elements() for table in own)))
        # The texts as well, because a cell with no neighbour is in no relation.
        texts = (frozenset(cell.text for cell in cells) for cells in side)
        tables.append(Counter(zip((frozenset(table.items()) for table in own), texts, strict=True)))
    return {
        "right": (relations[0] & relations[1]).total(),
        "said": relations[0].total(),
        "wanted": relations[1].total(),
        "tables": len(true),
        "exact": (tables[0] & tables[1]).total(),
        "documents": bool(predicted or true),
        "exact_documents": bool(true) and tables[0] == tables[1],
    }


def count_tables(
    predictions: Sequence[Record], references: Sequence[Record], normalise: Callable[[str], str], with_teds: bool
) -> Counter[str]:
    """Counts, and sums of TEDS."""
    counts: Any = Counter()
    for prediction, reference in paired(predictions, references):
        predicted, true = (
            [table_to_cells(table, normalise) for table in side["tables"]] for side in (prediction, reference)
        )
        counts.update(count_exact(predicted, true))
        shapes = ["complex" if any(c.row_span * c.col_span > 1 for c in cells) else "simple" for cells in true]
        counts.update(shapes)
        counts["teds_tables"] += max(len(predicted), len(true))
        for ours, theirs in pair_tables(predicted, true) if with_teds else ():
            trees = cells_to_tree(predicted[ours]), cells_to_tree(true[theirs])
            for name, similarity in (("teds", teds(*trees)), ("teds_structure", teds(*map(without_text, trees)))):
                counts.update({name: similarity, f"{name}_{shapes[theirs]}": similarity})
    return counts


def judge_tables(
    predictions: Sequence[Record], references: Sequence[Record], normalise: Callable[[str], str], with_teds: bool
) -> dict[str, float]:
    """Every table measure that has something to judge."""
    counts = count_tables(predictions, references, normalise, with_teds)
    if not counts["documents"]:
        return {}
    shares = {
        name + shape: (name + shape, whole)
        for name in ("teds", "teds_structure") * with_teds
        for shape, whole in (("", "teds_tables"), ("_simple", "simple"), ("_complex", "complex"))
    } | {"exact_tables": ("exact", "tables"), "exact_documents": ("exact_documents", "documents")}
    return {
        **{name: counts[part] / counts[whole] for name, (part, whole) in shares.items() if counts[whole]},
        **judged_scores(counts["right"], counts["said"], counts["wanted"], "adjacency_"),
        "tables": counts["tables"],
        "simple_tables": counts["simple"],
        "complex_tables": counts["complex"],
        "table_documents": int(counts["documents"]),
    }


def score_tables(
    predictions: Sequence[Record],
    references: Sequence[Record],
    *,
    normalise: Callable[[str], str] = as_printed,
    with_teds: bool = True,
) -> dict[str, float]:
    """The main table measures of Documents or annotated pages, of which only `tables` is read. All are always given.

    With nothing to divide by, a score is perfect only if there was nothing to find and nothing was said.
    """
    scores = judge_tables(predictions, references, normalise, with_teds)
    names = ["adjacency_f1", "adjacency_precision", "adjacency_recall", "exact_tables", *["teds"] * with_teds]
    default = float("adjacency_f1" not in scores)
    return {name: scores.get(name, default) for name in names} | {"tables": scores.get("tables", 0)}
