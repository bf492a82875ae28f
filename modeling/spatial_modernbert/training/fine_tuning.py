"""From a user's annotations to a model that knows their documents too."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any

import torch

from ..hub import cards
from ..inference.page import InputError
from ..loading import load_pipeline
from .annotated import letters
from .evaluation import headlines, score_examples
from .generator import Content
from .labels import check_label_names
from .own_pairs import gather_pairs, usual_keys
from .own_set import OwnSet
from .recipe import Recipe, Stage, read_recipe
from .run import MOST_SCORED, Run, claim_folder, launch, process_rank, shelf_folder
from .sets import NO_MAPPING, Example, read_examples
from .shelf import Shelf
from .sources import Annotations, open_source

OWN, DEV = "own", "dev"
FEWEST_TO_HOLD_OUT, HELD_OUT_EVERY = 30, 10  # records; fewer are all needed to learn from
PAGES_PER_STEP, LEAST_STEPS, EPOCHS = 8, 300, 12
REPLAY = 0.5
MOST_PAGES_FOR_PAIRS = 200
SETTINGS: dict[str, Any] = {}


def has_fast_bf16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return not torch.accelerator.is_available() and torch.cpu._is_avx512_bf16_supported()


def make_recipe(start: str, config: Any, labels: list[str], pages: int, steps: int | None, replay: float) -> Recipe:
    if steps is None:
        steps = max(LEAST_STEPS, round(EPOCHS * pages / (1 - replay) / PAGES_PER_STEP))
    is_compact = config.positions == "words"
    trainer = {
        "bf16": has_fast_bf16(),
        "learning_rate": 5e-4 if is_compact else 5e-5,
        "warmup_steps": 0.1,
        **dict.fromkeys(("eval_steps", "save_steps"), max(1, min(500, -(-steps // 3)))),
    }
    stage = Stage(
        steps,
        PAGES_PER_STEP,
        {OWN: 1 - replay},
        business_share=0.5,
        fields=True,
        keep=0.0,
        optimizer="muon" if is_compact else "adamw",
        trainer=trainer,
    )
    preset = "compact" if is_compact else "paper"
    augmentation = read_recipe(preset).augmentation
    return Recipe(preset, [stage], start=start, config={"labels": labels}, augmentation=augmentation)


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
        processes: one for each GPU, or for each core of a CPU.

    Raises:
        InputError: before training starts, naming the file and the record.
    """
    output, start = Path(output), os.fspath(model or "shipped")
    check_label_names(labels := [labels] if isinstance(labels, str) else list(labels))
    if not 0 <= replay < 1 or (steps is not None and steps < 1):
        raise InputError("replay must be from 0 to below 1, and steps at least 1")
    source, pipeline = open_source(annotations, output).renaming(rename), load_pipeline(model, None)
    config = pipeline.model.config
    report = report if not process_rank() else lambda _: None
    own, scored = OwnSet(config.labels, labels), list[Example]()
    examples: Iterable[Example] = read_examples(source, "train")
    if dev is not None or "dev" in source.splits:
        listed = read_examples(source if dev is None else open_source(dev, output).renaming(rename), "dev")
        scored += islice((example for example in listed if example.truths), MOST_SCORED)
    else:
        examples = holding_out(examples, scored)
    with shelf_folder(output) as shelves:
        shelf = Shelf(shelves / OWN, own.pages(examples))
        for example in scored:
            own.note_labels(example)
        new_labels = own.new_labels(source.name)
        recipe = make_recipe(start, config, config.labels + new_labels, len(shelf), steps, replay)
        claim_folder(recipe, output, annotations=own.digest)
        for line in own.unread + ([] if process_rank() else own.report_unfound(output / "unfound.csv")):
            report(line)
        report(f"Learning from {len(shelf)} pages of {own.documents} records, and scoring on {len(scored)} others.")
        dev_sets = {DEV: scored} if scored else {}
        sample = (shelf[index] for index in range(0, len(shelf), ceil(len(shelf) / MOST_PAGES_FOR_PAIRS)))
        content = Content(own_pairs=gather_pairs(sample, pipeline, new_labels) if new_labels else [])
        own_keys = own.own_keys | {
            letters(pair.key) for group in content.own_pairs for pair in group if pair.label in new_labels
        }
        folder = launch(
            Run(recipe, output, content, {OWN: shelf}, dev_sets, frozenset(own_keys - usual_keys())), processes
        )
    if not process_rank():
        tuned = load_pipeline(folder, None)
        scores = headlines(score_examples(tuned.model, tuned.processor, scored, NO_MAPPING)) if scored else {}
        for measure, score in scores.items():
            report(f"{measure}: {score:.1%}")
        facts = {"start": None if Path(start).is_dir() else start, "documents": own.documents}
        facts |= {"steps": recipe.stages[0].steps, "new_labels": new_labels}
        cards.write_scores(folder, [{"dataset": "own documents", "split": DEV, "scores": scores}] * bool(scores), facts)
        cards.write_model_card(folder)
    return folder
