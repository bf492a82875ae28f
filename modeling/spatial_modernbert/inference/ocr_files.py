"""OCR that the user already has as text, in Tesseract's TSV or hOCR, to Pages."""

from __future__ import annotations

from .given_pages import expecting
from .hocr import HOCR_START, read_hocr
from .page import InputError, Page
from .tesseract_tsv import TSV_START, read_tsv
from .words_reader import read_given_pages

SUFFIXES = (".tsv", ".hocr")


def looks_like_ocr_file(start: bytes) -> bool:
    """From the first 1,024 bytes. Only their ASCII counts, so that a file in UTF-16 is told what is wrong with it."""
    text = start.replace(b"\0", b"").decode("ascii", "ignore")
    return not text.startswith("%PDF") and bool(HOCR_START.match(text) or TSV_START.search(text))


def read_ocr_file(content: bytes) -> list[Page]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"it is not UTF-8 at byte {error.start:,}. Save it as UTF-8") from error
    kind, read = ("hOCR", read_hocr) if text.lstrip().startswith("<") else ("Tesseract TSV", read_tsv)
    with expecting(kind):
        return read_given_pages(kind, read(text))
