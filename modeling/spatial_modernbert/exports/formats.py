"""The formats, and the files that they are known by. This is all that `--help` has to import."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    LONG = "long"
    DOCUMENTS = "documents"
    ITEMS = "items"
    XLSX = "xlsx"
    HTML = "html"
    MARKDOWN = "markdown"
    OVERLAY = "overlay"

    @classmethod
    def for_output(cls, output: str | None) -> Format:
        suffix = Path(output or "").suffix.lower()
        return next((form for form in cls if suffix in SUFFIXES[form] and form not in RECORD_FORMATS), cls.TABLE)


RECORD_FORMATS = (Format.LONG, Format.DOCUMENTS, Format.ITEMS)
SUFFIXES = {
    Format.TABLE: (".txt",),
    Format.JSON: (".json", ".jsonl"),
    Format.CSV: (".csv",),
    Format.XLSX: (".xlsx",),
    Format.HTML: (".html", ".htm"),
    Format.MARKDOWN: (".md", ".markdown"),
    Format.OVERLAY: (".png",),
} | dict.fromkeys(RECORD_FORMATS, (".csv", ".xlsx"))
