"""Runs the walk-through of docs/fine-tuning.md from a built wheel: python benchmarks/walk_through.py DATA

Pushes go to the stand-in for the Hub. DATA only serves to score the tables and invoices afterwards.
"""

import argparse
import csv
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from markdown_rows import percent, print_head, print_row

import spatial_modernbert
from spatial_modernbert.inference.names import LABELS
from spatial_modernbert.metric import letters_and_digits, score_fields, score_tables
from spatial_modernbert.training.evaluation import predict_set

ROOT = Path(__file__).parents[1]
WITHOUT_OUR_PACKAGE = 'import sys; sys.modules["spatial_modernbert"] = None\n'
SOURCES = {
    "annotations": ["waybills/known"],
    "the spreadsheet": ["waybills/known/values.csv"],
    "annotations, with `--tables`": ["waybills/known", "--tables"],
}


def blocks(language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/fine-tuning.md").read_text(encoding="utf-8"), re.DOTALL)


def python(folder: Path, environment: Mapping[str, str], *arguments: str | Path) -> str:
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def install_wheel(folder: Path) -> dict[str, str]:
    """Returns the variables under which Python finds that copy first."""
    python(folder, os.environ, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    python(folder, os.environ, "-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", wheel)
    return {"PYTHONPATH": str(folder / "site")}


def walk(folder: Path, variables: Mapping[str, str], source: str, *options: str) -> tuple[float, float, str]:
    """The seconds that training and pushing take, the share of new fields that are right, and what the repo reads."""
    train, evaluate = (shlex.split(line)[1:] for line in blocks("sh")[1].splitlines())
    with runpy.run_path(str(ROOT / "tests/hub_stand_in.py"))["HubStandIn"]() as hub:
        environment = os.environ | hub.environment() | variables
        python(folder, environment, ROOT / "examples/draw_waybills.py", "waybills")
        python(folder, environment, "-c", blocks("python")[0])
        started = time.perf_counter()
        python(folder, environment, "-m", "spatial_modernbert", train[0], source, *train[2:], *options)
        seconds = time.perf_counter() - started
        scores = json.loads(python(folder, environment, "-m", "spatial_modernbert", *evaluate))
        use = WITHOUT_OUR_PACKAGE + blocks("python")[1].replace("YOUR_NAME", "ada")
        return seconds, scores["exact_match"], python(folder, environment, "-c", use).strip()


def known_scores(data: Path, model: Path | None) -> list[str]:
    pipeline, figures = spatial_modernbert.load(model), []
    for name in ("icdar2013", "tagged_reports"):
        scores = score_tables(*predict_set(pipeline, data / name), normalise=letters_and_digits, with_teds=False)
        figures.append(f"{100 * scores['adjacency_f1']:.2f} / {100 * scores['exact_tables']:.1f}")
    predictions, references = predict_set(pipeline, data / "invoices")
    invented = sum(label not in LABELS for document in predictions for label in document["fields"])
    return [*figures, f"{100 * score_fields(predictions, references)['exact_match']:.1f}", str(invented)]


def print_table(data: Path, model: str | None = None) -> None:
    """The walk-through starts from the shipped checkpoint, whatever `model` is."""
    sets = "icdar2013", "tagged_reports", "invoices", "new labels on invoices"
    print_head("trained from", "seconds", "new fields right", *sets)
    print_row("nothing", "", "", *known_scores(data, None))
    with tempfile.TemporaryDirectory() as name:
        variables = install_wheel(Path(name))
        for number, (kind, arguments) in enumerate(SOURCES.items()):
            (folder := Path(name, str(number))).mkdir()
            seconds, right, vessel = walk(folder, variables, *arguments)
            with (folder / "waybills/new/values.csv").open(encoding="utf-8") as sheet:
                if vessel != next(csv.DictReader(sheet))["vessel"]:
                    raise RuntimeError(f"the pushed model read the vessel as {vessel!r}")
            print_row(kind, f"{seconds:.0f}", percent(right), *known_scores(data, folder / "run/model"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    print_table(parser.parse_args().data.resolve())
