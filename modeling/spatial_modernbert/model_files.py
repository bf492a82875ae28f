"""Which model a name stands for, told from its files, so that a run with nothing to do need not load it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path

from .batch import FileReading
from .exports.files import file_digest
from .inference.page import InputError
from .inference.repo_files import CONFIG
from .worker import TIMEOUT, Tell
from .workers import Lost, in_workers

PACKAGE = Path(__file__).parent


class Fetching(FileReading):
    """Loading downloads a Hub repo, or says why the name is no model."""

    def __call__(self, job: str, tell: Tell) -> Path:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(job, CONFIG, local_files_only=True)).parent


def model_to_folder(model: str | None, device: str | None) -> Path:
    if not model:
        return PACKAGE / "checkpoint"
    if Path(model, CONFIG).is_file():
        return Path(model)
    [folder] = in_workers(Fetching(model, device, {}), [model], 1, TIMEOUT)
    if isinstance(folder, Lost):
        raise InputError(f"{model}: the model cannot be loaded: {folder.cause}")
    return folder


def files_to_digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256("".join(map(file_digest, paths)).encode()).hexdigest()
