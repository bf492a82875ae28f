"""Scores of cell kinds, header trees, captions and titles, end to end: the cells have to be found first."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from .cell_matching import match_cells
from .table_scores import as_printed, letters_and_digits, pair_tables, table_to_cells
from .tag_scores import counts_to_scores, paired

Record = Mapping[str, Any]
Key = tuple[str, int, int]  # side, table, cell. A predicted cell that was matched goes by its true cell's key
Cells = dict[Key, Record]  # whose `parent` and `caption` are keys too
Counts = Counter[tuple[str, str]]  # a measure, and how many were "right", "said" or "wanted"

KINDS = ("column_header", "row_header", "content", "caption")
# The kind of cell that has the link, and the key that holds it.
LINKS = {
    "column_link": ("column_header", "parent"),
    "row_link": ("row_header", "parent"),
    "caption_link": ("content", "caption"),
}


class Comparison(NamedTuple):
    ours: Cells
    theirs: Cells
    titles: list[tuple[str | None, str]]  # predicted and true, for each true table that has one


def key_cells(tables: Sequence[Record], kept: list[list[int]], side: str, renamed: dict[Key, Key]) -> Cells:
    def key(table: int, cell: int | None) -> Key | None:
        return None if cell is None else renamed.get((side, table, cell), (side, table, cell))

    cells: dict[Any, Record] = {}
    for table, indices in enumerate(kept):
        for index in indices:
            cell = tables[table]["cells"][index]
            links = {name: key(table, cell[name]) for name in ("parent", "caption") if name in cell}
            cells[key(table, index)] = {"table": table, "row": cell["row"], "kind": cell.get("kind"), **links}
    return cells


def compare(prediction: Record, reference: Record, normalise: Callable[[str], str]) -> Comparison:
    sides = prediction["tables"], reference["tables"]
    predicted, true = ([table_to_cells(table, normalise) for table in tables] for tables in sides)
    # Where those cells are in their tables, as blank ones are left out.
    our_indices, their_indices = (
        [[index for index, cell in enumerate(table["cells"]) if normalise(cell["text"] or "")] for table in tables]
        for tables in sides
    )
    pairs = pair_tables(predicted, true)
    renamed = {
        ("predicted", ours, our_indices[ours][one]): ("true", theirs, their_indices[theirs][other])
        for ours, theirs in pairs
        for one, other in match_cells(predicted[ours], true[theirs]).items()
    }
    titles = {theirs: sides[0][ours].get("title") for ours, theirs in pairs}
    return Comparison(
        key_cells(sides[0], our_indices, "predicted", renamed),
        key_cells(sides[1], their_indices, "true", {}),
        [(titles.get(index), table["title"]) for index, table in enumerate(sides[1]) if table.get("title")],
    )


def tally(measure: str, right: int, said: int, wanted: int) -> Counts:
    return Counter({(measure, "right"): right, (measure, "said"): said, (measure, "wanted"): wanted})


def is_labelled(cell: Record, name: str) -> bool:
    """A Document from a model with no cell heads has every key, all null: so nothing counts without a kind."""
    return cell["kind"] is not None and name in cell


def scored_cells(ours: Cells, theirs: Cells, name: str, kinds: Sequence[str]) -> tuple[Cells, Cells]:
    """The predicted and true cells of those kinds on which the reference has a say about the key `name`.

    It has one on extra cells, unless it has cells of those kinds and leaves them all unlabelled.
    """
    own = [cell for cell in theirs.values() if cell["kind"] in (*kinds, None)]
    if own and not any(is_labelled(cell, name) for cell in own):
        return {}, {}
    said, wanted = (
        {
            key: cell
            for key, cell in cells.items()
            if cell["kind"] in kinds and (key not in theirs or is_labelled(theirs[key], name))
        }
        for cells in (ours, theirs)
    )
    return said, wanted


def count_kinds(ours: Cells, theirs: Cells) -> Counts:
    said, wanted = scored_cells(ours, theirs, "kind", KINDS)
    counts = tally("found", len(wanted.keys() & ours.keys()), 0, len(wanted))
    for kind in KINDS:
        one, other = ({key for key, cell in cells.items() if cell["kind"] == kind} for cells in (said, wanted))
        counts += tally(kind, len(one & other), len(one), len(other))
    return counts


def count_links(ours: Cells, theirs: Cells, measure: str) -> Counts:
    kind, name = LINKS[measure]
    said, wanted = (
        {(key, cell[name]) for key, cell in cells.items() if cell.get(name)}
        for cells in scored_cells(ours, theirs, name, [kind])
    )
    return tally(measure, len(said & wanted), len(said), len(wanted))


def is_false_pair(cells: Cells, upper: Key, lower: Key) -> bool:
    one, other = cells.get(upper), cells.get(lower)
    return bool(
        one
        and other
        and one["kind"] == other["kind"] == "column_header"
        and one["table"] == other["table"]
        and one["row"] < other["row"]
        and other.get("parent") != upper
    )


def count_false_pairs(ours: Cells, theirs: Cells) -> Counts:
    """Pairs of column headers in one table, of which the one that starts higher is not the other's parent."""
    said, wanted = scored_cells(ours, theirs, "parent", ["column_header"])
    uppers = [key for key, cell in theirs.items() if cell["kind"] == "column_header"]
    pairs = [(upper, lower) for lower in wanted for upper in uppers if is_false_pair(theirs, upper, lower)]
    # Predicted pairs are counted, not listed: a poor method may call thousands of cells headers.
    starts = sorted((cell["table"], cell["row"]) for cell in ours.values() if cell["kind"] == "column_header")
    n_said = 0
    for cell in said.values():
        parent = ours.get(cell["parent"]) if cell.get("parent") else None
        n_said += bisect_left(starts, (cell["table"], cell["row"])) - bisect_left(starts, (cell["table"],))
        n_said -= bool(parent and parent["kind"] == "column_header" and parent["row"] < cell["row"])
    return tally("false_pair", sum(is_false_pair(ours, *pair) for pair in pairs), n_said, len(pairs))


def score_trees(
    predictions: Sequence[Record], references: Sequence[Record], *, normalise: Callable[[str], str] = as_printed
) -> dict[str, float]:
    """Score the structure in the `tables` of Documents or annotated pages. Every score is from 0 to 1.

    A true cell is found when a predicted one has its text and about its place. One that is not found is a miss, with
    its links and pairs, and an extra cell is a false alarm. A `kind`, `parent` or `caption` that a reference cell lacks
    is unlabelled, and a null `parent` or `caption` is none. A score with nothing to find in the references is left out.
    """
    counts: Counts = Counter()
    titles = []
    for prediction, reference in paired(predictions, references):
        ours, theirs, page_titles = compare(prediction, reference, normalise)
        counts += count_kinds(ours, theirs) + count_false_pairs(ours, theirs)
        for measure in LINKS:
            counts += count_links(ours, theirs, measure)
        titles += [bool(said and letters_and_digits(said) == letters_and_digits(true)) for said, true in page_titles]

    def accuracy(*measures: str) -> float:
        return sum(counts[name, "right"] for name in measures) / sum(counts[name, "wanted"] for name in measures)

    scores: dict[str, float] = {"cells": counts["found", "wanted"], "titles": len(titles)}
    scores |= {f"{measure}s": counts[measure, "wanted"] for measure in LINKS}
    for measure in (*KINDS, *LINKS, "false_pair"):
        if wanted := counts[measure, "wanted"]:
            scores |= counts_to_scores(counts[measure, "right"], counts[measure, "said"], wanted, f"{measure}_")
    if scores["column_links"] or scores["row_links"]:
        right, n_said, wanted = (counts["column_link", n] + counts["row_link", n] for n in ("right", "said", "wanted"))
        scores |= counts_to_scores(right, n_said, wanted, "parent_")
    if scores["cells"]:
        scores |= {"cells_found": accuracy("found"), "kind_accuracy": accuracy(*KINDS)}
        scores["kind_macro_f1"] = fmean(scores[f"{kind}_f1"] for kind in KINDS if counts[kind, "wanted"])
    if scores["column_links"]:
        scores |= {"true_pair_f1": scores["column_link_f1"], "pair_accuracy": accuracy("column_link", "false_pair")}
        scores["pair_macro_f1"] = fmean(scores[name] for name in ("true_pair_f1", "false_pair_f1") if name in scores)
    return scores | ({"title_accuracy": fmean(titles)} if titles else {})
