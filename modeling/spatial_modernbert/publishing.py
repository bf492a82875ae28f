"""The three repos of a model, as folders or on the Hub. Each works without this package."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch

from .hub.card_edits import is_untouched, join_card, seal, split_card
from .hub.cards import SCORES, model_card, read_card, read_scores, write_card
from .hub.pushing import check_login, check_name_and_token, held_files, push_folder
from .inference.page import InputError
from .inference.repo_files import CARD
from .inference.repo_saving import source_file
from .loading import CHECKPOINT
from .metric.packing import write_module
from .pipeline_loading import load_pipeline
from .space.folder import write_space
from .training.saving import save_checkpoint

Model = str | os.PathLike[str] | None


def write_model(folder: Path, model: Model, metric: str) -> None:
    """With this release's code, and with the source's scores and card where it has them."""
    pipeline = load_pipeline(model, None)
    scores, card = (source_file(model or CHECKPOINT, name, {}) for name in (SCORES, CARD))
    # Rounding a model that was saved in fp32 would publish other results than its owner has seen.
    fits = all(torch.equal(weight, weight.half().float()) for weight in pipeline.model.parameters())
    save_checkpoint(pipeline.model, pipeline.processor, folder, torch.float16 if fits else torch.float32)
    (folder / SCORES).write_bytes(scores or b"")
    if not read_scores(folder):
        (folder / SCORES).unlink()
    old = read_card(folder)
    write_card(folder, model_card(folder, metric), card.decode() if card and (not old or is_untouched(old)) else old)


def write_demo(folder: Path, model_folder: Path) -> None:
    """It holds the weights, so its licence is theirs."""
    write_space(folder, model_folder)
    (data, text), (model_data, _) = (split_card(read_card(own) or "") for own in (folder, model_folder))
    licence = {"license": None} | {key: value for key, value in model_data.items() if key.startswith("license")}
    (folder / CARD).write_text(join_card(data | licence, text), encoding="utf-8")


def write_keeping_card(write: Callable[[Path], object], folder: Path) -> None:
    old = read_card(folder)
    write(folder)
    write_card(folder, seal(read_card(folder) or ""), old)


def publish(destination: Path, model: Model = None, metric_repo: str | None = None) -> list[Path]:
    """Write `model`, `metric` and `space` in `destination`."""
    folders = [destination / name for name in ("model", "metric", "space")]
    write_model(folders[0], model, metric_repo or "path/to/metric")
    try:
        write_keeping_card(partial(write_module, name=metric_repo or "metric"), folders[1])
    except ValueError as error:  # the Hub takes owners' names that evaluate does not
        raise InputError(str(error)) from error
    write_keeping_card(partial(write_demo, model_folder=folders[0]), folders[2])
    return folders


def push(repo: str, model: Model = None, private: bool = True) -> Iterator[str]:
    """Push the model and the Spaces `repo`-metric and `repo`-demo, and give each one's address when it is done."""
    repo = check_login(repo, private=private)
    owner, _, stem = repo.partition("/")
    metric = f"{owner}/{stem.replace('.', '-')}-metric"  # evaluate imports the script by this name
    repos = {repo: "model", metric: "space", f"{repo}-demo": "space"}
    for name in list(repos)[1:]:  # a refusal comes before anything is pushed
        check_name_and_token(name)
        held_files(name, "space", private)
    with tempfile.TemporaryDirectory() as scratch:
        folders, done = publish(Path(scratch), model, metric), list[str]()
        for folder, (name, kind) in zip(folders, repos.items(), strict=True):
            try:
                yield push_folder(folder, name, kind, private)
            except InputError as error:
                left = ", ".join(name for name in repos if name not in done)
                progress = f"Pushed: {', '.join(done) or 'nothing'}. Not pushed: {left}. The same command goes on"
                raise InputError(f"{str(error).rstrip('.')}. {progress}") from error
            done.append(name)
