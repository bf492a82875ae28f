"""The first paper's token measures. A side gives its tags as lists, or they follow from the words of its spans."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from .entity_scores import annotated_parts, item_spans, pairs_of, record_to_entities
from .record_format import HEADS, Record
from .record_pairs import Pair
from .tag_scores import score_tags

Segment = tuple[str, list[Record]]  # a class, and the spans whose words are one run of it
Tags = list[list[Any]]  # [pages, words]
Layout = list[tuple[int, float]]  # each word's line, and its place along the line

COLUMN_CYCLE = 10
LINE_TOLERANCE = 0.45  # text heights between the middles of words on one line
TAG = re.compile(r"O|(B|I|IB)-.+")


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


def row_segments(record: Record, reference: Record) -> list[Segment]:
    """Header rows are those above the body. They are told apart only if the reference says which they are."""
    segments, tables = [], filled_tables(reference)
    tells_headers = not tables or all(any("kind" in cell for cell in cells) for cells in tables)
    for cells in filled_tables(record):
        body = min((cell["row"] for cell in cells if cell.get("kind") in ("content", "row_header")), default=np.inf)
        has_header = tells_headers and any(cell.get("kind") == "column_header" and cell["row"] < body for cell in cells)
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


def given_tags(record: Record, key: str) -> Tags | None:
    pages = record["pages"]
    return [page.get(key) for page in pages] if any(key in page for page in pages) else None


def pair_to_tags(pair: Pair, head: str, layouts: list[Layout]) -> list[tuple[list[Any], list[Any]]]:
    """Predicted and true tags of each page, or none if the head cannot be judged."""
    key, (ours, theirs, pages, name) = f"{head}_tags", pair
    said, wanted = given = given_tags(ours, key), given_tags(theirs, key)
    if wanted is None and (annotated_parts(theirs) if head == "label" else "tables" in theirs):
        wanted = segments_to_tags(SEGMENTS[head](theirs, theirs), layouts)
    if wanted is None:
        return []
    if said is None:
        # Against a list, all that the prediction labels or heads is judged.
        judge = {"entities": []} if given[1] else theirs
        said = segments_to_tags(SEGMENTS[head](ours, judge), layouts)
        if said is None and given[1]:
            raise ValueError(f"{name}: to judge {key}, the prediction needs them too, or spans on the same words")
    elif any(own.get("words", page["words"]) != page["words"] for own, page in listing(ours["pages"], pages)):
        raise ValueError(f'{name}: its prediction\'s {key} are of other "words", so they cannot be compared')
    if said is None:
        return []
    both = [(own or ["O"] * len(true), true) for own, true in zip(said, wanted, strict=True) if true]
    if any(len(own) != len(true) for own, true in both):
        raise ValueError(f"{name}: it and its prediction have different numbers of words in {key}")
    if given.count(None) == 1:
        if odd := {tag for sides in both for tags in sides for tag in tags if tag and not TAG.fullmatch(tag)}:
            raise ValueError(f"{name}: {key} holds {min(odd)!r}, but against spans a tag is O, B-name, I-name, IB-name")
        if not any(page.get("boxes") for page in pages):  # nothing shows where a line ends
            both = [(on_one_line(own), on_one_line(true)) for own, true in both]
    return both


def listing(ours: list[Record], pages: list[Record]) -> list[tuple[Record, Record]]:
    return [(own, page) for own, page in zip(ours, pages, strict=False) if "words" in page]


def on_one_line(tags: list[Any]) -> list[Any]:
    return [tag and re.sub("^IB-", "I-", tag) for tag in tags]


def judge_tags(pairs: Sequence[Pair]) -> dict[str, dict[str, float]]:
    layouts = [list(map(page_to_layout, pair.pages)) for pair in pairs]
    scores = {}
    for head in HEADS:
        both = [page for pair, own in zip(pairs, layouts, strict=True) for page in pair_to_tags(pair, head, own)]
        said, wanted = [[tag or "O" for tag in own] for own, _ in both], [true for _, true in both]
        if any(tag not in ("O", None) for tags in said + wanted for tag in tags):
            scores[f"{head}_head"] = score_tags(said, wanted)
    return {name: own for name, own in scores.items() if own["tokens"]}
