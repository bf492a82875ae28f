from typing import Annotated

import typer

from ..exports.formats import Format
from ..worker import TIMEOUT
from .console import Device, Model, Timeout, Workers, reporting

FORMAT_HELP = (
    "table (for reading), json, csv, xlsx, html, markdown, overlay (a picture of each page), or a row for each cell "
    "(long), file (documents) or line item (items).  [default: by the output's suffix, else table]"
)


def extract(
    inputs: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_FOLDER", help="PDFs, pictures, words or OCR files, or folders.")
    ],
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, metavar="FORMAT", help=FORMAT_HELP),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A file, or a folder for a file per result.")
    ] = None,
    pages: Annotated[str | None, typer.Option(help="Such as 1-3,7.  [default: all]")] = None,
    no_join: Annotated[
        bool,
        typer.Option(
            "--no-join", help="Keep each page's tables apart. By default a table that runs over pages is joined."
        ),
    ] = False,
    words: Annotated[
        bool, typer.Option("--words", help="Add words, boxes and each span's word indices to the JSON.")
    ] = False,
    password: Annotated[str | None, typer.Option(help="Opens locked PDFs.")] = None,
    model: Model = None,
    device: Device = None,
    workers: Workers = 1,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Print or save the fields and tables of documents. The same command resumes a run that has an output."""
    from ..batch import FileReading
    from ..exports.files import Destination
    from ..folders import find_files
    from ..inference.reading import parse_pages
    from ..runs import run_files

    with reporting() as reporter:
        parse_pages(pages)
        files = find_files(inputs, reporter.error)
        destination = Destination(output, form or Format.for_output(output), files)
        options = {"pages": pages, "join": not no_join, "words": words, "password": password}
        run_files(files, FileReading(model, device, options, timeout=timeout), destination, reporter, workers)
