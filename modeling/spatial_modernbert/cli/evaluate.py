import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .console import Device, Model, reporting


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="SET", help="A folder that holds SPLIT.jsonl.gz and its PDFs.")],
    split: Annotated[str, typer.Option(help="The split to score.")] = "dev",
    from_words: Annotated[bool, typer.Option("--from-words", help="Read the stored words, not the PDFs.")] = False,
    model: Model = None,
    device: Device = None,
) -> None:
    """Score a model on annotated pages: adjacency F1, exact tables and TEDS, as JSON."""
    from .. import load
    from ..metric import score_tables
    from ..training.evaluation import predict_set

    with reporting() as reporter:
        progress = partial(reporter.track, unit="pages")
        predictions, references = predict_set(
            load(model, device), folder, split, from_words=from_words, progress=progress
        )
        for prediction in predictions:
            if "error" in prediction:
                reporter.error(prediction["error"])
        typer.echo(json.dumps(score_tables(predictions, references), indent=2))
