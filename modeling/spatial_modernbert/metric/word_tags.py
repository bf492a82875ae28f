"""The tags that the first paper's three heads would give a record's words, from the words of its spans."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from typing import Any

import numpy as np

from .entity_scores import item_spans, pairs_of, record_to_entities
from .record_format import Record

Segment = tuple[str, list[Record]]  # a class, and the spans whose words are one run of it
Tags = list[list[Any]]  # [pages, words]
Layout = list[tuple[int, float]]  # each word's line, and its place along the line

COLUMN_CYCLE = 10
LINE_TOLERANCE = 0.45  # text heights between the middles of words on one line


def filled_tables(record: Record) -> list[list[Record]]:
    tables = ([cell for cell in own["cells"] if cell.get("words") or cell["text"]] for own in record.get("tables", ()))
    return list(filter(None, tables))


def column_segments(record: Record, reference: Record) -> list[Segment]:
    segments = []
    for cells in filled_tables(record):
        # Two starts with no end between them are one column, as the page cannot show otherwise.
        ends = sorted({cell["col"] + cell["col_span"] for cell in cells})
        lanes = [bisect_right(ends, cell["col"]) for cell in cells]
        numbers = {lane: number % COLUMN_CYCLE for number, lane in enumerate(sorted({*lanes}))}
        segments += [(f"col_{numbers[lane]}", [cell]) for lane, cell in zip(lanes, cells, strict=True)]
    return segments


def tells_headers(reference: Record) -> bool:
    return all(any("kind" in cell for cell in cells) for cells in filled_tables(reference))


def row_segments(record: Record, reference: Record) -> list[Segment]:
    """Header rows are those above the body. They are told apart only if the reference says which they are."""
    segments, apart = [], tells_headers(reference)
    for cells in filled_tables(record):
        body = min((cell["row"] for cell in cells if cell.get("kind") in ("content", "row_header")), default=np.inf)
        has_header = apart and any(cell.get("kind") == "column_header" and cell["row"] < body for cell in cells)
        ends, rows = sorted({cell["row"] + cell["row_span"] for cell in cells}), defaultdict(list)
        for cell in cells:
            rows[bisect_right(ends, cell["row"])].append(cell)
        segments += [("header_row" if has_header and row[0]["row"] < body else "row", row) for row in rows.values()]
    return segments


def label_segments(record: Record, reference: Record) -> list[Segment]:
    """A cell's label, such as a header's, counts where its words are in no pair or item."""
    spans = record_to_entities(record, reference)
    if any("label" in cell for cells in filled_tables(reference) for cell in cells):
        others = pairs_of(record) + item_spans(record)
        taken = {word for span in others for key in ("place", "key_place") for word in span.get(key, ())}
        cells = (cell for cells in filled_tables(record) for cell in cells)
        spans = spans + [cell for cell in cells if "label" in cell and taken.isdisjoint(cell.get("place", ()))]
    return [(span["label"], [span]) for span in spans]


SEGMENTS = {"label": label_segments, "column": column_segments, "row": row_segments}


def page_to_layout(page: Record) -> Layout:
    """Without boxes, the words are one line in the order given."""
    if not page.get("boxes"):
        return [(0, index) for index in range(len(page.get("words", ())))]
    boxes = np.array(page["boxes"])
    middles, reach = boxes[:, 1::2].mean(1), LINE_TOLERANCE * np.median(boxes[:, 3] - boxes[:, 1])
    lines, line, start = [0] * len(boxes), 0, middles.min()
    for word in np.argsort(middles).tolist():
        if middles[word] - start > reach:
            line, start = line + 1, middles[word]
        lines[word] = line
    return list(zip(lines, boxes[:, 0].tolist(), strict=True))


def segments_to_tags(segments: list[Segment], layouts: list[Layout]) -> Tags | None:
    """None unless every span has words that can be compared."""
    if not layouts or any("place" not in span for _, spans in segments for span in spans):
        return None
    tags = [["O"] * len(layout) for layout in layouts]
    for name, spans in segments:
        last = (-1, -1)
        for at, (line, _), word in sorted(
            (at, layouts[at][word], word) for span in spans for at, word in span["place"] if word >= 0
        ):
            tags[at][word] = f"{'B' if at != last[0] else 'I' if line == last[1] else 'IB'}-{name}"
            last = at, line
    return tags
