"""Samples to a set, one at a time."""

from __future__ import annotations

import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from ...inference.page import InputError
from ..annotation_checks import check_spans
from ..record_pages import stored_pages
from . import FORMATS, PRINTED_FORMATS, Printing
from .samples import KeptPdf, Sample

Report = Callable[[str], None]


def keep_pdf(pdf: KeptPdf, folder: Path, kept: dict[KeptPdf, str]) -> str:
    """Its path from `folder`. A name that another file has taken gets this file's hash."""
    if pdf not in kept:
        path = folder / "pdf" / (re.sub(r"[^\w-]+", "_", pdf.name)[-60:] + ".pdf")
        if path.exists():
            path = path.with_stem(f"{path.stem}-{sha256(pdf.content).hexdigest()[:12]}")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pdf.content)
        kept[pdf] = path.relative_to(folder).as_posix()
    return kept[pdf]


def sample_to_lines(sample: Sample, folder: Path) -> Iterator[tuple[str, str]]:
    """Checked as `train` will check them, since one bad record there refuses the whole set."""
    kept: dict[KeptPdf, str] = {}
    try:
        for split, record in sample.read():
            if isinstance(record.get("pdf"), KeptPdf):
                record = record | {"pdf": keep_pdf(record["pdf"], folder, kept)}
            check_spans(record, {page.number: page for page in stored_pages(record)})
            yield split, json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n"
    except (InputError, OSError) as error:
        raise InputError(f"{sample.name}: {error}") from error
    except KeyError as error:
        raise InputError(f"{sample.name}: it is not in the published format: {error} is missing") from error
    except (ValueError, TypeError, AttributeError, IndexError, SyntaxError, RecursionError, OverflowError) as error:
        raise InputError(f"{sample.name}: it is not in the published format: {error}") from error


def write_samples(samples: Iterable[Sample], folder: Path, report: Report, note: Report) -> Counter[str]:
    counts, left_out, files = Counter[str](), Counter[str](), dict[str, IO[str]]()
    with ExitStack() as stack:
        for sample in samples:
            try:
                lines = list(sample_to_lines(sample, folder))
            except InputError as error:
                report(str(error))
                continue
            left_out.update(sample.left_out)
            for split, line in lines:
                if split not in files:
                    files[split] = stack.enter_context(gzip.open(folder / f"{split}.jsonl.gz", "wt", 6, "utf-8"))
                files[split].write(line)
                counts[split] += 1
    for reason, count in left_out.most_common():
        note(f"left out: {count:,} {reason}")
    return counts


def convert_set(
    form: str,
    source: Path,
    output: Path,
    report: Report,
    track: Callable[[Iterable[Sample]], Iterable[Sample]] = iter,
    note: Report = lambda _: None,
    printing: Printing | None = None,
) -> Counter[str]:
    """Write the set whole or not at all, and count its records by split.

    `report` is told of each bad sample, and `note` of what was left out of good ones.
    """
    if form not in FORMATS:
        raise InputError(f"there is no format {form!r}; choose one of {', '.join(FORMATS)}")
    if printing and form not in PRINTED_FORMATS:
        raise InputError(f"the options for printing are for {', '.join(PRINTED_FORMATS)}; leave them out")
    if not source.exists():
        raise InputError(f"{source}: there is no such file or folder")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output}: it exists already. Choose a new folder for the set")
    converter, output = import_module(f".{form}", __package__), output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
        (draft := Path(scratch) / "set").mkdir()
        options = [printing or Printing()] if form in PRINTED_FORMATS else []
        # Closed here, so that a converter's browser stops even if the run is interrupted.
        with closing(sample for sample in converter.find_samples(source, *options)) as samples:
            counts = write_samples(track(samples), draft, report, note)
        if not counts:
            raise InputError(f"{source}: nothing could be converted. It should hold {converter.LAYOUT}")
        if output.exists():
            output.rmdir()
        draft.rename(output)
    return counts
