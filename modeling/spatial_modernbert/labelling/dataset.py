"""The dataset on disk. It is one file, because only one file can be replaced in a single step."""

from __future__ import annotations

import hashlib
import heapq
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.resources import files
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ..exports.files import replacing
from ..inference.page import InputError
from .files import HeldFile, InputFile
from .journal import Journal
from .schema import ORDER, SCHEMA
from .stamp import Stamp, check_stamp

# `load_dataset` finds this name by itself, whatever else the folder holds. Were it listed under the card's `configs`,
# the cache would go by the card and the folder's name alone, and give old rows, or another folder's.
PAGES = "data/train-00000-of-00001.parquet"
CARD = "README.md"
FOOTER_KEY = b"spatial_modernbert"
GROUP_ROWS = 256  # about 15 MB of report pages; one group is read, and one written, at a time


@contextmanager
def replacing_for_good(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())  # the journal is emptied next


def start_digest(path: Path, size: int) -> str:
    """Of the first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(min(size - file.tell(), 1 << 20)):
            digest.update(block)
    return digest.hexdigest()


def place(row: pa.RecordBatch) -> list[Any]:
    return [row[key][0].as_py() for key in ORDER]


def moved_row(row: pa.RecordBatch, file: InputFile) -> pa.RecordBatch:
    for key, value in file.columns(row["page"][0].as_py()).items():
        row = row.set_column(SCHEMA.get_field_index(key), key, pa.array([value]))
    return row


class DatasetFolder:
    def __init__(self, folder: Path, stamp: Stamp) -> None:
        self.folder, self.stamp, self.pages, self.card = folder, stamp, folder / PAGES, folder / CARD

    def check(self) -> None:
        """Refuses a folder in which writing would destroy the user's work, or mix two models'."""
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder}: it is a file. Name a folder for the dataset")
        mark = PAGES if self.pages.exists() else self.stamp["model_sha256"]  # a card alone may be of deleted rows
        if self.card.exists() and mark.encode() not in self.card.read_bytes():
            raise InputError(f"{self.card}: it is not this dataset's card. Move it, or choose another folder")
        if not self.pages.exists():
            return
        with suppress(pa.ArrowException, OSError, KeyError):
            metadata = pq.read_metadata(self.pages)
            footer = json.loads((metadata.metadata or {})[FOOTER_KEY])
            check_stamp(footer, self.stamp, self.folder)
            if (metadata.num_rows, start_digest(self.pages, footer["bytes"])) == (footer["rows"], footer["sha256"]):
                return
        raise InputError(
            f"{self.pages}: it was edited or is not ours, and would be overwritten. Move it, or choose another folder"
        )

    def count_pages(self) -> int:
        return pq.read_metadata(self.pages).num_rows if self.pages.exists() else 0

    def groups(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        if self.pages.exists():
            with pq.ParquetFile(self.pages) as file:
                for index in range(file.num_row_groups):
                    yield file.read_row_group(index, columns, use_threads=False)

    def held_files(self) -> dict[str, HeldFile]:
        held: dict[str, HeldFile] = {}
        for group in self.groups(["path", "sha256", "page", "error"]):
            for row in group.to_pylist():
                file = held.setdefault(row["path"], HeldFile(row["sha256"]))
                if row["error"]:
                    file.failed_pages = tuple(sorted((*file.failed_pages, row["page"])))
        return held

    def kept_rows(self, relabelled: Collection[str], moved: Mapping[str, InputFile]) -> Iterator[pa.RecordBatch]:
        dropped = {*relabelled, *(file.path for file in moved.values())}
        for group in self.groups():
            kept = group.filter([path not in dropped for path in group["path"].to_pylist()]).cast(SCHEMA)
            for row in kept.to_batches(max_chunksize=1):
                file = moved.get(row["path"][0].as_py())
                yield moved_row(row, file) if file else row

    def write(self, rows: Iterable[pa.RecordBatch]) -> None:
        """The footer has a digest of what stands before it, by which a later run knows that nobody edited the rows."""
        rows, count = iter(rows), 0
        with replacing_for_good(self.pages) as file:
            with pq.ParquetWriter(file, SCHEMA, compression="zstd", write_statistics=["confidence"]) as writer:
                while group := list(islice(rows, GROUP_ROWS)):
                    writer.write_table(pa.Table.from_batches(group, SCHEMA).combine_chunks())
                    count += len(group)
                file.flush()
                body = {"rows": count, "bytes": file.tell(), "sha256": start_digest(Path(file.name), file.tell())}
                writer.add_key_value_metadata({FOOTER_KEY: json.dumps({**self.stamp, **body})})
            self.check()  # labelling may have taken hours

    def update(self, journal: Journal, moved: Mapping[str, InputFile]) -> None:
        """Merges the journal's rows in. They replace those of their paths, so doing it twice does no harm."""
        relabelled = journal.paths()
        if (relabelled or self.pages.exists()) and not self.card.exists():  # a card that is there may be edited
            card = Template(files("spatial_modernbert.hub_card").joinpath("dataset.md").read_text(encoding="utf-8"))
            with replacing_for_good(self.card) as file:
                file.write(card.substitute(self.stamp).encode())
        if relabelled or moved:
            self.write(heapq.merge(self.kept_rows(relabelled, moved), journal.rows(), key=place))
            journal.clear("rows")
