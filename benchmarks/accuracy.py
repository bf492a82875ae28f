"""Every accuracy figure in docs/accuracy.md: python benchmarks/accuracy.py DATA [--model M] [--parts tables fields]

Without --model, the parts `tables` and `fields` also write the shipped checkpoint's scores.json, for its model card.
"""

import argparse
from pathlib import Path
from statistics import fmean
from typing import Any

import checks
import confidence
import directions
import fine_tunes
import joins
import paper_recipe
import peers
import review_order
import scans
import trees
import walk_through
from markdown_rows import f1_and_exact, percent, print_head, print_row

import spatial_modernbert
from spatial_modernbert.hub.cards import read_scores, write_scores
from spatial_modernbert.loading import CHECKPOINT
from spatial_modernbert.metric import letters_and_digits, score_tables
from spatial_modernbert.training.evaluation import predict_set, score_set
from spatial_modernbert.training.field_sets import SetMapping
from spatial_modernbert.training.recipe import read_recipe

# Set, and whether it is read from its stored words alone.
RUNS = [
    ("icdar2013", False),
    ("tagged_reports", False),
    ("tagged_reports_cols", False),
    ("fintabnet_sample", False),
    ("icdar2013", True),
    ("tagged_reports", True),
    ("pubtables_sample", True),
]
CARD_MEASURES = {
    "tables": ("adjacency_f1", "exact_tables", "teds"),
    "fields": ("exact_match", "line_item_recall", "line_item_precision"),
}


def card_result(name: str, scores: dict[str, Any], unit: str, source: str) -> dict[str, Any]:
    shares = {measure: scores[measure] for measure in CARD_MEASURES[unit] if measure in scores}
    return {"dataset": name, "split": "dev", "input": source, "size": f"{scores[unit]} {unit}", "scores": shares}


def record_for_card(results: list[dict[str, Any]]) -> None:
    """Those of the other part are kept, if they are of the same weights."""
    earlier = (read_scores(CHECKPOINT) or {}).get("results", [])
    latest = {(result["dataset"], result["input"]): result for result in [*earlier, *results]}
    write_scores(CHECKPOINT, list(latest.values()))


def print_tables(data: Path, model: str | None) -> None:
    pipeline, invented, count, results = spatial_modernbert.load(model), 0, 0, []
    print_head("set", "input", "tables", "letters and digits: F1 / exact", "as printed: F1 / exact", "TEDS")
    for name, from_words in RUNS:
        pages = predict_set(pipeline, data / name, from_words=from_words)
        loose, strict = score_tables(*pages, normalise=letters_and_digits, with_teds=False), score_tables(*pages)
        source = "words" if from_words else "PDF"
        print_row(f"`{name}`", source, strict["tables"], *map(f1_and_exact, (loose, strict)), percent(strict["teds"]))
        invented += sum(bool(document.get("fields") or document.get("line_items")) for document in pages[0])
        count += len(pages[0])
        results.append(card_result(name, strict, "tables", source))
    print(f"\n{invented} of these {count} report pages got a field or a line item.")
    if model is None:
        record_for_card(results)


def print_fields(data: Path, model: str | None) -> None:
    pipeline, mappings = spatial_modernbert.load(model), read_recipe("compact").mappings
    measures = ["field_accuracy", "value_accuracy", "exact_match", "levenshtein_similarity"]
    measures += ["line_item_recall", "line_item_precision"]
    print_head("set", "fields", *measures, "with a value")
    by_label, results = [], []
    for name in ("invoices", "sroie", "deepform"):
        mapping = mappings.get(name, SetMapping())
        predictions, records = predict_set(pipeline, data / name)
        scores = score_set(pipeline, data / name, "dev", mapping, predictions, records)
        found = [field for document in predictions for field in document.get("fields", {}).values()]
        settled = fmean(field["value"] is not None for field in found if field["value_type"] != "text")
        print_row(f"`{name}`", scores["fields"], *map(percent, map(scores.get, measures)), percent(settled))
        shares = (f"`{label}` {percent(share)}" for label, share in scores["exact_match_by_label"].items())
        by_label.append((f"`{name}`", ", ".join(shares)))
        results.append(card_result(name, scores, "fields", "PDF" if records[0].get("pdf") else "words"))
    print()
    print_head("set", "exact match by field")
    for row in by_label:
        print_row(*row)
    if model is None:
        record_for_card(results)


PARTS = {
    "tables": print_tables,
    "fields": print_fields,
    "confidence": confidence.print_table,
    "directions": directions.print_table,
    "trees": trees.print_table,
    "joins": joins.print_table,
    "checks": checks.print_table,
    "scans": scans.print_table,
    "fine-tunes": fine_tunes.print_table,
    "walk-through": walk_through.print_table,
    "review-order": review_order.print_table,
    "paper": paper_recipe.print_table,
    "peers": peers.print_table,
}
ON_REQUEST = {"paper", "peers"}  # one trains several models, and the other needs a run of the peers

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=[part for part in PARTS if part not in ON_REQUEST])
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.data, arguments.model)
        print()
