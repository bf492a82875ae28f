"""Many files through one pipeline, where a bad file costs only itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from .exports.writing import RESULT_MARK
from .inference.document import Document
from .inference.page import InputError
from .inference.pipeline_table_extraction import TableExtractionPipeline, page_errors
from .inference.reading import PICTURE_SUFFIXES, SUFFIXES

Report = Callable[[str], None]


def find_files(inputs: Iterable[str], report: Report) -> list[str]:
    """A folder stands for the documents below it, by name. Pictures count, so that none is skipped silently."""
    files = []
    for name in inputs:
        if not name or not Path(name).is_dir():
            files.append(name)
            continue
        found = [
            str(path)
            for path in sorted(Path(name).rglob("*"))
            if path.suffix.lower() in SUFFIXES + PICTURE_SUFFIXES
            and not path.is_dir()
            and not path.stem.endswith(RESULT_MARK)
            and not any(part.startswith(".") for part in path.relative_to(name).parts)
        ]
        if not found:
            report(f"{name}: this folder has no PDF or JSON files")
        files += found
    return files


def check_output(files: Iterable[str], output: str | None) -> None:
    if (
        output
        and Path(output).is_file()
        and any(Path(file).is_file() and Path(output).samefile(file) for file in files)
    ):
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
