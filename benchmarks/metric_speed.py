"""CPU seconds that `metric.score` takes on large tables, header trees and lists of line items."""

from __future__ import annotations

import time
from collections.abc import Iterator
from random import Random
from typing import Any

from spatial_modernbert.metric import score

Record = dict[str, Any]
Rows = list[list[str]]
COLUMNS = 10
SIZES = (2_000, 20_000)


def invent_rows(count: int, seed: int) -> Rows:
    rng = Random(seed)
    return [
        [" ".join(f"{rng.getrandbits(24):x}" for _ in range(4))]
        + ["-" if rng.random() < 0.2 else f"{rng.uniform(0, 9999):,.2f}" for _ in range(COLUMNS - 1)]
        for _ in range(count)
    ]


def rows_to_table(rows: Rows, *, tree: bool = False) -> Record:
    cells: list[Record] = []
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            kind = "column_header" if not row else "content" if col else "row_header"
            parent = (row - (row - 1) % 10) * len(texts) if kind == "row_header" and row % 10 != 1 else None
            cells.append({"row": row, "col": col, "text": text} | ({"kind": kind, "parent": parent} if tree else {}))
    return {"cells": cells}


def rows_to_items(rows: Rows) -> Record:
    labels = "description", "quantity", "unit_price", "amount"
    return {"line_items": [dict(zip(labels, row, strict=False)) for row in rows]}


def misread(rows: Rows) -> Rows:
    return [[*row[:3], row[3] + "1", *row[4:]] if number % 40 == 7 else row for number, row in enumerate(rows)]


def cases(size: int) -> Iterator[tuple[str, Record, Record]]:
    rows, other = (invent_rows(size // COLUMNS, seed) for seed in (0, 1))
    merged = [[f"{a} {b}" for a, b in zip(*rows[at : at + 2], strict=True)] for at in range(0, len(rows), 2)]
    faults = {
        "table: identical": rows,
        "table: a wrong cell in every 40th row": misread(rows),
        "table: a row lost": rows[:50] + rows[51:],
        "table: a column lost": [row[:4] + row[5:] for row in rows],
        "table: rows merged in twos": merged,
        "table: wholly different": other,
    }
    yield from ((name, rows_to_table(found), rows_to_table(rows)) for name, found in faults.items())
    yield "tree: wrong cells", rows_to_table(misread(rows), tree=True), rows_to_table(rows, tree=True)
    rows, other = (invent_rows(min(size, 10_000), seed) for seed in (0, 1))
    yield "line items: a wrong amount in every 40th", rows_to_items(misread(rows)), rows_to_items(rows)
    yield "line items: wholly different", rows_to_items(other), rows_to_items(rows)


def main() -> None:
    for size in SIZES:
        for name, prediction, reference in cases(size):
            start = time.process_time()
            scores = score([prediction], [reference])
            print(f"{name}, {scores.get('line_items', size):,}: {time.process_time() - start:.2f} s", flush=True)


if __name__ == "__main__":
    main()
