"""From a user's annotations to a model that knows their documents too."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import ceil
from pathlib import Path

from ..hub import cards
from ..inference.names import LABELS
from ..inference.page import InputError
from ..pipeline_loading import load_pipeline
from .annotated import Record, letters
from .evaluation import checked_for_scoring, headlines, predict, score_examples
from .fine_tuning_recipe import OWN, REPLAY, fine_tuning_recipe
from .generator import Content
from .labels import check_label_names
from .own_pairs import gather_pairs, usual_keys
from .own_set import OwnSet
from .run import MOST_SCORED, Run, launch, read_dev_set
from .run_folder import claim_folder, process_rank, shelf_folder
from .sets import NO_MAPPING, Example, read_examples
from .shelf import Shelf
from .sources import Annotations, open_source

DEV = "dev"
FEWEST_TO_HOLD_OUT, HELD_OUT_EVERY = 30, 10  # records; fewer are all needed to learn from
MOST_SAMPLED = 200  # pages that the starting model reads for their keys


def holding_out(examples: Iterable[Example], held: list[Example]) -> Iterator[Example]:
    """Every tenth record goes into `held`, in a set that can spare them."""
    examples = iter(examples)
    first = list(islice(examples, FEWEST_TO_HOLD_OUT))
    for number, example in enumerate((own for part in (first, examples) for own in part), 1):
        if (
            len(first) == FEWEST_TO_HOLD_OUT
            and not number % HELD_OUT_EVERY
            and len(held) < MOST_SCORED
            and example.truths
        ):
            held.append(example)
        else:
            yield example


def describe(folder: Path, scored: Sequence[Example], learnt: Sequence[Example], facts: Record) -> str:
    """Scores the saved model and writes its card. Records that it learnt from show only whether it learnt at all."""
    tuned = load_pipeline(folder, None)
    scores = headlines(score_examples(tuned.model, tuned.processor, scored or learnt, NO_MAPPING))
    cards.write_scores(folder, [{"dataset": "own", "split": DEV, "scores": scores}] * bool(scored), facts)
    cards.write_model_card(folder)
    subject = "the dev records" if scored else "records that it learnt from (give --dev for a true measure)"
    return f"On {subject}: " + ", ".join(f"{measure} {share:.1%}" for measure, share in scores.items())


def fine_tune(
    annotations: Annotations,
    output: str | os.PathLike[str],
    *,
    labels: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    dev: Annotations | None = None,
    model: str | os.PathLike[str] | None = None,
    steps: int | None = None,
    replay: float = REPLAY,
    tables: bool | None = None,
    processes: int = 1,
    report: Callable[[str], None] = print,
) -> Path:
    """Teach a model your documents, and return its folder. The same call resumes an interrupted run.

    Args:
        annotations: a folder or file of annotations, a spreadsheet of true values, a `datasets` dataset or its name,
            or a list of Documents.
        output: the run's folder; the model goes into `model` there.
        labels: those that the model is to gain. It keeps the ones that it has.
        rename: the annotations' labels to others; an empty name leaves one out.
        dev: annotations to score on. The default is their dev split or, from 30 records on, every tenth.
        model: the one to start from, as a folder or Hub repo. The default is the shipped checkpoint.
        steps: the default grows with the number of pages.
        replay: the share of pages that are generated, so that the model does not forget what it knows.
        tables: whether tables are learnt too. The default is yes if the annotations correct one.
        processes: one for each GPU, or for each core of a CPU.

    Raises:
        InputError: before training starts, naming the file and the record.
    """
    output, start = Path(output), os.fspath(model or "shipped")
    check_label_names(labels := [labels] if isinstance(labels, str) else list(labels))
    if not 0 <= replay < 1 or (steps is not None and steps < 1):
        raise InputError("replay must be from 0 to below 1, and steps at least 1")
    source, pipeline = open_source(annotations).renaming(rename), load_pipeline(model, None)
    config = pipeline.model.config
    report = report if not process_rank() else lambda _: None
    own, scored = OwnSet(pipeline, labels, learns_tables=tables), list[Example]()
    examples: Iterable[Example] = read_examples(source, "train")
    if dev is not None or "dev" in source.splits:
        scored += read_dev_set(source if dev is None else open_source(dev).renaming(rename))
    else:
        examples = holding_out(examples, scored)
    with shelf_folder(output) as shelves:
        shelf = Shelf(shelves / OWN, own.pages(examples))
        for example in checked_for_scoring([*scored, *own.first], NO_MAPPING):
            own.note_labels(example)
        new_labels = own.new_labels(source.name)
        sample = [shelf[index] for index in range(0, len(shelf), ceil(len(shelf) / MOST_SAMPLED))]
        readings = [predict(pipeline, [truth.page]) for truth in sample]
        recipe = fine_tuning_recipe(start, config, new_labels, len(shelf), steps, replay, bool(own.learns_tables))
        claim_folder(recipe, output, annotations=own.digest)
        for line in own.unread + ([] if process_rank() else own.report_unfound(output / "unfound.csv")):
            report(line)
        learnt = "fields and tables" if recipe.stages[0].tables else "fields, and leaving tables as they are"
        report(f"Learning {learnt}. Records: {own.documents}, pages: {len(shelf)}, dev records: {len(scored)}")
        own_labels = [label for label in (*config.labels, *new_labels) if own.taught[label] and label not in LABELS]
        pairs = gather_pairs(sample, readings, own_labels)
        keys = own.own_keys | {letters(pair.key) for group in pairs for pair in group if pair.label in own_labels}
        sets, dev_sets = {OWN: shelf}, {DEV: scored} if scored else {}
        run = Run(recipe, output, Content(own_pairs=pairs), sets, dev_sets, frozenset(keys - usual_keys()))
        folder = launch(run, processes)
    if not process_rank():
        facts = {"start": start, "documents": own.documents, "steps": recipe.stages[0].steps, "new_labels": new_labels}
        report(describe(folder, scored, own.first, facts))
    return folder
