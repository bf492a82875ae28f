"""Any input to Pages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from .ocr_files import SUFFIXES as OCR_SUFFIXES
from .ocr_files import looks_like_ocr_file, read_ocr_file
from .page import InputError, Page
from .picture_reader import read_picture
from .words_reader import read_words

Source = Any  # a path, the bytes of a file, a PIL image, or words as a dict
PageChoice = str | int | Iterable[int] | None

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".webp", ".bmp")
UNREAD_SUFFIXES = (".heic", ".heif")  # a folder's search finds these too, so that none is skipped silently
SUFFIXES = (".pdf", ".json", *PICTURE_SUFFIXES, *UNREAD_SUFFIXES, *OCR_SUFFIXES)
PICTURE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8|RIFF....WEBP|BM....\x00{4}", re.DOTALL)
HEIF_START = re.compile(rb"....ftyp(?:hei|hev|m[is]f1)", re.DOTALL)
JSON_START = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*[{\[]")  # after any byte-order mark
MAX_TEXT_BYTES = 500_000_000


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


def text_file_bytes(content: Path | bytes, size: int, kind: str) -> bytes:
    if size > MAX_TEXT_BYTES:
        raise InputError(f"it has {size:,} bytes of {kind}, and the limit is {MAX_TEXT_BYTES:,}")
    return content.read_bytes() if isinstance(content, Path) else content


@contextmanager
def open_pages(source: Source, password: str | None = None) -> Iterator[Sequence[Page]]:
    if isinstance(source, Mapping):
        yield read_words(source)
        return
    if hasattr(source, "getbands"):  # a PIL image
        yield read_picture(source)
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
    else:
        raise InputError(
            f"expected a path, the bytes of a file, a PIL image or a dict of words, not {type(source).__name__}"
        )
    if not start:
        raise InputError("it is empty")
    suffix = content.suffix.lower() if isinstance(content, Path) else ""
    if PICTURE_START.match(start):
        yield read_picture(content)
    elif HEIF_START.match(start):
        raise InputError("it is a HEIF picture, which cannot be read. Save it as JPEG or PNG")
    elif JSON_START.match(start) or suffix == ".json":
        yield read_words(text_file_bytes(content, size, "JSON"))
    elif looks_like_ocr_file(start) or suffix in OCR_SUFFIXES:
        yield read_ocr_file(text_file_bytes(content, size, "OCR results"))
    elif suffix in PICTURE_SUFFIXES and b"%PDF" not in start:
        raise InputError("it is damaged, or not a picture")
    else:
        from .pdf_reader import open_pdf  # late, so that words alone need no pypdfium2

        with open_pdf(content, password) as pages:
            yield pages
