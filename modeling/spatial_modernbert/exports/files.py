"""Where results go: whole or not at all, under names of their own, and never over an input."""

from __future__ import annotations

import hashlib
import os
import shutil
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..inference.page import InputError
from ..inference.reading import PICTURE_SUFFIXES, UNREAD_SUFFIXES
from .formats import SUFFIXES, Format

RESULT_MARK = ".tables"  # in the name of each file written to a folder
OVERLAY_MARK = "spatial-modernbert overlay"  # in a picture's metadata, so that it is known under any name
JSON_START = b'{"format_version": '
LONGEST_STEM = 200  # bytes; a name may have 255
BATCH_FILES = (Format.DOCUMENTS, Format.ITEMS)  # one file for all, in a folder too
NOT_PLAIN_TEXT = (".pdf", *PICTURE_SUFFIXES, *UNREAD_SUFFIXES, ".xlsx", ".xls", ".ods", ".docx", ".parquet")


def is_result(name: str | Path) -> bool:
    """Whether a run wrote this picture or JSON file, so that a later run does not take it for a document."""
    if not str(name).lower().endswith((".json", ".png")):
        return False
    path = Path(name)
    suffix = path.suffix.lower()
    if suffix == ".json" and path.stem.endswith(RESULT_MARK):
        return True
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:  # reading it as an input will name the error
            start = file.read(256)
            return start.startswith(JSON_START) if suffix == ".json" else OVERLAY_MARK.encode() in start
    return False


def is_folder(output: str) -> bool:
    path = Path(output)
    return path.is_dir() or output.endswith(("/", "\\")) or not (path.suffix or path.exists())


def is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


def identity(file: str | Path | int) -> int | None:
    """The same for every name of a file: links, and another case where the file system ignores it."""
    try:
        status = os.stat(file)  # noqa: PTH116 - a Path for each of a million inputs takes longer than this call
    except (OSError, ValueError):
        return None
    return hash((status.st_dev, status.st_ino))


def file_digest(path: str | Path) -> str:
    """Empty for what is no file or cannot be read. Reading a pipe would use it up, or wait for ever."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def name_digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:32]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file appears complete or not at all.

    Its draft is hidden and has no suffix that a reader would take. It has one name, so that the next attempt
    removes what a killed one left.
    """
    draft, own = path.with_name(f".{name_digest(path.name)}.draft"), None
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            own = identity(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)  # a private result stays private
            yield file
        if identity(draft) != own:
            raise InputError(f"{path}: another run has begun to write it. Choose another output")
        draft.replace(path)
    except BaseException:
        if own is not None and identity(draft) == own:
            draft.unlink()
        raise


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Names:
    """Gives each input of a run a name of its own."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.counts = Counter(map(folded, taken))

    def new(self, source: str | None) -> str:
        """The input's stem, or "stem-2" and so on where that is taken."""
        stem = os.fsencode(Path(source or "document").stem)[:LONGEST_STEM].decode(errors="ignore") or "document"
        name = stem
        while self.counts[folded(name)]:
            self.counts[folded(stem)] += 1
            name = f"{stem}-{self.counts[folded(stem)]}"
        self.counts[folded(name)] += 1
        return name


class Destination:
    """A file, a folder or standard output (None), checked before any work is done."""

    def __init__(self, output: str | None, form: Format, inputs: Sequence[str]) -> None:
        self.form, self.path = form, None if output in (None, "-") else Path(output or "")
        self.is_folder = self.path is not None and is_folder(output or "")
        # Each worker has a copy, so it is an array: 8 bytes an input.
        self.inputs = array("q", sorted(filter(None, map(identity, inputs if self.path else ()))))
        # An earlier result that is an input now keeps its name.
        self.taken = [name.rpartition(RESULT_MARK)[0] for name in map(os.path.basename, inputs) if RESULT_MARK in name]
        if output == "":
            raise InputError("the output's name is empty. Name a file or a folder")
        if self.path is None and form in (Format.XLSX, Format.OVERLAY):
            raise InputError(f"the format {form} is not text. Name a {SUFFIXES[form][0]} file or a folder with -o")
        if self.path and not self.is_folder:
            self.check_file(self.path)
            self.check_suffix(self.path)

    @property
    def has_files_for_each(self) -> bool:
        """Whether each document has files of its own, and not a part of one for all."""
        return self.form not in BATCH_FILES if self.is_folder else self.form is Format.OVERLAY

    @property
    def is_stream(self) -> bool:
        """Standard output, a device or a pipe."""
        return self.path is None or (not self.is_folder and is_device(self.path))

    def is_input(self, path: Path) -> bool:
        own = identity(path) or 0
        place = bisect_left(self.inputs, own)
        return own in self.inputs[place : place + 1]

    def check_suffix(self, path: Path) -> None:
        suffix, own = path.suffix.lower(), SUFFIXES[self.form]
        if suffix not in own and (suffix in NOT_PLAIN_TEXT or self.form in (Format.XLSX, Format.OVERLAY)):
            raise InputError(f"{path}: the format {self.form} goes to a {' or '.join(own)} file, or to a folder")

    def check_file(self, path: Path) -> None:
        if path.is_file() and self.is_input(path):
            raise InputError(f"{path}: it is an input too, and would be overwritten. Choose another output")
        if path.suffix.lower() == ".png" and path.is_file() and not is_result(path):
            raise InputError(
                f"{path}: it is a picture that is no overlay, and would be overwritten. Choose another name"
            )

    def whole_file(self, path: Path) -> AbstractContextManager[BinaryIO]:
        """A device or a pipe is written as it is."""
        self.check_file(path)
        return path.open("wb") if is_device(path) else replacing(path.resolve())
