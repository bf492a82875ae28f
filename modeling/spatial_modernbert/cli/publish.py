from pathlib import Path
from typing import Annotated

import typer

from .console import Model, reporting


def publish(
    to: Annotated[Path, typer.Option(metavar="DIR", help="The model goes into DIR/model.")], model: Model = None
) -> None:
    """Write a model folder that transformers loads without this package."""
    from .. import publishing

    with reporting():
        typer.echo(publishing.publish(to, model))
