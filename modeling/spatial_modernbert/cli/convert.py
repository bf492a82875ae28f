from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..training.converters import FORMATS
from .console import Item, Reporter, reporting


def counted(reporter: Reporter, items: Iterable[Item]) -> Iterator[Item]:
    """A bar with no end, as a download does not say how many records it holds."""
    task = reporter.bars.add_task("records", total=None)
    try:
        for item in items:
            if reporter.bars.console.is_terminal:
                reporter.bars.start()
            yield item
            reporter.bars.advance(task)
    finally:
        reporter.hide_bars()


def convert(
    form: Annotated[
        str, typer.Argument(metavar="FORMAT", help=f"{', '.join(FORMATS)}. FinTabNet.c is in the first format.")
    ],
    source: Annotated[Path, typer.Argument(help="The unpacked download.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SET", help="A new folder for the set.")],
) -> None:
    """Turn a public data set into a set for train and evaluate. A bad record is named, and the others are kept."""
    with reporting() as reporter:
        from ..training.converters.writing import convert_set

        counts = convert_set(form, source, output, reporter.error, partial(counted, reporter))
        typer.echo(f"{output}: " + ", ".join(f"{count:,} {split}" for split, count in counts.items()))
