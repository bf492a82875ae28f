"""Training pages kept on disk, so that a set may be larger than the memory and is read once for all processes."""

from __future__ import annotations

import pickle
from array import array
from collections.abc import Iterable
from copy import copy
from pathlib import Path

from .annotated import AnnotatedPage


class Shelf:
    def __init__(self, path: Path, pages: Iterable[AnnotatedPage]) -> None:
        self.path, self.starts = path, array("q")
        with path.open("wb") as file:
            for page in pages:
                self.starts.append(file.tell())
                pickle.dump(page, file)

    def with_repeats(self, indices: Iterable[int]) -> Shelf:
        longer = copy(self)
        longer.starts = self.starts + array("q", (self.starts[index] for index in indices))
        return longer

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> AnnotatedPage:
        with self.path.open("rb") as file:
            file.seek(self.starts[index])
            return pickle.load(file)
