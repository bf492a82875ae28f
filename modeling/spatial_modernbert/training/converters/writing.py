"""Samples to a set, one at a time."""

from __future__ import annotations

import gzip
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from ...inference.page import InputError
from ..annotation_checks import check_spans
from ..record_pages import stored_pages
from . import FORMATS
from .samples import Sample

Report = Callable[[str], None]


def sample_to_lines(sample: Sample) -> Iterator[tuple[str, str]]:
    """Checked as `train` will check them, since one bad record there refuses the whole set."""
    try:
        for split, record in sample.read():
            check_spans(record, {page.number: page for page in stored_pages(record)})
            yield split, json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n"
    except (InputError, OSError) as error:
        raise InputError(f"{sample.name}: {error}") from error
    except KeyError as error:
        raise InputError(f"{sample.name}: it is not in the published format: {error} is missing") from error
    except (ValueError, TypeError, AttributeError, IndexError, SyntaxError, RecursionError, OverflowError) as error:
        raise InputError(f"{sample.name}: it is not in the published format: {error}") from error


def write_samples(samples: Iterable[Sample], folder: Path, report: Report) -> Counter[str]:
    counts, files = Counter[str](), dict[str, IO[str]]()
    with ExitStack() as stack:
        for sample in samples:
            try:
                lines = list(sample_to_lines(sample))
            except InputError as error:
                report(str(error))
                continue
            for split, line in lines:
                if split not in files:
                    files[split] = stack.enter_context(gzip.open(folder / f"{split}.jsonl.gz", "wt", 6, "utf-8"))
                files[split].write(line)
                counts[split] += 1
    return counts


def convert_set(
    form: str,
    source: Path,
    output: Path,
    report: Report,
    track: Callable[[Iterable[Sample]], Iterable[Sample]] = iter,
) -> Counter[str]:
    """Write the set whole or not at all, and count its records by split. `report` is told of each bad sample."""
    if form not in FORMATS:
        raise InputError(f"there is no format {form!r}; choose one of {', '.join(FORMATS)}")
    if not source.exists():
        raise InputError(f"{source}: there is no such file or folder")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output}: it exists already. Choose a new folder for the set")
    converter, output = import_module(f".{form}", __package__), output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
        (draft := Path(scratch) / "set").mkdir()
        if not (counts := write_samples(track(converter.find_samples(source)), draft, report)):
            raise InputError(f"{source}: nothing could be converted. It should hold {converter.LAYOUT}")
        if output.exists():
            output.rmdir()
        draft.rename(output)
    return counts
