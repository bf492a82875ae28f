"""The `spatial-modernbert` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import re
from typing import Annotated

import typer

from .calibrate import calibrate
from .convert import convert
from .demo import demo
from .evaluate import evaluate
from .extract import extract
from .label import label
from .publish import publish
from .train import train

app = typer.Typer(
    help="Exact tables, fields and line items from PDFs, scans and OCR words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (extract, demo, evaluate, train, calibrate, label, convert, publish):
    app.command(short_help=re.split(r"\.(?:\s|$)", command.__doc__ or "")[0] + ".")(command)  # or it would be cut short


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("spatial-modernbert"))
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", callback=show_version, help="Show the release and exit.")]


@app.callback()
def options(version: Version = False) -> None:
    pass


def main() -> None:
    app(prog_name="spatial-modernbert")
