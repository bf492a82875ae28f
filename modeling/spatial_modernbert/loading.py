"""A checkpoint to something that extracts, without PyTorch and transformers where the package's graphs can run it."""

from __future__ import annotations

import json
import os
import re
import threading
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from .inference.extraction import Extractor
from .inference.graphs import GraphNetwork, has_runtime, own_graphs
from .inference.page_reading import Reader
from .inference.repo_files import CONFIG, FORMAT_VERSION, INDEX, MODEL_TYPE, weight_files

CHECKPOINT = Path(__file__).parent / "checkpoint"
REPO_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
LATER_SETTINGS = {"decoding_biases": {}, "calibration": {}, "field_spellings": False}  # for configs that lack them
LOADING = threading.Lock()  # or threads that start together would each load a copy


def graph_extractor(folder: Path) -> Extractor | None:
    """None for a model of another shape, and for a damaged one, of which transformers says what is wrong."""
    try:
        settings = json.loads((folder / CONFIG).read_bytes())
        config = SimpleNamespace(**LATER_SETTINGS | settings)
        graphs = own_graphs()
        is_known = config.model_type == MODEL_TYPE and config.format_version <= FORMAT_VERSION and config.learnt_heads
        if not (graphs and is_known and graphs.fit_config(config) and has_runtime()):
            return None
        shards = (load_file(folder / name) for name in weight_files(folder) if name != INDEX)
        weights = {name: weight for shard in shards for name, weight in shard.items()}
    except (OSError, ValueError, TypeError, KeyError, AttributeError, SafetensorError):
        return None
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception:  # tokenizers raises no narrower kind
        return None
    return Extractor(Reader(GraphNetwork(graphs, config, weights), tokenizer)) if graphs.fit(config, weights) else None


@lru_cache(maxsize=2)
def extractor_of_version(model: str | None, device: str | None, version: int) -> Extractor:
    if device in (None, "cpu") and (extractor := graph_extractor(Path(model or CHECKPOINT))):
        return extractor
    from .pipeline_loading import load_pipeline

    return load_pipeline(model, device)


def cached_extractor(model: str | os.PathLike[str] | None, device: str | None) -> Extractor:
    """A folder that has been saved to since is loaded again."""
    name, version = os.fspath(model) if model else None, 0
    if model and Path(model).is_dir():
        folder = Path(model).resolve()
        files = (*folder.glob("*.safetensors"), *folder.glob(CONFIG))
        name, version = str(folder), max((path.stat().st_mtime_ns for path in files), default=0)
    with LOADING:
        return extractor_of_version(name, device, version)
