"""What every command shares: its common options, errors on stderr, and progress bars."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ..exports.terminal_text import harmless

Item = TypeVar("Item")
Model = Annotated[str | None, typer.Option(help="A model folder or Hub repo.  [default: the shipped checkpoint]")]
Device = Annotated[str | None, typer.Option(help="A PyTorch device, such as cuda.  [default: cpu]")]

Renames = Annotated[
    list[str] | None, typer.Option(metavar="OLD=NEW", help="Read a label under another name; OLD= leaves it out.")
]

EXTRAS = dict.fromkeys("accelerate datasets pyarrow faker reportlab playwright".split(), "train") | {"gradio": "demo"}
PATIENCE = 0.5  # seconds of work before a bar appears


def parse_renames(pairs: Sequence[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if pair.count("=") != 1]:
        raise typer.BadParameter(f"--rename takes OLD=NEW or OLD=, not {wrong[0]!r}")
    return {old.strip(): new.strip() for old, _, new in (pair.partition("=") for pair in pairs)}


class Reporter:
    def __init__(self) -> None:
        self.failed = False
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self.bars = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
        )

    def error(self, message: str) -> None:
        self.failed = True
        self.hide_bars()
        typer.echo(harmless(message), err=True)

    def track(self, items: Sequence[Item], unit: str) -> Iterator[Item]:
        """A bar on a terminal's stderr. It is taken down at the end, so that results never print across it."""
        task, started = self.bars.add_task(unit, total=len(items), visible=len(items) > 1), time.monotonic()
        try:
            for item in items:
                if time.monotonic() - started > PATIENCE and self.bars.console.is_terminal:
                    self.bars.start()
                yield item
                self.bars.advance(task)
        finally:
            self.hide_bars()
            self.bars.remove_task(task)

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
    if reporter.failed:
        raise typer.Exit(1)
