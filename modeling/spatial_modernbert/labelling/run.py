"""One run of `label`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..batch import errors_of, lost_to_document
from ..runs import Display
from ..worker import TIMEOUT
from ..workers import Lost, in_workers
from .dataset import DatasetFolder
from .files import InputFile, make_plan
from .journal import Journal, open_journal
from .labeller import Labelling, Step
from .stamp import model_to_stamp


@dataclass
class Tally:
    labelled: int  # files, in this run
    done_before: int
    pages: int  # in the dataset


def label_into(journal: Journal, files: Sequence[InputFile], labelling: Labelling, display: Display) -> int:
    """Puts the files' rows in the journal, and says how many files could be read."""
    release, labelled, job, saved = version("spatial-modernbert"), 0, "", 0

    def job_of(file: InputFile) -> str:
        return f"{file.sha256} {release}"  # another release's Findings may have other fields

    def watch(note: Any) -> None:
        nonlocal saved
        if not isinstance(note, Step):
            display.show_pages(note)
        elif note.place == saved:  # a second attempt sends the earlier steps again
            journal.add_step(job, note.pickled)
            saved += 1

    jobs = ((file, list(journal.steps(job_of(file)))) for file in files)
    with closing(in_workers(labelling, jobs, 1, labelling.timeout, watch)) as results:
        for file in display.track(files, "files"):
            job = job_of(file)
            saved = journal.count_steps(job)
            result = next(results)
            errors, rows = (errors_of(lost_to_document(result, file.name)), []) if isinstance(result, Lost) else result
            for message in errors:
                display.error(message)
            journal.finish(job, rows)
            labelled += bool(rows)
    return labelled


def label_files(
    names: Sequence[str],
    folder: Path,
    display: Display,
    *,
    model: str | None = None,
    device: str | None = None,
    password: str | None = None,
    timeout: float = TIMEOUT,
) -> Tally:
    """Adds to the dataset in `folder` the files that it lacks, and those that have changed."""
    stamp = model_to_stamp(model, device)
    dataset = DatasetFolder(folder, stamp)
    dataset.check()
    with open_journal(folder, stamp) as journal:
        dataset.update(journal, {})  # with what a killed run left
        plan = make_plan(display.track(names, "files compared"), dataset.held_files(), folder, password, display.error)
        dataset.update(journal, plan.moved)
        try:
            labelling = Labelling(model, device, {"words": True, "join": False, "password": password}, timeout=timeout)
            labelled = label_into(journal, plan.to_label, labelling, display)
            journal.clear("steps")  # of files that have changed or gone since
        finally:  # after Ctrl-C too, so that review can start
            dataset.update(journal, {})
        return Tally(labelled, plan.done, dataset.count_pages())
