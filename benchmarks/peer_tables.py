"""The tables of other extractors, as peer_runner.py writes them, to cells. Each is given every span that it shows."""

import html
import re
from bisect import bisect_left
from itertools import groupby
from typing import Any

from spatial_modernbert.training.annotated import Record
from spatial_modernbert.training.converters.html_tokens import html_to_cells

HTML_CELL = re.compile(r"<t[dh]\b[^<>]*>(.*?)</t[dh]>", re.DOTALL)
SAME_EDGE = 0.5  # in points


def placed(text: str, row: int, col: int, row_span: int = 1, col_span: int = 1) -> Record:
    return {"row": row, "col": col, "row_span": row_span, "col_span": col_span, "text": text}


def rows_to_cells(rows: list[list[Any]], first_row: int = 0) -> list[Record]:
    """An empty place may hold None or NaN."""
    return [
        placed(text, row, col)
        for row, texts in enumerate(rows, first_row)
        for col, text in enumerate(texts)
        if isinstance(text, str) and text
    ]


def pymupdf4llm_to_cells(table: Record) -> list[Record]:
    if "html" not in table:
        return rows_to_cells(table["extract"] or [])
    texts = [html.unescape(inner.replace("<br/>", " ")) for inner in HTML_CELL.findall(table["html"])]
    listed = [{"tokens": list(text), "bbox": table["bbox"]} for text in texts]
    return html_to_cells({"structure": {"tokens": [table["html"]]}, "cells": listed})[0] if any(texts) else []


def camelot_to_cells(grid: list[list[tuple[str, bool, bool]]]) -> list[Record]:
    """A place has its text, and whether it is closed on the right and below. Text spreads into open, empty places."""
    filled = [[bool(text.strip()) for text, _, _ in places] for places in grid]

    def spread(row: int, col: int) -> Record:
        right, bottom = col + 1, row + 1
        while right < len(grid[row]) and not (grid[row][right - 1][1] or filled[row][right]):
            right += 1
        while bottom < len(grid) and not (grid[bottom - 1][col][2] or any(filled[bottom][col:right])):
            bottom += 1
        return placed(grid[row][col][0], row, col, bottom - row, right - col)

    return [spread(row, col) for row, places in enumerate(filled) for col, has_text in enumerate(places) if has_text]


def gmft_to_cells(table: Record) -> list[Record]:
    """Above the header's last row, a spanning cell is repeated in each of its columns."""
    *upper, last = table["header"]
    cells = []
    for row, texts in enumerate(upper):
        for text, run in groupby(range(len(texts)), texts.__getitem__):
            cols = list(run)
            if isinstance(text, str) and text:
                cells.append(placed(text, row, cols[0], col_span=len(cols)))
    cells += rows_to_cells([last, *table["body"]], len(upper))
    # It parts lines with a backslash and an n, and that letter would count as text.
    return [cell | {"text": cell["text"].replace("\\n", " ")} for cell in cells]


def pdfplumber_to_cells(table: Record) -> list[Record]:
    """A cell spans the rows and columns that start inside its box. The places that it covers have no box."""
    found = [
        (box, text)
        for boxes, texts in zip(table["boxes"], table["texts"], strict=True)
        for box, text in zip(boxes, texts, strict=True)
        if box
    ]
    lefts, tops = (sorted({box[axis] for box, _ in found}) for axis in (0, 1))
    cells = []
    for (left, top, right, bottom), text in found:
        row, col = tops.index(top), lefts.index(left)
        spans = (
            bisect_left(tops, bottom - SAME_EDGE, row + 1) - row,
            bisect_left(lefts, right - SAME_EDGE, col + 1) - col,
        )
        if text:
            cells.append(placed(text, row, col, *spans))
    return cells
