"""An extractor that journals each page, so that a run killed deep in a long file goes on from there."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from io import BytesIO
from typing import Any

from ..batch import extract_files
from ..exports.writing import Report
from ..inference.extraction import Extractor, Progress, Seen, prepared
from ..inference.page import InputError, Page
from ..inference.page_reading import Reader
from .files import InputFile
from .journal import NAME, Journal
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


class Labeller(Extractor):
    """Saved pages skip reading and the model, but go through all later steps: the rows are those of one whole run."""

    def __init__(self, extractor: Extractor, journal: Journal) -> None:
        super().__init__(extractor.reader)
        self.journal, self.job, self.release = journal, "", version("spatial-modernbert")

    def label(self, file: InputFile, password: str | None, report: Report, progress: Progress) -> bool:
        """Puts a file's rows in the journal, and says whether it could be read."""
        self.job = f"{file.sha256} {self.release}"  # another release's Findings may have other fields
        done, maker = self.journal.count_steps(self.job), RowMaker(self.reader.network.config)
        options = {"words": True, "join": False, "password": password, "watch": maker}
        [document] = extract_files(self, [file.name], report, progress=lambda pages: progress(pages[done:]), **options)
        self.journal.finish(self.job, maker.rows(document, file))
        return not document.error

    def see(self, reader: Reader, pages: Iterable[Page]) -> Iterator[tuple[Page, Seen | None]]:
        for step in self.journal.steps(self.job):
            page, findings = StepReader(BytesIO(step)).load()
            yield page, findings and Seen(*prepared(page), findings)
        for page, seen in super().see(reader, pages):
            self.journal.add_step(self.job, pickle.dumps((page, seen and seen.findings), protocol=5))
            yield page, seen
