from pathlib import Path
from typing import Annotated

import typer

from ..worker import TIMEOUT
from .console import Device, Model, Timeout, echo, reporting


def label(
    inputs: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_FOLDER", help="PDFs, pictures, words or OCR files, or folders.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="The dataset's folder. Files that it holds are skipped."),
    ],
    password: Annotated[str | None, typer.Option(help="Opens locked PDFs.")] = None,
    model: Model = None,
    device: Device = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Soft-label documents into a Parquet dataset, least certain pages first."""
    with reporting() as reporter:
        from ..folders import find_files
        from ..labelling.run import label_files

        if files := find_files(inputs, reporter.error):
            tally = label_files(files, output, reporter, model=model, device=device, password=password, timeout=timeout)
            counts = f"files labelled: {tally.labelled}, done before: {tally.done_before}; pages in all: {tally.pages}"
            echo(f"{output}: {counts}")
