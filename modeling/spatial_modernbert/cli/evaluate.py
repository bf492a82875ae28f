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
    recipe: Annotated[str | None, typer.Option(help="A recipe that maps this set's labels to the model's.")] = None,
    model: Model = None,
    device: Device = None,
) -> None:
    """Score a model on annotated pages, as JSON: tables, fields, line items, entities, links and each head's tags."""
    from .. import load
    from ..training.evaluation import predict_set, score_set
    from ..training.field_sets import SetMapping
    from ..training.recipe import read_recipe

    with reporting() as reporter:
        progress = partial(reporter.track, unit="pages")
        mapping = (read_recipe(recipe).mappings if recipe else {}).get(folder.resolve().name, SetMapping())
        pipeline = load(model, device)
        predictions, references = predict_set(pipeline, folder, split, from_words=from_words, progress=progress)
        for prediction in predictions:
            if "error" in prediction:
                reporter.error(prediction["error"])
        typer.echo(json.dumps(score_set(pipeline, folder, split, mapping, predictions, references), indent=2))
