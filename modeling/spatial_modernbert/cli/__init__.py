"""The `spatial-modernbert` command. Each command imports what it needs when it runs, so that `--help` is quick."""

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
    help="Exact tables from PDFs and words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (extract, demo, evaluate, train, calibrate, label, convert, publish):
    app.command()(command)


def main() -> None:
    app(prog_name="spatial-modernbert")
