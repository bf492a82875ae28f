"""HTML files, printed by Chromium in many looks."""

from __future__ import annotations

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...inference.page import InputError
from ..annotated import Record
from ..printing.browser import Printer, start_printer
from ..printing.prints import document_to_records
from ..sources import json_records
from . import Printing
from .samples import SPLITS, Sample

LAYOUT = "files that end in .html, .htm or .html.gz and have text, or a train.jsonl.gz that names them as `html`"
SUFFIXES = (".html", ".htm", ".html.gz", ".htm.gz")
MAX_BYTES = 200_000_000  # once unpacked; a long annual report with its pictures inline has tens of millions


def find_files(source: Path) -> Iterator[tuple[str, Path]]:
    """Each after its split, which a list or a subfolder's name gives. Any other file is for training."""
    if source.is_file():
        yield from [("train", source)] * source.name.lower().endswith(SUFFIXES)
    elif lists := [(split, path) for name, split in SPLITS.items() if (path := source / f"{name}.jsonl.gz").is_file()]:
        for split, path in lists:
            for number, record in enumerate(json_records(path), 1):
                if not (isinstance(record, dict) and isinstance(record.get("html"), str)):
                    raise InputError(f'{path}, record {number}: it needs "html", the path of a file')
                yield split, source / record["html"]
    else:
        for path in sorted(source.rglob("*")):
            parts = path.relative_to(source).parts
            if path.name.lower().endswith(SUFFIXES) and not any(part.startswith(".") for part in parts):
                yield SPLITS.get(parts[0], "train"), path


def read_html(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError("it is damaged, or not gzipped") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"it has over {MAX_BYTES:,} bytes of HTML, which is the limit. Split it")
    return content


def print_file(
    printer: Printer, path: Path, name: str, split: str, printing: Printing, left_out: Counter[str]
) -> list[tuple[str, Record]]:
    with printer.open(read_html(path), path.parent) as document:
        if not any(block.has_text for block in document.survey.blocks):
            raise InputError("it shows no text. If a script writes its text, save the finished page from a browser")
        return [(split, record) for record in document_to_records(document, name, split, printing, left_out)]


def find_samples(source: Path, printing: Printing) -> Iterator[Sample]:
    if not (files := list(find_files(source))):
        return
    seen = Counter[str]()
    with start_printer() as printer:
        for split, path in files:
            stem = Path(path.name.removesuffix(".gz")).stem
            seen[stem] += 1
            name, left_out = stem if seen[stem] == 1 else f"{stem}~{seen[stem]}", Counter[str]()
            yield Sample(str(path), partial(print_file, printer, path, name, split, printing, left_out), left_out)
