from functools import partial
from typing import Annotated

import typer

from ..exports.writing import Format, write_documents
from .console import Device, Model, reporting


def extract(
    inputs: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_FOLDER", help="PDFs, pictures, words or OCR files, or folders.")
    ],
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="[default: by the output's suffix, else table]"),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A file, or a folder for a file per result.")
    ] = None,
    pages: Annotated[str | None, typer.Option(help="Such as 1-3,7.  [default: all]")] = None,
    no_join: Annotated[
        bool, typer.Option("--no-join", help="Keep each page's tables apart, as this version always does.")
    ] = False,
    words: Annotated[
        bool, typer.Option("--words", help="Add words, boxes and each span's word indices to the JSON.")
    ] = False,
    password: Annotated[str | None, typer.Option(help="Opens locked PDFs.")] = None,
    model: Model = None,
    device: Device = None,
) -> None:
    """Print or save the fields and tables of documents."""
    from .. import load
    from ..batch import check_output, extract_files, find_files
    from ..inference.reading import parse_pages

    with reporting() as reporter:
        parse_pages(pages)
        files = find_files(inputs, reporter.error)
        check_output(files, output)
        options = {
            "pages": pages,
            "join": not no_join,
            "words": words,
            "password": password,
            "progress": partial(reporter.track, unit="pages"),
        }
        documents = extract_files(load(model, device), reporter.track(files, "files"), reporter.error, **options)
        write_documents(documents, form or Format.for_output(output), output)
