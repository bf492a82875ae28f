"""The document that a spreadsheet's cell names."""

from __future__ import annotations

import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath

from ..exports.files import is_result
from ..inference.page import InputError
from ..inference.reading import SUFFIXES


def comparable(name: str) -> str:
    """Windows and macOS ignore case, macOS stores accents apart, and a cell's runs of spaces have been closed up."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def has_document_suffix(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on a name that is too long


class DocumentFinder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def by_name(self) -> dict[str, list[Path]]:
        """The documents below the folder, by name with and without suffix. Only made if a path leads nowhere."""
        paths = defaultdict(list)
        for parent, folders, names in os.walk(self.folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(parent, name) for name in sorted(names) if has_document_suffix(name)):
                paths[comparable(path.name)].append(path)
                paths[comparable(path.stem)].append(path)
        return dict(paths)

    def matches(self, name: str) -> list[Path]:
        written = PureWindowsPath(name)  # which takes either separator
        path = Path(written.as_posix())
        if is_file(self.folder / path):
            return [self.folder / path]
        folders, depths = [comparable(part) for part in written.parent.parts], {}
        for found in self.by_name.get(comparable(written.name), []):
            own = [comparable(part) for part in found.parent.parts]
            # Another machine's path need only end as ours does below the folder, but 2025/a.pdf is never 2026/a.pdf.
            depth = len(own) - len(self.folder.parts) if written.anchor else len(folders)
            if own[len(own) - depth :] == folders[len(folders) - depth :] and not is_result(found):
                depths[found] = depth
        deepest = max(depths.values(), default=0)
        # An exported summary has its paths as `extract` was given them.
        return [found for found in depths if depths[found] == deepest] or [path] * is_file(path)

    def find(self, name: str) -> Path:
        found = self.matches(name)
        if not found:
            raise InputError(f"there is no document {name!r:.200} in or below {self.folder}. Correct or delete the row")
        if len({path.resolve() for path in found}) > 1:
            first, second = (path.relative_to(self.folder).as_posix() for path in found[:2])
            raise InputError(f"{name!r:.200} may be {first} or {second}. Write the path of the one that is meant")
        return found[0].resolve()
