"""Wherever annotations are kept, to their records: a set, files, a spreadsheet or a `datasets` dataset."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..inference.document import Document
from ..inference.document_json import json_values
from ..inference.page import InputError
from .annotated import Record
from .dataset_rows import dataset_to_records, is_dataset, open_dataset
from .value_sheets import SHEET_SUFFIXES, read_sheet

Annotations = Any  # a path, a Hub dataset's name, a `datasets` dataset, or a list of records or Documents

WHOLE = ""  # the one split of a source that has none
SPLIT_NAMES = {"train": "train", "dev": "dev", "validation": "dev", "valid": "dev", "val": "dev", "test": "test"}
JSON_SUFFIXES = (".json", ".jsonl", ".jsonl.gz")
DATASET_MARKS = ("dataset_dict.json", "dataset_info.json")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Entry(NamedTuple):
    name: str  # its file and record, for messages
    folder: Path  # where the paths in it start
    record: Record
    renamed: Mapping[str, str] = {}  # its labels to those that are meant


@dataclass(frozen=True)
class Source:
    name: str
    splits: Mapping[str, Callable[[], Iterable[Entry]]]
    renamed: Mapping[str, str] = field(default_factory=dict)

    def renaming(self, renamed: Mapping[str, str] | None) -> Source:
        return replace(self, renamed=renamed or {})

    def entries(self, split: str) -> Iterator[Entry]:
        """A source with no splits gives all its records. Raises InputError if there are none."""
        read = self.splits.get(SPLIT_NAMES.get(split, split)) or self.splits.get(WHOLE)
        if read is None:
            raise InputError(f"{self.name}: it has no {split} split, only {', '.join(self.splits)}")
        entry = None
        for entry in read():
            yield entry._replace(renamed=self.renamed)
        if entry is None:
            raise InputError(f"{self.name}: it holds no {'' if WHOLE in self.splits else f'{split} '}records")


def records_to_entries(name: str | Path, folder: Path, records: Iterable[Any]) -> Iterator[Entry]:
    for number, record in enumerate(records, 1):
        record = record.to_dict() if isinstance(record, Document) else record
        if not isinstance(record, Mapping):
            raise InputError(f"{name}, record {number}: it must be an object, not {record!r:.40}")
        yield Entry(f"{name}, record {record.get('id') or number}", folder, dict(record))


def json_records(path: Path) -> Iterator[Any]:
    """One, one a line, or a list. A gzipped file may be larger than the memory, so it has one a line."""
    try:
        if path.suffix.lower() == ".gz":
            with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
                for number, line in enumerate(lines, 1):
                    yield from (record for _, record in json_values(line, first_line=number))
        else:
            yield from (record for _, record in json_values(path.read_bytes()))
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def files_to_entries(paths: Iterable[Path]) -> Iterator[Entry]:
    for path in paths:
        if path.suffix.lower() in SHEET_SUFFIXES:
            yield from (Entry(f"{path}, {record['id']}", Path(), record) for record in read_sheet(path))
        else:
            yield from records_to_entries(path, path.parent, json_records(path))


def files_below(folder: Path, suffixes: Iterable[str]) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.name.lower().endswith(tuple(suffixes))
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def dataset_to_source(name: str, folder: Path, dataset: Any) -> Source:
    """`datasets` calls the rows of an unsplit dataset "train"."""
    splits = dict(dataset) if isinstance(dataset, Mapping) else {"train": dataset}
    splits = {WHOLE: splits["train"]} if [*splits] == ["train"] else splits

    def read(split: str) -> Iterator[Entry]:
        return records_to_entries(f"{name} {split}".strip(), folder, dataset_to_records(splits[split], name))

    return Source(name, {SPLIT_NAMES.get(split, split): partial(read, split) for split in splits})


def folder_to_source(folder: Path, leaving_out: Path | None) -> Source:
    if any((folder / mark).is_file() for mark in DATASET_MARKS) or files_below(folder, [".parquet"]):
        if beside := files_below(folder, [".jsonl", ".jsonl.gz"]):
            raise InputError(f"{folder}: it holds both a dataset and {beside[0].name}. Name the file that is meant")
        return dataset_to_source(str(folder), folder, open_dataset(str(folder)))
    splits: dict[str, list[Path]] = {}
    is_set = any((folder / f"{split}.jsonl.gz").is_file() for split in SPLIT_NAMES)
    for path in files_below(folder, JSON_SUFFIXES):
        if not (leaving_out and path.resolve().is_relative_to(leaving_out.resolve())):
            top, *below = path.relative_to(folder).parts
            stem = top if below else re.sub(r"\.json(l|l\.gz)?$", "", top)
            is_split = stem in SPLIT_NAMES or (is_set and top.endswith(".jsonl.gz"))
            splits.setdefault(SPLIT_NAMES.get(stem, stem) if is_split else WHOLE, []).append(path)
    if not splits:
        sheets = "".join(f". To use {path.name}, name that file" for path in files_below(folder, SHEET_SUFFIXES)[:1])
        raise InputError(f"{folder}: it holds no annotations: no {', '.join(JSON_SUFFIXES)} or .parquet file{sheets}")
    if splits.keys().isdisjoint(SPLIT_NAMES):
        splits = {WHOLE: sorted(path for paths in splits.values() for path in paths)}
    elif (others := splits.pop(WHOLE, [])) and not is_set:  # a set may keep other files beside its splits
        splits["train"] = splits.get("train", []) + others
    return Source(str(folder), {split: partial(files_to_entries, paths) for split, paths in splits.items()})


def open_source(annotations: Annotations, leaving_out: Path | None = None) -> Source:
    """`leaving_out` is a folder whose files are no annotations, such as that of the run."""
    if isinstance(annotations, Source):
        return annotations
    if is_dataset(annotations):
        return dataset_to_source("the dataset", Path(), annotations)
    if not isinstance(annotations, str | os.PathLike):
        records = [annotations] if isinstance(annotations, Mapping | Document) else list(annotations)
        return Source("the list", {WHOLE: partial(records_to_entries, "the list", Path(), records)})
    path = Path(annotations)
    if path.is_dir():
        return folder_to_source(path, leaving_out)
    if path.is_file() and path.suffix.lower() != ".parquet":
        if not path.name.lower().endswith((*JSON_SUFFIXES, *SHEET_SUFFIXES)):
            kinds = ", ".join([*JSON_SUFFIXES, ".parquet", *SHEET_SUFFIXES])
            raise InputError(f"{path}: annotations are a folder, or a file of these kinds: {kinds}")
        return Source(str(path), {WHOLE: partial(files_to_entries, [path])})
    if path.is_file() or (
        isinstance(annotations, str) and HUB_NAME.fullmatch(annotations) and not path.parent.exists()
    ):
        return dataset_to_source(str(path), path.parent, open_dataset(os.fspath(annotations)))
    raise InputError(f"{path}: there is no such file or folder")


def read_records(annotations: Annotations, split: str) -> Iterator[Record]:
    return (entry.record for entry in open_source(annotations).entries(split))
