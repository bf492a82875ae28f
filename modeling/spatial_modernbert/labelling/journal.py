"""Work that is not in the dataset yet. SQLite makes each step atomic, sorts on disk, and locks out a second run."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa

from ..inference.page import InputError
from .schema import ORDER, SCHEMA
from .stamp import Stamp, check_stamp

NAME = ".label-work"
SAVE_EVERY = 2.0  # seconds

SETUP = f"""
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA auto_vacuum = FULL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS stamp (json);
    CREATE TABLE IF NOT EXISTS rows (path, {", ".join(ORDER)}, row);
    CREATE INDEX IF NOT EXISTS rows_in_order ON rows ({", ".join(ORDER)});
    CREATE TABLE IF NOT EXISTS steps (job, step);
    CREATE INDEX IF NOT EXISTS steps_by_job ON steps (job);
    COMMIT;
"""


class Journal:
    """Holds the `rows` of finished files, and the `steps`, one a page, of a file that takes long."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database, self.unsaved, self.saved_at = database, list[tuple[str, bytes]](), time.monotonic()

    def claim(self, stamp: Stamp, folder: Path) -> None:
        if self.database.execute("SELECT 1 FROM rows UNION ALL SELECT 1 FROM steps").fetchone():
            check_stamp(json.loads(self.database.execute("SELECT json FROM stamp").fetchone()[0]), stamp, folder)
        with self.database:
            self.database.execute("REPLACE INTO stamp (rowid, json) VALUES (1, ?)", [json.dumps(stamp)])

    def add_step(self, job: str, step: bytes) -> None:
        """Most files are finished before any of their steps is written."""
        self.unsaved.append((job, step))
        if time.monotonic() - self.saved_at >= SAVE_EVERY:
            with self.database:
                self.database.executemany("INSERT INTO steps VALUES (?, ?)", self.unsaved)
            self.unsaved, self.saved_at = [], time.monotonic()

    def count_steps(self, job: str) -> int:
        return self.database.execute("SELECT count(*) FROM steps WHERE job = ?", [job]).fetchone()[0]

    def steps(self, job: str) -> Iterator[bytes]:
        return (step for (step,) in self.database.execute("SELECT step FROM steps WHERE job = ? ORDER BY rowid", [job]))

    def finish(self, job: str, rows: Iterable[pa.RecordBatch]) -> None:
        """All of a file's rows take the place of its steps, or none does."""
        entries = (
            [*(row[key][0].as_py() for key in ("path", *ORDER)), zlib.compress(row.serialize(), 1)] for row in rows
        )
        with self.database:
            self.database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", entries)
            self.database.execute("DELETE FROM steps WHERE job = ?", [job])
        self.unsaved, self.saved_at = [], time.monotonic()

    def paths(self) -> set[str]:
        return {path for (path,) in self.database.execute("SELECT DISTINCT path FROM rows")}

    def rows(self) -> Iterator[pa.RecordBatch]:
        for (row,) in self.database.execute(f"SELECT row FROM rows ORDER BY {', '.join(ORDER)}"):
            yield pa.ipc.read_record_batch(pa.py_buffer(zlib.decompress(row)), SCHEMA)

    def clear(self, table: str) -> None:
        with self.database:
            self.database.execute(f"DELETE FROM {table}")


@contextmanager
def open_journal(folder: Path, stamp: Stamp) -> Iterator[Journal]:
    """The file stays, empty, after a run: were it removed, two runs could each lock a file of that name."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(folder / NAME, timeout=0)) as database:
            database.executescript(SETUP)
            journal = Journal(database)
            journal.claim(stamp, folder)
            yield journal
    except sqlite3.DatabaseError as error:
        remedies = {
            "SQLITE_BUSY": "Another run is labelling into this folder; wait for it",
            "SQLITE_NOTADB": "Delete it; the dataset is kept",
            "SQLITE_CORRUPT": "Delete it; the dataset is kept",
        }
        remedy = remedies.get(error.sqlite_errorname, "Check the folder's free space and permissions")
        raise InputError(f"{folder / NAME}: {error}. {remedy}") from error
