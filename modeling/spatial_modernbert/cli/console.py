"""What every command shares: its common options, errors on stderr, and progress bars."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from ..training.sets import SetMapping

Item = TypeVar("Item")
Model = Annotated[str | None, typer.Option(help="A model folder or Hub repo.  [default: the shipped checkpoint]")]
Device = Annotated[str | None, typer.Option(help="A PyTorch device, such as cuda.  [default: cpu]")]
Workers = Annotated[int, typer.Option(min=1, metavar="N", help="Files read at once, each in a process of its own.")]
Timeout = Annotated[
    float, typer.Option(min=1, metavar="SECONDS", help="A file is given up when one page has taken this long.")
]
Renames = Annotated[
    list[str] | None, typer.Option(metavar="OLD=NEW", help="Read a label under another name; OLD= leaves it out.")
]

EXTRAS = dict.fromkeys("accelerate datasets pyarrow faker reportlab playwright".split(), "train") | {"gradio": "demo"}
PATIENCE = 0.5  # seconds of work before a bar appears


def parse_renames(pairs: Sequence[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if pair.count("=") != 1]:
        raise typer.BadParameter(f"--rename takes OLD=NEW or OLD=, not {wrong[0]!r}")
    return {old.strip(): new.strip() for old, _, new in (pair.partition("=") for pair in pairs)}


def echo(message: str, *, err: bool = False) -> None:
    from ..exports.terminal_text import harmless

    typer.echo(harmless(message), err=err)


def set_to_mapping(annotations: str | Path, recipe: str | None) -> SetMapping:
    """A recipe knows a set by the name of its folder."""
    from ..training.recipe import read_recipe
    from ..training.sets import NO_MAPPING

    return (read_recipe(recipe).mappings if recipe else {}).get(Path(annotations).resolve().name, NO_MAPPING)


class Reporter:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        self.failed, self.started = False, time.monotonic()
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self.bars = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self.pages = self.bars.add_task("pages", visible=False)

    def error(self, message: str) -> None:
        self.failed = True
        self.remark(message)

    def remark(self, message: str) -> None:
        self.hide_bars()
        echo(message, err=True)

    def track(self, items: Sequence[Item], unit: str) -> Iterator[Item]:
        """A bar on a terminal's stderr. It is taken down at the end, so that results never print across it."""
        task = self.bars.add_task(unit, total=len(items), visible=len(items) > 1)
        try:
            for item in items:
                self.show_bars()
                yield item
                self.bars.advance(task)
        finally:
            self.hide_bars()
            self.bars.remove_task(task)

    def show_pages(self, counts: tuple[int, int]) -> None:
        """How many pages of the file in hand are done, and of how many."""
        done, total = counts
        if done:
            self.bars.update(self.pages, completed=done)
            self.show_bars()
        elif total > 1:
            self.bars.reset(self.pages, total=total, visible=True)
        else:
            self.bars.update(self.pages, visible=False)  # which, unlike a reset, draws nothing

    def show_bars(self) -> None:
        if time.monotonic() - self.started > PATIENCE and self.bars.console.is_terminal:
            self.bars.start()

    def hide_bars(self) -> None:
        if self.bars.live.is_started:
            self.bars.stop()


@contextmanager
def reporting() -> Iterator[Reporter]:
    """Errors that the user can mend are one line each, and any of them makes the exit status 1."""
    from ..inference.page import InputError

    reporter = Reporter()
    try:
        yield reporter
    except BrokenPipeError:  # Typer ends quietly, as `| head` expects
        raise
    except (InputError, OSError) as error:
        reporter.error(str(error))
    except ModuleNotFoundError as error:
        if not (extra := EXTRAS.get(error.name or "")):
            raise
        reporter.error(f'This needs {error.name}. In the project\'s folder, run: pip install ".[{extra}]"')
    finally:
        reporter.hide_bars()
    if reporter.failed:
        raise typer.Exit(1)
