"""Fine-tunes on a set's own labels and scores its dev split: python benchmarks/fine_tunes.py DATA [SET...]

FUNSD is for non-commercial use, so these models are measured and thrown away.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markdown_rows import percent, print_head, print_row

import spatial_modernbert
from spatial_modernbert.training.augmentation import Augmentation
from spatial_modernbert.training.evaluation import predict_set, score_set
from spatial_modernbert.training.field_sets import SetMapping
from spatial_modernbert.training.recipe import Recipe, Stage
from spatial_modernbert.training.run import train
from spatial_modernbert.training.sources import read_records

FORMS = (900, 6, 2e-3, {"mlp_dropout": 0.25, "embedding_dropout": 0.25, "span_loss_weight": 1.0})
# Steps, pages a step, learning rate and changes to the config; chosen on dev.
RUNS: dict[str, tuple[int, int, float, dict[str, Any]]] = {
    "cord_r": (800, 24, 1e-3, {"mlp_dropout": 0.1, "embedding_dropout": 0.1}),
    "funsd_ec": FORMS,
    "funsd": FORMS,
}
AUGMENTATION = Augmentation(
    box_noise=1.5,
    box_noise_share=0.7,
    masking=0.4,
    dropout=0.05,
    dropout_share=0.4,
    column_reordering_share=0,
    scaling=0.2,
    ocr_noise_share=0.5,
)


def fine_tune(data: Path, name: str, start: str, output: Path) -> Path:
    labels = sorted({entity["label"] for record in read_records(data / name, "train") for entity in record["entities"]})
    steps, pages, rate, config = RUNS[name]
    trainer: dict[str, Any] = {
        "bf16": True,
        "learning_rate": rate,
        "weight_decay": 0.05,
        "warmup_steps": 30,
        "save_steps": steps,
    }
    trainer |= {"disable_tqdm": True, "logging_strategy": "no"}
    stage = Stage(steps, pages, {name: 1}, fields=True, optimizer="muon", trainer=trainer)
    return train(
        Recipe("compact", [stage], start=start, config=config | {"labels": labels}, augmentation=AUGMENTATION),
        output,
        data,
    )


def measure(data: Path, name: str, start: str | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as output:
        pipeline = spatial_modernbert.load(fine_tune(data, name, start or "shipped", Path(output)))
        return score_set(pipeline, data / name, "dev", SetMapping(), *predict_set(pipeline, data / name))


def print_table(data: Path, model: str | None, names: Sequence[str] = tuple(RUNS)) -> None:
    scores = {name: measure(data, name, model) for name in names}
    print_head("set", "entity F1", "link F1", "label head, token F1: macro / weighted")
    for name, score in scores.items():
        tokens = " / ".join(percent(score["label_head"][f"{mean}_f1"]) for mean in ("macro", "weighted"))
        print_row(f"`{name}`", percent(score["entity_f1"]), percent(score.get("link_f1")), tokens)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=list(RUNS))
    parser.add_argument("--model")
    arguments = parser.parse_args()
    print_table(arguments.data, arguments.model, arguments.sets)
