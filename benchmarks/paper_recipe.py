"""The short runs of docs/paper.md: python benchmarks/paper_recipe.py DATA [--runs backbone small_paper] [--keep DIR]"""

import argparse
import gzip
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from markdown_rows import percent, print_head, print_row
from transformers import set_seed

import spatial_modernbert
from spatial_modernbert.inference.losses import tag_loss
from spatial_modernbert.inference.page import hull
from spatial_modernbert.inference.targets import IGNORE
from spatial_modernbert.metric import letters_and_digits, score_tables, score_tags
from spatial_modernbert.training.annotated import AnnotatedPage, Record
from spatial_modernbert.training.backbone import start_model
from spatial_modernbert.training.evaluation import predict_set, score_set
from spatial_modernbert.training.field_sets import SetMapping
from spatial_modernbert.training.recipe import Recipe, read_recipe
from spatial_modernbert.training.run import train
from spatial_modernbert.training.sets import read_annotations
from spatial_modernbert.training.sources import read_records

RECIPES = Path(__file__).parent / "paper_recipes"
RUNS = ("backbone", "small_paper", "small_compact")
HEADS = {"column": "column_labels", "row": "row_labels", "label": "labels"}
CROP_WORDS, MARGIN = 60, 20  # the margin is in points
HELD_OUT = 60  # pages of each kind


def table_to_crop(record: Record, table: Record) -> Record | None:
    """The top rows of a table as a page of their own, like a short crop of PubTables-1M."""
    cells = sorted((cell for cell in table["cells"] if cell.get("words")), key=lambda cell: cell["row"])
    counts = np.cumsum([len(cell["words"]) for cell in cells])
    end = min((cell["row"] for cell, count in zip(cells, counts, strict=True) if count > CROP_WORDS), default=np.inf)
    cells = [cell for cell in cells if cell["row"] + cell["row_span"] <= end]
    if len({cell["row"] for cell in cells}) < 3 or not any(cell.get("kind") for cell in cells):  # no row tags
        return None
    words = sorted({word for cell in cells for word in cell["words"]})
    boxes = np.array(record["boxes"])[words]
    boxes = boxes - np.tile(hull(boxes)[:2], 2) + MARGIN
    width, height = (hull(boxes)[2:] + MARGIN).tolist()
    cells = [cell | {"words": list(map(words.index, cell["words"]))} for cell in cells]
    page = {"words": [record["words"][word] for word in words], "boxes": boxes.tolist()}
    return page | {"id": record["id"], "width": width, "height": height, "tables": [{"cells": cells}]}


def write_short_sets(data: Path, folder: Path) -> None:
    for split in ("train", "dev"):
        pages = [
            page for name in ("tagged_reports", "tagged_reports_cols") for page in read_records(data / name, split)
        ]
        crops = [crop for page in pages for table in page["tables"] if (crop := table_to_crop(page, table))]
        for name, records in (("crops", crops), ("cord_r", read_records(data / "cord_r", split))):
            (folder / name).mkdir(parents=True, exist_ok=True)
            with gzip.open(folder / name / f"{split}.jsonl.gz", "wt") as file:
                file.writelines(json.dumps(record) + "\n" for record in records)


@torch.inference_mode()
def head_scores(model: Any, processor: Any, pages: Sequence[AnnotatedPage]) -> list[str]:
    """For each head, its cross-entropy and F1 over the tokens that are labelled for it."""
    losses: dict[str, list[float]] = {head: [] for head in HEADS}
    said: dict[str, list[Any]] = {head: [] for head in HEADS}
    wanted: dict[str, list[Any]] = {head: [] for head in HEADS}
    for page in pages:
        inputs = processor.collate([processor.encode(page.page, **page.truth)]).to(model.device)
        with torch.autocast(model.device.type, torch.bfloat16):
            output = model.eval()(**inputs)
        for head, key in HEADS.items():
            if key in inputs and (asked := inputs[key] != IGNORE).any():
                logits = output[f"{head}_logits"]
                losses[head] += [tag_loss(logits, inputs[key]).item()] * int(asked.sum())
                said[head].append(list(map(str, logits[asked].argmax(-1).tolist())))
                wanted[head].append(list(map(str, inputs[key][asked].tolist())))
    scores = {head: score_tags(said[head], wanted[head]) for head in HEADS}
    return [
        f"{fmean(losses[head]):.2f} / {100 * score['weighted_f1']:.1f} / {100 * score['macro_f1']:.1f}"
        for head, score in scores.items()
    ]


def backbone_rows(recipe: Recipe, data: Path, folder: Path) -> list[list[str]]:
    write_short_sets(data, sets := folder / "data")
    receipts = [record for split in ("train", "dev") for record in read_records(sets / "cord_r", split)]
    labels = sorted({entity["label"] for record in receipts for entity in record["entities"]})
    recipe = replace(recipe, config=recipe.config | {"labels": labels})
    pages = []
    for name in ("crops", "cord_r"):
        dev = read_annotations(sets / name, "dev", SetMapping())
        pages += [dev[index] for index in np.random.default_rng(0).permutation(len(dev))[:HELD_OUT]]
    train(recipe, folder, sets)
    set_seed(recipe.seed)
    model, processor = start_model(recipe)
    rows = [["before training", *head_scores(model, processor, pages)]]
    for number, (name, stage) in enumerate(zip(("pre-training", "fine-tuning"), recipe.stages, strict=True), 1):
        model = type(model).from_pretrained(folder / f"stage-{number}" / f"checkpoint-{stage.steps}")
        rows.append([f"after {name}", *head_scores(model, processor, pages)])
    return rows


def small_row(recipe: Recipe, data: Path, folder: Path) -> list[str]:
    started = time.process_time()
    pipeline = spatial_modernbert.load(train(recipe, folder, data))
    row = [f"`{recipe.preset}`", f"{(time.process_time() - started) / 60:.0f}"]
    for name in ("icdar2013", "tagged_reports"):
        pages = predict_set(pipeline, data / name)
        loose = score_tables(*pages, normalise=letters_and_digits, with_teds=False)
        figures = loose["adjacency_f1"], loose["exact_tables"], score_tables(*pages)["teds"]
        row.append(" / ".join(map(percent, figures)))
    for name in ("invoices", "sroie"):
        mapping = recipe.mappings.get(name, SetMapping())
        scores = score_set(pipeline, data / name, "dev", mapping, *predict_set(pipeline, data / name))
        row.append(percent(scores["exact_match"]))
    return row


def print_table(data: Path, model: str | None, runs: Sequence[str] = RUNS, keep: Path | None = None) -> None:
    """Each run trains its own model, so `model` is not used."""
    with TemporaryDirectory() as scratch:
        folder, recipes = keep or Path(scratch), {name: read_recipe(RECIPES / f"{name}.toml") for name in runs}
        if recipe := recipes.pop("backbone", None):
            rows = backbone_rows(recipe, data, folder / "backbone")
            print_head("loss / weighted F1 / macro F1", *HEADS)
            for row in rows:
                print_row(*row)
        rows = [small_row(recipe, data, folder / name) for name, recipe in recipes.items()]
    if rows:
        tables = [f"`{name}`: F1 / exact / TEDS" for name in ("icdar2013", "tagged_reports")]
        print()
        print_head("recipe", "CPU minutes", *tables, "`invoices`", "`sroie`")
        for row in rows:
            print_row(*row)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--keep", type=Path, help="a folder for the runs, from which they resume")
    arguments = parser.parse_args()
    print_table(arguments.data, None, arguments.runs, arguments.keep)
