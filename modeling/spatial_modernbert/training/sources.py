"""Wherever annotations are kept, to their records: a set, files, a spreadsheet or a `datasets` dataset."""

from __future__ import annotations

import gzip
import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

from ..inference.document import Document
from ..inference.page import InputError
from ..inference.text_files import MAX_TEXT_BYTES, json_values, within_memory
from .annotated import Record
from .dataset_rows import dataset_to_records, is_dataset, open_dataset
from .source_folders import PARQUET, SPLIT_NAMES, SUFFIXES, WHOLE, split_files
from .value_sheets import SHEET_SUFFIXES, read_sheet

Annotations = Any  # a path, a Hub dataset's name, a `datasets` dataset, or a list of records or Documents

SAVED_DATASET = ("dataset_dict.json", "state.json")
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


def gzipped_records(path: Path) -> Iterator[tuple[int, Any]]:
    """The file may be larger than the memory, so it has one a line."""
    with gzip.open(path) as file:
        encoding = json.detect_encoding(file.peek(4))
        lines = TextIOWrapper(file, encoding)
        for number, line in enumerate(iter(partial(lines.readline, MAX_TEXT_BYTES + 1), ""), 1):
            if len(line) > MAX_TEXT_BYTES:
                raise InputError(f"line {number} has over {MAX_TEXT_BYTES:,} characters, which is the limit")
            yield from json_values(line, first_line=number)


def json_records(path: Path) -> Iterator[Any]:
    """One, one a line, or a list."""
    try:
        with within_memory():
            values = gzipped_records(path) if path.suffix.lower() == ".gz" else json_values(path.read_bytes())
            yield from (record for _, record in values)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def files_to_entries(paths: Iterable[Path]) -> Iterator[Entry]:
    for path in paths:
        if path.suffix.lower() in SHEET_SUFFIXES:
            yield from (Entry(f"{path}, {record['id']}", Path(), record) for record in read_sheet(path))
        elif path.suffix.lower() == PARQUET:
            yield from records_to_entries(path, path.parent, dataset_to_records(open_dataset(str(path)), str(path)))
        else:
            yield from records_to_entries(path, path.parent, json_records(path))


def dataset_to_source(name: str, folder: Path, dataset: Any) -> Source:
    """`datasets` calls the rows of an unsplit dataset "train"."""
    splits = dict(dataset) if isinstance(dataset, Mapping) else {"train": dataset}
    splits = {WHOLE: splits["train"]} if [*splits] == ["train"] else splits

    def read(split: str) -> Iterator[Entry]:
        return records_to_entries(f"{name} {split}".strip(), folder, dataset_to_records(splits[split], name))

    return Source(name, {SPLIT_NAMES.get(split, split): partial(read, split) for split in splits})


def folder_to_source(folder: Path) -> Source:
    if any((folder / mark).is_file() for mark in SAVED_DATASET):
        return dataset_to_source(str(folder), folder, open_dataset(str(folder)))
    return Source(
        str(folder), {split: partial(files_to_entries, paths) for split, paths in split_files(folder).items()}
    )


def open_source(annotations: Annotations) -> Source:
    if isinstance(annotations, Source):
        return annotations
    if is_dataset(annotations):
        return dataset_to_source("the dataset", Path(), annotations)
    if not isinstance(annotations, str | os.PathLike):
        records = [annotations] if isinstance(annotations, Mapping | Document) else list(annotations)
        return Source("the list", {WHOLE: partial(records_to_entries, "the list", Path(), records)})
    path = Path(annotations)
    if path.is_dir():
        return folder_to_source(path)
    if path.is_file():
        if not path.name.lower().endswith(kinds := (*SUFFIXES, *SHEET_SUFFIXES)):
            raise InputError(f"{path}: annotations are a folder, or a file of these kinds: {', '.join(kinds)}")
        return Source(str(path), {WHOLE: partial(files_to_entries, [path])})
    if isinstance(annotations, str) and HUB_NAME.fullmatch(annotations) and not path.parent.exists():
        return dataset_to_source(annotations, Path(), open_dataset(annotations))
    raise InputError(f"{path}: there is no such file or folder")


def read_records(annotations: Annotations, split: str) -> Iterator[Record]:
    return (entry.record for entry in open_source(annotations).entries(split))
