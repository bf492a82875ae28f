"""Many files through one pipeline, where a bad file costs only itself."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from .exports.writing import RESULT_MARK
from .inference.document import Document
from .inference.page import InputError
from .inference.pipeline_table_extraction import TableExtractionPipeline, page_errors
from .inference.reading import PICTURE_SUFFIXES, SUFFIXES

Report = Callable[[str], None]

NOT_OURS_TO_WRITE = (".pdf", *PICTURE_SUFFIXES, ".xlsx", ".xls", ".docx", ".html", ".md", ".parquet")


def find_files(inputs: Iterable[str], report: Report) -> list[str]:
    """A folder stands for the documents below it, by name."""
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
            and not path.stem.endswith(RESULT_MARK)
            and not any(part.startswith(".") for part in path.relative_to(name).parts)
        ]
        if not found:
            report(f"{name}: this folder has no PDFs, pictures or OCR results")
        files += found
    return files


def check_output(files: Iterable[str], output: str | None) -> None:
    if output == "" or Path(output or "").suffix.lower() in NOT_OURS_TO_WRITE:
        raise InputError(f"{output!r}: results are text, JSON or CSV. Name a .txt, .json or .csv file, or a folder")
    if output and Path(output).is_file() and any(os.path.realpath(file) == os.path.realpath(output) for file in files):
        raise InputError(f"{output}: it is an input too, and would be overwritten. Choose another output")


def extract_files(
    pipeline: TableExtractionPipeline, files: Iterable[str], report: Report, **options: Any
) -> Iterator[Document]:
    for file in files:
        try:
            document = pipeline.extract(file, **options)
        except InputError as error:
            report(str(error))
            continue
        for message in page_errors(document):
            report(message)
        yield document
