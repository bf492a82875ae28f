"""Any input to Pages. Each reader is imported when its kind of file comes, so that a run starts quickly."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from .page import InputError, Page
from .text_files import MAX_TEXT_BYTES, within_memory

Source = Any  # a path, the bytes of a file, a PIL image, or words as a dict
PageChoice = str | int | Iterable[int] | None

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".webp", ".bmp")
UNREAD_SUFFIXES = (".heic", ".heif")  # a folder's search finds these too, so that none is skipped silently
OCR_SUFFIXES = (".tsv", ".hocr")
SUFFIXES = (".pdf", ".json", *PICTURE_SUFFIXES, *UNREAD_SUFFIXES, *OCR_SUFFIXES)
PICTURE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8|RIFF....WEBP|BM....\x00{4}", re.DOTALL)
HEIF_START = re.compile(rb"....ftyp(?:hei|hev|m[is]f1)", re.DOTALL)
JSON_START = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*[{\[]")  # after any byte-order mark
HOCR_START = re.compile(r"\s*<.*(ocr_page|ocrx_word|ocr-system|ocr-capabilities)", re.DOTALL)
TSV_START = re.compile(r'(?i)\bpage[_ ]num"? *[\t,;]|^1\t\d+\t0\t0\t0\t0\t')  # the C++ API gives no header
MAX_PAGES = 100_000  # that are read of one file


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
    for part in parts if isinstance(parts, Iterable) else ():
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", str(part))
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0))
    if not ranges or not all(part and part.start > 0 for part in ranges):
        raise InputError(f"pages must be numbers from 1 and rising ranges, such as 1-3,7, not {choice!r}")
    return ranges


def page_indices(ranges: list[range] | None, count: int) -> Sequence[int]:
    if not count:
        raise InputError("it has no pages")
    ranges = ranges or [range(1, count + 1)]
    if (last := max(part[-1] for part in ranges)) > count:
        raise InputError(f"page {last} was asked for, but it ends at page {count}")
    indices: list[int] = []
    for part in sorted(ranges, key=lambda part: part.start):
        new = range(max(part.start - 1, indices[-1] + 1 if indices else 0), part.stop - 1)
        if len(indices) + len(new) > MAX_PAGES:
            raise InputError(f"it has {count:,} pages, and the limit is {MAX_PAGES:,} at a time. Choose with --pages")
        indices += new
    return indices


def looks_like_ocr_file(start: bytes) -> bool:
    """From the first 1,024 bytes. Only their ASCII counts, so that UTF-16 is known too."""
    text = start.replace(b"\0", b"").decode("ascii", "ignore")
    return not text.startswith("%PDF") and bool(HOCR_START.match(text) or TSV_START.search(text))


def read_text_file(content: Path | bytes, size: int, is_json: bool) -> Sequence[Page]:
    if size > MAX_TEXT_BYTES:
        kind = "JSON" if is_json else "OCR results"
        raise InputError(f"it has {size:,} bytes of {kind}, and the limit is {MAX_TEXT_BYTES:,}. Split it by pages")
    if is_json:
        from .words_reader import read_words as read
    else:
        from .ocr_files import read_ocr_file as read  # type: ignore[assignment]
    with within_memory():
        return read(content.read_bytes() if isinstance(content, Path) else content)


@contextmanager
def open_pages(source: Source, password: str | None = None) -> Iterator[Sequence[Page]]:
    if isinstance(source, Mapping):
        from .words_reader import read_words

        yield read_words(source)
        return
    if hasattr(source, "getbands"):  # a PIL image
        from .picture_reader import read_picture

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
        from .picture_reader import read_picture

        yield read_picture(content)
    elif HEIF_START.match(start):
        raise InputError("it is a HEIF picture, which cannot be read. Save it as JPEG or PNG")
    elif JSON_START.match(start) or suffix == ".json":
        yield read_text_file(content, size, is_json=True)
    elif looks_like_ocr_file(start) or suffix in OCR_SUFFIXES:
        yield read_text_file(content, size, is_json=False)
    elif suffix in PICTURE_SUFFIXES and b"%PDF" not in start:
        raise InputError("it is damaged, or not a picture")
    else:
        from .pdf_reader import open_pdf

        with open_pdf(content, password) as pages:
            yield pages
