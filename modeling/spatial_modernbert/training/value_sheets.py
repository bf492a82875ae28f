"""A spreadsheet of true values, with a row for each document."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def header_to_label(header: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", header.lower()))


def read_sheet(path: str | Path) -> list[dict[str, Any]]:
    path = Path(path)
    if path.suffix.lower() == ".xlsx":
        cells = load_workbook(path, data_only=True).worksheets[0].values
        rows = [["" if cell is None else str(cell) for cell in row] for row in cells]
    else:
        rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    labels = list(map(header_to_label, rows[0]))
    return [
        {
            "id": f"row {number}",
            "file": str((path.parent / row[0]).resolve()),
            "fields": {label: text for label, text in zip(labels[1:], row[1:], strict=False) if text},
        }
        for number, row in enumerate(rows[1:], 2)
    ]
