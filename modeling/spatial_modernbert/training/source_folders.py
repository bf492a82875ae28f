"""Which files of a folder are annotations, and of which split."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable
from pathlib import Path

from ..inference.page import InputError
from .value_sheets import SHEET_SUFFIXES

WHOLE = ""  # the one split of a source that has none
SPLIT_NAMES = {"train": "train", "dev": "dev", "validation": "dev", "valid": "dev", "val": "dev", "test": "test"}
SPLIT = re.compile(rf"({'|'.join(SPLIT_NAMES)})(?:[-_]\d[\w-]*)?", re.IGNORECASE)  # as in train-00000-of-00002
PARQUET = ".parquet"
SUFFIXES = (".json", ".jsonl", ".jsonl.gz", PARQUET)
NO_RECORDS = re.compile(r"recipe\.json|dataset_infos?\.json")
RUN_PARTS = re.compile(r"model|stage-\d+")


def is_of_a_run(path: Path) -> bool:
    return any(RUN_PARTS.fullmatch(own.name) and (own.parent / "recipe.json").is_file() for own in path.parents)


def files_below(folder: Path, suffixes: Iterable[str]) -> list[Path]:
    """All but hidden ones, each once however many links lead to it."""
    names = glob.glob("**", root_dir=folder, recursive=True)  # noqa: PTH207 - Path.glob follows no links
    paths = sorted((folder / name for name in names if name.lower().endswith(tuple(suffixes))), reverse=True)
    kept = (path for path in paths if path.is_file() and not NO_RECORDS.fullmatch(path.name) and not is_of_a_run(path))
    return sorted({path.resolve(): path for path in kept}.values())


def split_named(names: Iterable[str]) -> str:
    return next((SPLIT_NAMES[match[1].lower()] for name in names if (match := SPLIT.fullmatch(name))), WHOLE)


def split_files(folder: Path) -> dict[str, list[Path]]:
    """A file named as a split may be just a document, so it is one only beside a train split or other splits."""
    sets = sorted(folder.glob("*.jsonl.gz"))
    if any(path.name.removesuffix(".jsonl.gz") in SPLIT_NAMES for path in sets):  # it may keep other files beside them
        return {SPLIT_NAMES.get(name := path.name.removesuffix(".jsonl.gz"), name): [path] for path in sets}
    if not (paths := files_below(folder, SUFFIXES)):
        sheets = "".join(f". To use {path.name}, name that file" for path in files_below(folder, SHEET_SUFFIXES)[:1])
        raise InputError(f"{folder}: it holds no annotations: no {', '.join(SUFFIXES)} file{sheets}")
    if len(kinds := {path.suffix.lower() == PARQUET: path.name for path in paths}) > 1:
        raise InputError(f"{folder}: it holds both {kinds[True]} and {kinds[False]}. Name the file that is meant")
    by_folder = {path: split_named(path.relative_to(folder).parts[:-1]) for path in paths}
    by_name = {path: by_folder[path] or split_named([path.name.partition(".")[0]]) for path in paths}
    chosen = by_name if "train" in by_name.values() or all(by_name.values()) else by_folder
    if {*chosen.values()} <= {WHOLE, "train"}:
        return {WHOLE: paths}
    splits: dict[str, list[Path]] = {}
    for path, split in chosen.items():
        splits.setdefault(split or "train", []).append(path)
    return splits
