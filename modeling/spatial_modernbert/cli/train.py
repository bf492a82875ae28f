import signal
import sys
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import typer

from .console import Renames, echo, parse_renames, reporting


def is_recipe_name(source: str) -> bool:
    packaged = files("spatial_modernbert.training.recipes") / f"{source}.toml"
    return source.lower().endswith(".toml") or (packaged.is_file() and Path(source).name == source)


def train(
    source: Annotated[
        str,
        typer.Argument(
            help="Annotations to fine-tune on: a folder, a JSON file, a spreadsheet of true values or a dataset. "
            "Or a recipe: a TOML file, compact or paper."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Holds the run; the model goes into DIR/model.")
    ],
    labels: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Labels that the model is to gain.")] = None,
    rename: Renames = None,
    dev: Annotated[str | None, typer.Option(metavar="SOURCE", help="Annotations to score on.")] = None,
    model: Annotated[str | None, typer.Option(help="The folder or Hub repo to start from.  [default: shipped]")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="[default: by the number of pages]")] = None,
    replay: Annotated[float | None, typer.Option(help="The share of generated pages.  [default: 0.75]")] = None,
    tables: Annotated[
        bool | None,
        typer.Option("--tables/--no-tables", help="Whether tables are learnt.  [default: if annotations correct one]"),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of the sets that a recipe names.")
    ] = None,
    processes: Annotated[int, typer.Option(min=1, help="One for each GPU, or for each core of a CPU.")] = 1,
    push_to_hub: Annotated[
        str | None, typer.Option(metavar="NAME", help="Push the finished model, and nothing else, to this repo.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="Let everyone see the pushed model.")] = False,
) -> None:
    """Fine-tune on your documents, or run a recipe. The same command resumes an interrupted run."""
    options: dict[str, Any] = {
        "labels": labels and [name.strip() for names in labels for name in names.split(",")],
        "rename": rename and parse_renames(rename),
    } | {"dev": dev, "model": model, "steps": steps, "replay": replay, "tables": tables}
    options = {name: value for name, value in options.items() if value is not None}
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the run's pages are removed
    with reporting():
        from ..hub import pushing
        from ..training import fine_tuning, recipe, run, run_folder

        is_recipe = is_recipe_name(source)
        if is_recipe and options:
            raise typer.BadParameter(f"--{min(options)} is for annotations; a recipe has its own settings")
        if data and not is_recipe:
            raise typer.BadParameter(f"--data is for a recipe, and {source} is none")
        if push_to_hub:
            pushing.check_login(push_to_hub, private=not public)
        if is_recipe:
            folder = run.train(recipe.read_recipe(source), output, data, processes)
        else:
            folder = fine_tuning.fine_tune(
                source, output, processes=processes, report=partial(echo, err=True), **options
            )
        if not run_folder.process_rank():
            typer.echo(folder)
            if push_to_hub:
                typer.echo(pushing.push_folder(folder, push_to_hub, private=not public))
