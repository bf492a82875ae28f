from pathlib import Path
from typing import Annotated

import typer

from .console import reporting


def train(
    recipe: Annotated[str, typer.Argument(help="A TOML file, or compact or paper.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Holds the run; the model goes into DIR/model.")
    ],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of the sets that the recipe names.")
    ] = None,
    processes: Annotated[int, typer.Option(min=1, help="One for each GPU, or for each core of a CPU.")] = 1,
) -> None:
    """Train a model by a recipe. The same command resumes an interrupted run."""
    with reporting():
        from ..training import run
        from ..training.recipe import read_recipe

        typer.echo(run.train(read_recipe(recipe), output, data, processes))
