"""Which files of a model's folder or repo are its weights, and what in its card holds only for those weights."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from safetensors import safe_open

MODEL_TYPE = "spatial_modernbert"
FORMAT_VERSION = 4  # of a checkpoint: the newest that this release reads
CARD, CONFIG, WHOLE, INDEX = "README.md", "config.json", "model.safetensors", "model.safetensors.index.json"
PROCESSOR_FILES = ("processor_config.json", "tokenizer.json", "tokenizer_config.json")
WEIGHT_FILE = re.compile(r"(model(-\d{5}-of-\d{5})?|embeddings|layers)\.safetensors|model\.safetensors\.index\.json")
WEIGHTS_SECTION = re.compile(r"<!-- weights (\w+).*?<!-- /weights -->", re.DOTALL)
# Not parsed as YAML, so that a slip in a card cannot fail the saving of a model.
MODEL_INDEX = re.compile(r"^model-index:\n(?:(?: |- ).*\n)*", re.MULTILINE)
EMPTY_SECTION = "<!-- weights unknown -->\n<!-- /weights -->"


def weight_files(folder: Path) -> list[str]:
    """Those that transformers loads: it prefers one whole file to shards."""
    if (folder / WHOLE).is_file() or not (folder / INDEX).is_file():
        return [WHOLE]
    return [INDEX, *sorted(set(json.loads((folder / INDEX).read_bytes())["weight_map"].values()))]


def stale_weights(present: Iterable[str], written: Iterable[str]) -> list[str]:
    """The weight files of an earlier model that lie beside newly written ones. Paths are relative, with slashes."""
    old, new = ({PurePosixPath(path) for path in paths} for paths in (present, written))
    folders = {path.parent for path in new if WEIGHT_FILE.fullmatch(path.name)}
    return sorted(str(path) for path in old - new if path.parent in folders and WEIGHT_FILE.fullmatch(path.name))


def weights_digest(folder: Path) -> str:
    """SHA-256 of the values, so that it is the same however they are sharded, and in whatever precision holds them."""
    digests = {}
    for name in set(weight_files(folder)) - {INDEX}:
        with safe_open(folder / name, "pt") as shard:
            for key in shard.offset_keys():
                digests[key] = hashlib.sha256(shard.get_tensor(key).float().numpy().tobytes()).hexdigest()
    return hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()


def drop_stale_figures(folder: Path) -> None:
    """Take out of the folder's card what it says of other weights than those beside it."""
    path = folder / CARD
    card = path.read_text(encoding="utf-8", errors="surrogateescape") if path.is_file() else ""
    section = WEIGHTS_SECTION.search(card)
    if section and section[0] != EMPTY_SECTION and section[1] != weights_digest(folder):
        card = MODEL_INDEX.sub("", WEIGHTS_SECTION.sub(EMPTY_SECTION, card), count=1)
        path.write_text(card, encoding="utf-8", errors="surrogateescape")
