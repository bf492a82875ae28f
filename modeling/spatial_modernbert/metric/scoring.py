"""The one entry point: every measure that the references can support."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from .entity_scores import judge_entities
from .field_choice import judge_fields
from .head_scores import judge_heads
from .record_format import Record, read_records
from .record_pairs import Pair, pair_records
from .table_scores import as_printed, judge_tables, letters_and_digits
from .tag_scores import paired
from .tree_scores import score_trees

COMPARISONS = {"as_printed": as_printed, "letters_and_digits": letters_and_digits}


def only_tables(record: Record) -> Record:
    return {"tables": [table for table in record.get("tables", ()) if table["cells"]]}


def judge_grids(pairs: Sequence[Pair], normalise: Callable[[str], str], with_teds: bool) -> dict[str, float]:
    annotated = [pair for pair in pairs if "tables" in pair.theirs]
    predictions, references = (
        [only_tables(pair.ours) for pair in annotated],
        [only_tables(pair.theirs) for pair in annotated],
    )
    scores = judge_tables(predictions, references, normalise, with_teds)
    tables = [table for reference in references for table in reference["tables"]]
    if any(table.get("title") or any("kind" in cell for cell in table["cells"]) for table in tables):
        trees = score_trees(predictions, references, normalise=normalise)
        scores |= {name: own for name, own in trees.items() if own or isinstance(own, float)}  # no count of 0
    return scores


def judge_types(pairs: Sequence[Pair]) -> dict[str, float]:
    rights = [
        ours.get("document_type") == theirs["document_type"] for ours, theirs, *_ in pairs if "document_type" in theirs
    ]
    return {"document_type_accuracy": fmean(rights), "document_types": len(rights)} if rights else {}


def score(
    predictions: Iterable[Any], references: Iterable[Any], *, with_teds: bool = True, cell_text: str = "as_printed"
) -> dict[str, Any]:
    """Score Documents or annotated pages, each a dict, a JSON string or an object. The metric's card is the reference.

    A key that a reference leaves out or sets to null is not annotated, and that record does not count for the measures
    that need the key. A measure with nothing to judge is left out.

    Args:
        predictions: one record for each reference. What one leaves out was not found.
        references: the truth.
        with_teds: False leaves out TEDS, which takes most of the time.
        cell_text: how cells are compared: "as_printed", or by their "letters_and_digits".

    Raises:
        ValueError: a record is malformed. The message names it and the key.
    """
    if cell_text not in COMPARISONS:
        raise ValueError(f"cell_text must be {' or '.join(map(repr, COMPARISONS))}, not {cell_text!r}")
    records = paired(read_records(predictions, "predictions"), read_records(references, "references"))
    pairs = [pair_records(ours, theirs, index) for index, (ours, theirs) in enumerate(records)]
    # The empty lists of a file that could not be read say nothing of it.
    pairs = [pair for pair in pairs if "error" not in pair.theirs or pair.theirs["pages"]]
    return {
        **judge_grids(pairs, COMPARISONS[cell_text], with_teds),
        **judge_fields(pairs),
        **judge_entities(pairs),
        **judge_types(pairs),
        **judge_heads(pairs),
    }
