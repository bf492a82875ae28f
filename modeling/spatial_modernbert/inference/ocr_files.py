"""OCR that the user already has as text, in Tesseract's TSV or hOCR, to Pages."""

from __future__ import annotations

from collections.abc import Sequence

from .given_pages import expecting
from .hocr import read_hocr
from .page import Page
from .tesseract_tsv import read_tsv
from .text_files import decoded
from .words_reader import read_given_pages


def read_ocr_file(content: bytes) -> Sequence[Page]:
    text = decoded(content)
    kind, read = ("hOCR", read_hocr) if text.lstrip().startswith("<") else ("Tesseract TSV", read_tsv)
    with expecting(kind):
        return read_given_pages(kind, read(text))
