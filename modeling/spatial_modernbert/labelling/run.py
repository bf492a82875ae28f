"""One run of `label`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..exports.writing import Report
from .dataset import DatasetFolder
from .files import make_plan
from .journal import open_journal
from .stamp import model_to_stamp

Track = Callable[[Sequence[Any], str], Iterable[Any]]  # wraps items of the named unit in a progress bar


@dataclass
class Tally:
    labelled: int  # files, in this run
    done_before: int
    pages: int  # in the dataset


def label_files(
    names: Sequence[str],
    folder: Path,
    report: Report,
    *,
    model: str | None = None,
    device: str | None = None,
    password: str | None = None,
    track: Track = lambda items, unit: items,
) -> Tally:
    """Adds to the dataset in `folder` the files that it lacks, and those that have changed."""
    stamp, labelled = model_to_stamp(model, device), 0
    dataset = DatasetFolder(folder, stamp)
    dataset.check()
    with open_journal(folder, stamp) as journal:
        dataset.update(journal, {})  # with what a killed run left
        plan = make_plan(track(names, "files compared"), dataset.held_files(), folder, password, report)
        dataset.update(journal, plan.moved)
        try:
            if plan.to_label:
                from ..loading import cached_pipeline  # late, as a run may have nothing to label
                from .labeller import Labeller

                labeller = Labeller(cached_pipeline(model, device), journal)
                for file in track(plan.to_label, "files"):
                    labelled += labeller.label(file, password, report, lambda pages: track(pages, "pages"))
            journal.clear("steps")  # of files that have changed or gone since
        finally:  # after Ctrl-C too, so that review can start
            dataset.update(journal, {})
        return Tally(labelled, plan.done, dataset.count_pages())
