"""What earlier runs have done: a small file for each input, in a hidden folder by the output.

The worker that made a result writes its receipt, whole or not at all. No lock or database is needed, so runs may share
an output folder, on any file system.
"""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .batch import FileReading
from .exports.files import Destination, file_digest, name_digest, replacing
from .inference.page import InputError
from .model_files import PACKAGE, files_to_digest, model_to_folder


def run_to_settings(reading: FileReading, destination: Destination) -> str:
    """A digest of all but the input that a result depends on. A password changes no result, and is stored nowhere."""
    model = model_to_folder(reading.model, reading.device)
    files = [*model.glob("*.json"), *model.glob("*.safetensors")]
    code = [*PACKAGE.glob("inference/*.*"), *PACKAGE.glob("exports/*.py")]
    options = {key: value for key, value in reading.options.items() if key != "password"}
    digest = files_to_digest(sorted(files) + sorted(code))
    return name_digest(repr([destination.form, options, reading.device or "cpu", digest]))


@dataclass(frozen=True)
class Receipts:
    """Where results have files of their own, a receipt holds the digests of those. Elsewhere it holds the Document."""

    folder: Path
    settings: str

    @classmethod
    def beside(cls, path: Path, reading: FileReading, destination: Destination) -> Receipts:
        path = path / destination.form if destination.is_folder else path
        return cls(path.with_name(f".{path.name[-60:]}.done"), run_to_settings(reading, destination))

    def write(self, name: str, source: str, digest: str, results: Iterable[Path], line: str) -> None:
        files = {path.name: file_digest(path) for path in results}
        head = json.dumps({"settings": self.settings, "source": source, "sha256": digest, "files": files})
        self.folder.mkdir(0o700 if line else 0o777, parents=True, exist_ok=True)  # the output may be private
        with replacing(self.folder / name_digest(name)) as file:
            file.write(gzip.compress(f"{head}\n{line}".encode(), compresslevel=1))

    def read(self, name: str) -> tuple[dict[str, Any], str] | None:
        """One that a power cut has damaged fails its checksum, and counts as none."""
        try:
            head, _, line = gzip.decompress((self.folder / name_digest(name)).read_bytes()).decode().partition("\n")
            facts = json.loads(head)
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        return (facts, line) if facts["settings"] == self.settings else None

    def is_done(self, name: str, source: str) -> bool:
        if not (receipt := self.read(name)):
            return False
        facts = receipt[0]
        return (facts["source"], facts["sha256"]) == (source, file_digest(source)) and all(
            file_digest(self.folder.parent / result) == digest for result, digest in facts["files"].items()
        )

    def line(self, name: str) -> str:
        if not (receipt := self.read(name)):
            raise InputError(f"{self.folder}: it has changed during the run. Run the command again")
        return receipt[1]

    def keep_only(self, names: Iterable[str]) -> None:
        """The text of a document that has left the output does not stay hidden beside it."""
        kept = set(map(name_digest, names))
        for path in self.folder.iterdir() if self.folder.is_dir() else ():
            if path.name not in kept:
                path.unlink()
