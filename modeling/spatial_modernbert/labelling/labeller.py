"""The worker's part of `label`. It sends each page to the journal, so that a killed run goes on from there."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from ..batch import PAGES_A_TIMEOUT, FileReading, errors_of, told
from ..inference.extraction import Extractor, Seen, prepared
from ..inference.page import InputError, Page
from ..inference.page_reading import Reader
from ..worker import Tell
from .files import InputFile
from .journal import NAME
from .rows import RowMaker

STEP_PARTS = {
    "builtins": ["range"],
    "numpy": ["dtype", "ndarray"],
    "numpy._core.multiarray": ["_reconstruct", "scalar"],
    "numpy._core.numeric": ["_frombuffer"],
    "spatial_modernbert.inference.decode_fields": ["FoundFields", "FoundSpan"],
    "spatial_modernbert.inference.finding": ["Findings"],
    "spatial_modernbert.inference.grid": ["FoundCell"],
    "spatial_modernbert.inference.page": ["Page"],
}


class StepReader(pickle.Unpickler):
    """Builds data only: a folder may come from someone else."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in STEP_PARTS.get(module, ()):
            raise InputError(f"the dataset's {NAME} holds a {module}.{name}, which is no part of a page. Delete it")
        return super().find_class(module, name)


class Step(NamedTuple):
    """A page and what the model said of it, for the journal."""

    place: int  # among the file's steps
    pickled: bytes


class Labeller(Extractor):
    """Saved pages skip reading and the model, but go through all later steps: the rows are those of one whole run."""

    def __init__(self, reader: Reader, steps: list[bytes], tell: Tell) -> None:
        super().__init__(reader)
        self.steps, self.tell = steps, tell

    def see(self, reader: Reader, pages: Iterable[Page]) -> Iterator[tuple[Page, Seen | None]]:
        loaded = (StepReader(BytesIO(step)).load() for step in self.steps)
        saved = ((page, findings and Seen(*prepared(page), findings)) for page, findings in loaded)
        for place, (page, seen) in enumerate(chain(saved, super().see(reader, pages))):
            step = Step(place, pickle.dumps((page, seen and seen.findings), protocol=5))
            self.tell(step, 1 + place / PAGES_A_TIMEOUT)  # it may be the last
            yield page, seen


class Labelling(FileReading):
    """From a file and its saved steps to its errors and its rows."""

    def __call__(self, job: tuple[InputFile, list[bytes]], tell: Tell) -> tuple[list[str], list[pa.RecordBatch]]:
        file, steps = job
        self.extractor = labeller = Labeller(self.extractor.reader, steps, tell)
        maker = RowMaker(labeller.reader.network.config)
        document = self.read(file.name, tell, watch=maker, progress=lambda pages: told(pages[len(steps) :], tell))
        return errors_of(document), list(maker.rows(document, file))
