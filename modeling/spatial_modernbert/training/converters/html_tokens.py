"""The tables of PubTabNet and FinTabNet: HTML tags as tokens, beside a list with the text and box of each cell."""

from __future__ import annotations

import re

from ...inference.page import InputError
from ..annotated import Record

TAG = re.compile(r"<(/thead|tr|t[dh])\b([^<>]*)>")
MARKUP = re.compile(r"</?\w+>")  # a printed "<" is a token of its own
WIDEST_SPAN = 1000  # HTML's own limit for columns


def span_of(attributes: str, name: str) -> int:
    span = int(found[1]) if (found := re.search(rf'{name}="?(\d+)', attributes)) else 1
    if not 1 <= span <= WIDEST_SPAN:
        raise InputError(f"a cell has a {name} of {span}")
    return span


def html_to_cells(html: Record) -> tuple[list[Record], int]:
    """The cells that have text, each with its place and its `bbox` or None; and the number of header rows."""
    places, free_from = [], dict[int, int]()  # for each column, the first row that no cell above reaches into
    row, col, header_rows = -1, 0, 0
    for tag, attributes in TAG.findall("".join(html["structure"]["tokens"])):
        if tag == "tr":
            row, col = row + 1, 0
        elif tag == "/thead":
            header_rows = row + 1
        else:
            while free_from.get(col, row) > row:
                col += 1
            height, width = span_of(attributes, "rowspan"), span_of(attributes, "colspan")
            if any(free_from.get(other, row) > row for other in range(col, col + width)):
                raise InputError(f"two spanning cells overlap in row {row}")
            places.append({"row": row, "col": col, "row_span": height, "col_span": width})
            free_from |= dict.fromkeys(range(col, col + width), row + height)
            col += width
    if len(places) != len(html["cells"]):
        raise InputError(f"its structure has {len(places)} cells, but {len(html['cells'])} are listed")
    cells = []
    for place, cell in zip(places, html["cells"], strict=True):
        if text := " ".join("".join(token for token in cell["tokens"] if not MARKUP.fullmatch(token)).split()):
            inside = {"row_span": min(place["row_span"], row + 1 - place["row"])}
            cells.append(place | inside | {"text": text, "bbox": cell.get("bbox")})
    if not any(cell["bbox"] for cell in cells):
        raise InputError("none of its cells has both text and a bbox")
    return cells, header_rows


def without_box(cell: Record) -> Record:
    return {key: value for key, value in cell.items() if key != "bbox"}
