"""Which block of a table each caption governs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby


def governing_captions(kinds: Sequence[str | None], rows: Sequence[range], cols: Sequence[range]) -> list[int | None]:
    """For each content cell, the index of its caption. The cells are in reading order.

    A caption holds from its row down to the next one over the same columns. One in the stub holds for every column, and
    so does one that has its row to itself and spans nothing: it is centred, or short. One in the last rows holds for
    the cells above that have no other.
    """
    if "caption" not in kinds:
        return [None] * len(kinds)
    every = range(max(span.stop for span in cols))
    last_content = max((span.start for span, kind in zip(rows, kinds, strict=True) if kind == "content"), default=0)
    found: list[int | None] = [None] * len(kinds)
    above: dict[int, int] = {}
    below: dict[int, int] = {}
    for row, group in groupby(range(len(kinds)), lambda index: rows[index].start):
        members = list(group)
        for index in (index for index in members if kinds[index] == "caption"):
            is_general = cols[index].start == 0 or (len(members) == 1 and len(cols[index]) == 1)
            (below if row > last_content else above).update(dict.fromkeys(every if is_general else cols[index], index))
        for index in members:
            found[index] = above.get(cols[index].start)
    return [
        None if kind != "content" else below.get(span.start) if caption is None else caption
        for kind, span, caption in zip(kinds, cols, found, strict=True)
    ]
