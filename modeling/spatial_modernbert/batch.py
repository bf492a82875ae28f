"""Many files through one pipeline, where a bad file costs only itself."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .exports.files import is_result
from .exports.formats import Format
from .exports.terminal_text import no_tables_note
from .exports.writing import Report, Writer
from .inference.document import Document
from .inference.page import InputError
from .inference.reading import SUFFIXES

if TYPE_CHECKING:  # finding files needs no PyTorch
    from .inference.pipeline_table_extraction import TableExtractionPipeline


def find_files(inputs: Iterable[str], report: Report) -> list[str]:
    """A folder stands for the documents below it, by name, less the results of earlier runs."""
    files = []
    for name in inputs:
        if not os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            files.append(name)
            continue
        found = [
            str(path)
            for path in sorted(Path(name).rglob("*"))
            if path.suffix.lower() in SUFFIXES
            and not path.is_dir()
            and not any(part.startswith(".") for part in path.relative_to(name).parts)
            and not is_result(path)
        ]
        if not found:
            report(f"{name}: this folder has no PDFs, pictures or OCR results")
        files += found
    return files


def extract_files(
    pipeline: TableExtractionPipeline, files: Iterable[str], report: Report, **options: Any
) -> Iterator[Document]:
    from .inference.pipeline_table_extraction import page_errors

    for file in files:
        try:
            document = pipeline.extract(file, **options)
        except InputError as error:
            report(str(error))
            yield Document(source=file, pages=[], tables=[], error=str(error))
            continue
        for message in page_errors(document):
            report(message)
        yield document


def noting_no_tables(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        sys.stderr.write("" if document.error else no_tables_note(document))
        yield document


def write_results(documents: Iterator[Document], writer: Writer) -> None:
    """A run that reads nothing leaves an earlier result alone."""
    first = []
    for document in documents:
        first.append(document)
        if not document.error:
            break
    else:
        return
    results: Iterable[Document] = chain(first, documents)
    if writer.form in (Format.CSV, Format.LONG):  # which have no way to say that there are none
        results = noting_no_tables(results)
    if writer.form is Format.JSON and not writer.destination.is_folder:  # each line is a file that was read
        results = (document for document in results if not document.error)
    writer.write(results)
