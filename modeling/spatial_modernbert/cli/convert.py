from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..training.converters import FORMATS, Printing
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
    source: Annotated[Path, typer.Argument(help="The unpacked download, or your own file or folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SET", help="A new folder for the set.")],
    seed: Annotated[int | None, typer.Option(help="For printed sets: chooses the looks.  [default: 0]")] = None,
    prints: Annotated[
        int | None, typer.Option(min=1, help="For html and grids: how often to print each table.  [default: 2]")
    ] = None,
    pages: Annotated[
        int | None,
        typer.Option(min=1, help="The most pages to keep of each HTML file, or of a set of grids or business pages."),
    ] = None,
    dev_pages: Annotated[int | None, typer.Option(min=1, help="The same for dev and test.  [default: --pages]")] = None,
) -> None:
    """Turn a public set or your own pages into a set to train on. A bad record is named; the others are kept."""
    with reporting() as reporter:
        from ..training.converters.writing import convert_set

        options = {"seed": seed, "prints": prints, "pages": pages, "dev_pages": dev_pages}
        given = {name: value for name, value in options.items() if value is not None}
        printing = Printing(**given) if given else None
        counts = convert_set(form, source, output, reporter.error, partial(counted, reporter), typer.echo, printing)
        typer.echo(f"{output}: " + ", ".join(f"{count:,} {split}" for split, count in counts.items()))
