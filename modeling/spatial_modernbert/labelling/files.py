"""Which files a dataset holds already. A file is known by its place and by its content."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..exports.files import file_digest
from ..exports.writing import Report
from ..inference.page import InputError
from ..inference.reading import open_pages
from ..inference.words_reader import GivenPages


def storable(name: str) -> str:
    """A file's name need not be UTF-8, but Parquet's text must."""
    return os.fsencode(name).decode(errors="backslashreplace")


@dataclass(frozen=True, slots=True)
class InputFile:
    name: str  # as given
    path: str  # from the dataset's folder, so that it is the same from any working folder
    sha256: str

    @classmethod
    def at(cls, name: str, folder: Path) -> InputFile:
        given = Path(name)
        place = Path(os.path.realpath(given.parent), given.name)
        with suppress(ValueError):  # on another drive
            place = Path(os.path.relpath(place, folder.resolve()))
        return cls(name, storable(place.as_posix()), file_digest(given))

    def columns(self, page: int) -> dict[str, str]:
        return {"id": f"{self.path}#{page}", "source": storable(self.name), "path": self.path, "sha256": self.sha256}


@dataclass(slots=True)
class HeldFile:
    sha256: str
    failed_pages: tuple[int, ...] = ()


@dataclass
class Plan:
    to_label: list[InputFile] = field(default_factory=list)
    moved: dict[str, InputFile] = field(default_factory=dict)  # by the path that its rows have
    done: int = 0


def still_fails(name: str, numbers: tuple[int, ...], password: str | None, report: Report) -> bool:
    """Installing OCR, say, mends a page. Only the failed pages are read again, as the others may be thousands."""
    try:
        with open_pages(name, password) as pages:
            # An OCR file is read whole, and has its own page numbers.
            again = pages if isinstance(pages, GivenPages) else [pages[number - 1] for number in numbers]
            errors = {page.number: page.error for page in again if page.error}
    except InputError:
        return False
    if errors.keys() != {*numbers}:
        return False
    for number, error in errors.items():
        report(f"{name}, page {number}: {error}")
    return True


def make_plan(
    names: Iterable[str], held: Mapping[str, HeldFile], folder: Path, password: str | None, report: Report
) -> Plan:
    """`held` is by path. A new file that has the content of one that is gone has moved, and takes over its rows."""
    files = {file.path: file for file in (InputFile.at(name, folder) for name in names)}
    gone: dict[str, list[str]] = {}
    for path, old in held.items():
        if path not in files and not os.path.lexists(folder / path):
            gone.setdefault(old.sha256, []).append(path)
    plan = Plan()
    for file in files.values():
        own = held.get(file.path)
        if (own is None or own.sha256 != file.sha256) and gone.get(file.sha256):
            path = gone[file.sha256].pop()
            own, plan.moved[path] = held[path], file
        is_held = own is not None and own.sha256 == file.sha256
        if own and is_held and (not own.failed_pages or still_fails(file.name, own.failed_pages, password, report)):
            plan.done += 1
        else:
            plan.to_label.append(file)
    return plan
