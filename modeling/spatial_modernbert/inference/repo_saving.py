"""Whichever part of the pipeline is saved or pushed, the folder or repo loads as a pipeline afterwards."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationDelete, HfApi
from transformers import AutoModel
from transformers.utils import cached_file

from .graphs import GRAPHS, Graphs, own_graphs
from .repo_files import CONFIG, INDEX, PROCESSOR_FILES, WHOLE, drop_stale_figures, stale_weights, weight_files

LOCATORS = ("cache_dir", "local_files_only", "proxies", "revision", "subfolder", "token")
SHARED_SETTINGS = ("labels", "document_types")  # the processor numbers them, and the model's heads must agree


def source_file(source: str | os.PathLike[str], name: str, options: Mapping[str, Any]) -> bytes | None:
    """A file of a folder or repo, looked for with `from_pretrained`'s options; None if there is none."""
    locators = {key: options[key] for key in LOCATORS if options.get(key) is not None}
    leniency = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
    path = cached_file(source, name, **locators | leniency)
    return Path(path).read_bytes() if path else None


def register_task() -> None:
    """`pipeline(task, model=an_object)` reads no config, and so must know the task already."""
    from transformers.pipelines import PIPELINE_REGISTRY

    from .configuration_spatial_modernbert import TASK
    from .pipeline_table_extraction import TableExtractionPipeline

    PIPELINE_REGISTRY.supported_tasks.pop(TASK, None)  # or each further load would warn
    PIPELINE_REGISTRY.register_pipeline(TASK, pipeline_class=TableExtractionPipeline, pt_model=AutoModel)


def modified(path: Path) -> float | None:
    return path.stat().st_mtime if path.is_file() else None


def clear_earlier_model(folder: Path, before: Mapping[str, float | None]) -> list[str]:
    """Returns the weight files that have been written since the times in `before`, and leaves no others."""
    written = [name for name in (WHOLE, INDEX) if modified(folder / name) not in (None, before.get(name))]
    if not written:  # a variant or an adapter was saved, which belongs beside the weights
        return []
    if WHOLE not in written:
        (folder / WHOLE).unlink(missing_ok=True)
    for name in stale_weights((path.name for path in folder.iterdir()), weight_files(folder)):
        (folder / name).unlink()
    drop_stale_figures(folder)
    return weight_files(folder)


class ReplacesWeights:
    """For whatever pushes weights: transformers would leave an earlier model's files and figures in the repo."""

    def _upload_modified_files(
        self, working_dir: Any, repo_id: str, files_timestamps: dict[str, float], *arguments: Any, **options: Any
    ) -> Any:
        folder = Path(working_dir)
        weights = clear_earlier_model(folder, files_timestamps)
        skipped = {name: time for name, time in files_timestamps.items() if name not in (*PROCESSOR_FILES, GRAPHS)}
        commit = super()._upload_modified_files(working_dir, repo_id, skipped, *arguments, **options)  # type: ignore[misc]
        api, revision = HfApi(token=options.get("token")), commit.pr_revision or options.get("revision")
        if stale := stale_weights(api.list_repo_files(repo_id, revision=revision), weights):
            deletions = [CommitOperationDelete(path) for path in stale]
            api.create_commit(repo_id, deletions, commit_message="Remove the earlier weights", revision=revision)
        return commit


class CarriesProcessor(ReplacesWeights):
    """For the model: it saves the files of the processor that it was loaded beside, with its own labels in them."""

    config: Any
    processor_files: Mapping[str, bytes] = {}
    processor_vocabulary = 0  # the size that those files' tokenizer was for
    repo_graphs: Graphs | None = None

    @property
    def graphs(self) -> Graphs | None:
        """They are code, so they come from where this code came from: the package, or else the model's repo."""
        return own_graphs() or self.repo_graphs

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *arguments: Any, **options: Any) -> Any:
        source = pretrained_model_name_or_path
        loaded = super().from_pretrained(source, *arguments, **options)  # type: ignore[misc]
        model = loaded[0] if options.get("output_loading_info") else loaded
        # Read now: by the time of saving, a Trainer may have deleted the checkpoint that they are in.
        if source is not None and not Path(source).is_file():
            found = {name: source_file(source, name, options) for name in PROCESSOR_FILES}
            model.processor_files = found if all(found.values()) else {}
            model.processor_vocabulary = model.config.vocab_size
            if not own_graphs() and (content := source_file(source, GRAPHS, options)):
                model.repo_graphs = Graphs(content)
        register_task()
        return loaded

    def save_pretrained(
        self, save_directory: Any, is_main_process: bool = True, *arguments: Any, processor: Any = None, **options: Any
    ) -> None:
        folder = Path(save_directory)
        writes = self.should_save_on_this_rank(is_main_process) and not folder.is_file()  # type: ignore[attr-defined]
        if writes:
            self.save_processor(folder, processor)
            self.save_graphs(folder)
        before = {name: modified(folder / name) for name in (WHOLE, INDEX)}
        super().save_pretrained(save_directory, is_main_process, *arguments, **options)  # type: ignore[misc]
        if writes:
            clear_earlier_model(folder, before)

    def save_graphs(self, folder: Path) -> None:
        """Also where they do not fit this model, so that the folder's code never meets those of another release."""
        if self.graphs:
            (folder / GRAPHS).write_bytes(self.graphs.content)

    def save_processor(self, folder: Path, processor: Any) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if processor is not None:
            processor.save_pretrained(str(folder))
        elif self.processor_vocabulary == self.config.vocab_size:
            for name, content in self.processor_files.items():
                (folder / name).write_bytes(content)
        if (path := folder / PROCESSOR_FILES[0]).is_file():
            settings = json.loads(path.read_bytes()) | shared_settings(self.config.to_dict())
            path.write_text(json.dumps(settings, indent=2, sort_keys=True) + "\n")


class FollowsConfig:
    """For the processor: beside a model it has that model's labels, whichever of the two was saved last."""

    @classmethod
    def get_processor_dict(cls, pretrained_model_name_or_path: Any, **options: Any) -> Any:
        source = pretrained_model_name_or_path
        settings, unused = super().get_processor_dict(source, **options)  # type: ignore[misc]
        if not Path(source).is_file() and (config := source_file(source, CONFIG, options)):
            settings |= shared_settings(json.loads(config))
        return settings, unused


def shared_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {name: config[name] for name in SHARED_SETTINGS if config.get(name)}
