"""The documents that the folders among a run's inputs stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .exports.files import is_result
from .inference.reading import SUFFIXES

if TYPE_CHECKING:
    from .exports.writing import Report


def files_below(folder: Path, report: Report) -> Iterator[str]:
    try:
        with os.scandir(folder) as found:
            entries = sorted((entry.name, entry.is_dir(follow_symlinks=False), entry.is_symlink()) for entry in found)
    except OSError as error:
        report(f"{folder}: this folder cannot be opened: {error.strerror}")
        return
    start = str(folder / "_")[:-1]  # as pathlib would join it, without a Path for each of a million files
    for name, is_folder, is_link in entries:
        suffix = name[name.rfind(".") :].lower()
        if name.startswith("."):
            continue
        if is_folder:
            yield from files_below(folder / name, report)
        elif suffix in SUFFIXES and not (is_link and (folder / name).is_dir()) and not is_result(start + name):
            yield start + name


def find_files(inputs: Iterable[str], report: Report) -> list[str]:
    """A folder stands for the documents below it, by name, less hidden ones and the results of earlier runs."""
    files = []
    for name in inputs:
        found = list(files_below(Path(name), report)) if is_directory(name) else [name]
        if not found:
            report(f"{name}: this folder has no PDFs, pictures or OCR results")
        files += found
    return files


def is_directory(name: str) -> bool:
    return os.path.isdir(name)  # noqa: PTH112 - Path.is_dir raises on a name that is too long
