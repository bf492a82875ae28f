"""A pipeline that journals each page, so that a run killed deep in a long file goes on from there."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from io import BytesIO
from typing import Any

from ..batch import extract_files
from ..exports.writing import Report
from ..inference.configuration_spatial_modernbert import TASK
from ..inference.document import Document
from ..inference.finding import Findings
from ..inference.page import InputError, Page
from ..inference.pipeline_table_extraction import Progress, TableExtractionPipeline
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


class Labeller(TableExtractionPipeline):
    """Saved pages skip reading and the model, but go through all later steps: the rows are those of one whole run."""

    def __init__(self, pipeline: TableExtractionPipeline, journal: Journal) -> None:
        super().__init__(pipeline.model, processor=pipeline.processor, task=TASK, device=pipeline.device)
        self.journal, self.job, self.release = journal, "", version("spatial-modernbert")
        self.saved: Findings | None = None  # for the page that is being done

    def label(self, file: InputFile, password: str | None, report: Report, progress: Progress) -> bool:
        """Puts a file's rows in the journal, and says whether it could be read."""
        self.job = f"{file.sha256} {self.release}"  # another release's Findings may have other fields
        done, maker = self.journal.count_steps(self.job), RowMaker(self.model.config)
        options = {"words": True, "join": False, "password": password, "watch": maker}
        [document] = extract_files(self, [file.name], report, progress=lambda pages: progress(pages[done:]), **options)
        self.journal.finish(self.job, maker.rows(document, file))
        return not document.error

    def pages_to_document(self, pages: Iterable[Page], count: int, **options: Any) -> Document:
        return super().pages_to_document(self.after_saved_pages(pages), count, **options)

    def after_saved_pages(self, pages: Iterable[Page]) -> Iterator[Page]:
        for step in self.journal.steps(self.job):
            page, self.saved = StepReader(BytesIO(step)).load()
            yield page
        self.saved = None
        for page in pages:
            if not page.words:
                self.save(page, None)
            yield page

    def _forward(self, state: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        if self.saved:
            return state | {"findings": self.saved}
        state = super()._forward(state)
        self.save(state["page"], state["findings"])
        return state

    def save(self, page: Page, findings: Findings | None) -> None:
        self.journal.add_step(self.job, pickle.dumps((page, findings), protocol=5))
