"""Where results go: whole or not at all, under names of their own, and never over an input."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ..inference.page import InputError
from ..inference.reading import PICTURE_SUFFIXES, UNREAD_SUFFIXES
from .formats import SUFFIXES, Format

RESULT_MARK = ".tables"  # in the name of each file written to a folder
OVERLAY_MARK = "spatial-modernbert overlay"  # in a picture's metadata, so that it is known under any name
JSON_START = b'{"format_version": '
LONGEST_STEM = 200  # bytes; a name may have 255
NOT_PLAIN_TEXT = (".pdf", *PICTURE_SUFFIXES, *UNREAD_SUFFIXES, ".xlsx", ".xls", ".ods", ".docx", ".parquet")


def is_result(path: Path) -> bool:
    """Whether a run wrote this picture or JSON file, so that a later run does not take it for a document."""
    suffix = path.suffix.lower()
    if suffix == ".json" and path.stem.endswith(RESULT_MARK):
        return True
    if suffix in (".json", ".png") and path.is_file():
        with suppress(OSError), path.open("rb") as file:  # reading it as an input will name the error
            start = file.read(256)
            return start.startswith(JSON_START) if suffix == ".json" else OVERLAY_MARK.encode() in start
    return False


def is_folder(output: str) -> bool:
    path = Path(output)
    return path.is_dir() or output.endswith(("/", "\\")) or not (path.suffix or path.exists())


def identity(path: str | Path) -> tuple[int, int] | None:
    """The same for every name of a file: links, and another case where the file system ignores it."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Destination:
    """A file, a folder or standard output (None), checked before any work is done."""

    def __init__(self, output: str | None, form: Format, inputs: Iterable[str]) -> None:
        inputs = list(inputs)
        self.form, self.inputs = form, set(map(identity, inputs)) - {None}
        self.path = None if output in (None, "-") else Path(output or "")
        self.is_folder = self.path is not None and is_folder(output or "")
        # An earlier result that is an input now keeps its name.
        stems = (name.rpartition(RESULT_MARK)[0] for name in map(os.path.basename, inputs) if RESULT_MARK in name)
        self.names = Counter(map(folded, stems))
        if output == "":
            raise InputError("the output's name is empty. Name a file or a folder")
        if self.path is None and form in (Format.XLSX, Format.OVERLAY):
            raise InputError(f"the format {form} is not text. Name a {SUFFIXES[form][0]} file or a folder with -o")
        if self.path and not self.is_folder:
            self.check_file(self.path)
            self.check_suffix(self.path)

    def check_suffix(self, path: Path) -> None:
        suffix, own = path.suffix.lower(), SUFFIXES[self.form]
        if suffix not in own and (suffix in NOT_PLAIN_TEXT or self.form in (Format.XLSX, Format.OVERLAY)):
            raise InputError(f"{path}: the format {self.form} goes to a {' or '.join(own)} file, or to a folder")

    def check_file(self, path: Path) -> None:
        if path.is_file() and identity(path) in self.inputs:
            raise InputError(f"{path}: it is an input too, and would be overwritten. Choose another output")
        if path.suffix.lower() == ".png" and path.is_file() and not is_result(path):
            raise InputError(
                f"{path}: it is a picture that is no overlay, and would be overwritten. Choose another name"
            )

    def new_name(self, source: str | None) -> str:
        """The input's stem, or "stem-2" and so on where that is taken."""
        stem = os.fsencode(Path(source or "document").stem)[:LONGEST_STEM].decode(errors="ignore") or "document"
        name = stem
        while self.names[folded(name)]:
            self.names[folded(stem)] += 1
            name = f"{stem}-{self.names[folded(stem)]}"
        self.names[folded(name)] += 1
        return name

    @contextmanager
    def whole_file(self, path: Path) -> Iterator[BinaryIO]:
        """The file appears complete or not at all. A device or a pipe is written as it is."""
        self.check_file(path)
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            draft = Path(folder) / path.name
            with draft.open("wb") as file:
                yield file
            if path.exists():
                draft.chmod(path.stat().st_mode)  # a private result stays private
            draft.replace(path)
