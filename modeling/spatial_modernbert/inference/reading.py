"""Any input to Pages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from .page import NO_OCR, InputError, Page
from .words_reader import read_words

Source = Any  # a path, the bytes of a file, or words as a dict
PageChoice = str | int | Iterable[int] | None

SUFFIXES = (".pdf", ".json")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".webp")
PICTURE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8|RIFF....WEBP", re.DOTALL)
JSON_START = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*[{\[]")  # after any byte-order mark
MAX_JSON_BYTES = 500_000_000


def source_name(source: Source) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def parse_pages(choice: PageChoice) -> list[range] | None:
    """From "1-3,7", a number or numbers. Ranges stay ranges, so that a huge one costs nothing."""
    if choice is None:
        return None
    parts = (
        choice.split(",") if isinstance(choice, str) else [choice] if isinstance(choice, Integral | float) else choice
    )
    ranges = []
    for part in parts:  # type: ignore[union-attr]
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", str(part))
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0))
    if not ranges or not all(part and part.start > 0 for part in ranges):
        raise InputError(f"pages must be numbers from 1 and rising ranges, such as 1-3,7, not {choice!r}")
    return ranges


def page_indices(ranges: list[range] | None, count: int) -> Sequence[int]:
    if not count:
        raise InputError("it has no pages")
    if ranges is None:
        return range(count)
    if (last := max(part[-1] for part in ranges)) > count:
        raise InputError(f"page {last} was asked for, but it ends at page {count}")
    return sorted({number - 1 for part in ranges for number in part})


@contextmanager
def open_pages(source: Source, password: str | None = None) -> Iterator[Sequence[Page]]:
    if isinstance(source, Mapping):
        yield read_words(source)
        return
    content: Path | bytes
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
        start, size = content[:1024], len(content)
    elif isinstance(source, str | os.PathLike):
        content = Path(source)
        try:
            with content.open("rb") as file:
                start, size = file.read(1024), content.stat().st_size
        except (OSError, ValueError) as error:
            raise InputError(f"it cannot be opened: {getattr(error, 'strerror', None) or error}") from error
    elif hasattr(source, "getbands"):  # a PIL image
        raise InputError(f"it is a picture, {NO_OCR}")
    else:
        raise InputError(f"expected a path, the bytes of a file or a dict of words, not {type(source).__name__}")
    if not start:
        raise InputError("it is empty")
    if PICTURE_START.match(start):
        raise InputError(f"it is a picture, {NO_OCR}")
    if JSON_START.match(start) or (isinstance(content, Path) and content.suffix.lower() == ".json"):
        if size > MAX_JSON_BYTES:
            raise InputError(f"it has {size:,} bytes of JSON, and the limit is {MAX_JSON_BYTES:,}")
        yield read_words(content.read_bytes() if isinstance(content, Path) else content)
    else:
        from .pdf_reader import open_pdf  # late, so that words alone need no pypdfium2

        with open_pdf(content, password) as pages:
            yield pages
