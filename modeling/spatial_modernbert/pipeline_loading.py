"""A checkpoint to a pipeline, with this package's code and never the checkpoint's own."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from huggingface_hub import get_token
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, LocalEntryNotFoundError, RepositoryNotFoundError
from safetensors import SafetensorError
from transformers.utils import logging

from .inference.configuration_spatial_modernbert import TASK, SpatialModernBertConfig
from .inference.modeling_spatial_modernbert import SpatialModernBertForTableExtraction
from .inference.page import InputError
from .inference.pipeline_table_extraction import TableExtractionPipeline
from .inference.processing_spatial_modernbert import SpatialModernBertProcessor
from .loading import CHECKPOINT, REPO_NAME


@contextmanager
def no_progress_bars() -> Iterator[None]:
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()


def first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]


def cause(name: str, error: BaseException | None) -> str:
    """transformers wraps the Hub's errors in long ones that all read alike."""
    message = first_line(error)
    while error is not None and not Path(name).is_dir():
        if isinstance(error, GatedRepoError):
            return "its repo is gated. Ask for access on its page, and run `hf auth login`"
        if isinstance(error, HfHubHTTPError) and error.response.status_code == 401 and get_token():
            return "the Hub does not accept your token. Run `hf auth login`, or set HF_TOKEN to another"
        if isinstance(error, RepositoryNotFoundError):
            missing = "there is no such folder, and no such repo on the Hub"
            if get_token():
                return f"{missing} that your token may read"
            return f"{missing} that is public. For a private one, run `hf auth login` or set HF_TOKEN"
        if isinstance(error, LocalEntryNotFoundError):
            message = "there is no such folder, and the Hub cannot be reached"
        error = error.__cause__
    return message


def load_pipeline(model: str | os.PathLike[str] | None, device: str | None) -> TableExtractionPipeline:
    name = os.fspath(model or CHECKPOINT)
    try:
        torch.empty(0, device=device or "cpu")
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"the device {device!r} cannot be used: {first_line(error)}") from error
    try:
        if not (Path(name).is_dir() or REPO_NAME.fullmatch(name)):
            raise ValueError("it is neither a folder nor a Hub repo's name, such as user/name")
        settings, _ = SpatialModernBertConfig.get_config_dict(name)
        if settings.get("model_type") != SpatialModernBertConfig.model_type:
            raise ValueError("it has no config of a Spatial ModernBERT")
        config = SpatialModernBertConfig.from_dict(settings)
        if not config.learnt_heads:
            raise ValueError("its config lists no learnt_heads, so it is untrained")
        with no_progress_bars():
            network = SpatialModernBertForTableExtraction.from_pretrained(name, config=config, dtype=torch.float32)
        processor = SpatialModernBertProcessor.from_pretrained(name)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{name}: the model cannot be loaded: {cause(name, error)}") from error
    return TableExtractionPipeline(network, processor=processor, task=TASK, device=torch.device(device or "cpu"))
