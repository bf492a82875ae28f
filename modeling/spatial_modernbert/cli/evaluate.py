import json
from functools import partial
from typing import Annotated

import typer

from .console import Device, Model, Renames, parse_renames, reporting, set_to_mapping


def evaluate(
    annotations: Annotated[str, typer.Argument(metavar="SET", help="Annotations, in any form that `train` takes.")],
    split: Annotated[str, typer.Option(help="The split to score, if it has splits.")] = "dev",
    from_words: Annotated[bool, typer.Option("--from-words", help="Read the stored words, not the PDFs.")] = False,
    recipe: Annotated[str | None, typer.Option(help="A recipe that maps this set's labels to the model's.")] = None,
    rename: Renames = None,
    model: Model = None,
    device: Device = None,
) -> None:
    """Score a model on annotated pages, as JSON: tables, fields, line items, entities, links and each head's tags."""
    renamed = parse_renames(rename or [])
    with reporting() as reporter:
        from .. import load
        from ..training.evaluation import predict_set, score_set
        from ..training.sources import open_source

        mapping = set_to_mapping(annotations, recipe)
        source, pipeline = open_source(annotations).renaming(renamed), load(model, device)
        progress = partial(reporter.track, unit="records")
        predictions, references = predict_set(pipeline, source, split, from_words=from_words, progress=progress)
        for prediction in predictions:
            if "error" in prediction:
                reporter.error(prediction["error"])
        typer.echo(json.dumps(score_set(pipeline, source, split, mapping, predictions, references), indent=2))
