"""What becomes of a field or a line item's part when the text of its cell is changed."""

from __future__ import annotations

import re
from dataclasses import replace
from difflib import SequenceMatcher

from spatial_modernbert.inference.document import KeyValue, Span
from spatial_modernbert.inference.fields import currency_of

PIECE = re.compile(r"[-−(]?\d(?:[\d.,'’/:-]*\d)?[)-]?|[^\W\d_]+|\S")  # a figure or date, a word, or a mark


def is_worded(text: str) -> bool:
    return any(map(str.isalpha, text))


def followed(span: Span, old: str, new: str) -> str:
    """The span's text once its cell has gone from `old` to `new`. Empty if nothing in `new` is surely the span's."""
    if isinstance(span, KeyValue) and span.label == "currency" and span.text != old:
        sign = currency_of(replace(span, text=new))
        return sign.text if sign else span.text
    if span.text == old:
        return new
    olds, owns, news = (list(PIECE.finditer(text)) for text in (old, span.text, new))
    old_pieces, own_pieces, new_pieces = ([piece[0] for piece in pieces] for pieces in (olds, owns, news))
    # The span may be a part of the cell, go on in other cells, or both.
    start, own_start, size = SequenceMatcher(None, old_pieces, own_pieces, autojunk=False).find_longest_match()
    if not size:
        return ""
    kept = carried(old_pieces, new_pieces, range(start, start + size))
    middle = new[news[kept[0]].start() : news[kept[-1]].end()] if kept else ""
    return " ".join(
        (span.text[: owns[own_start].start()] + middle + span.text[owns[own_start + size - 1].end() :]).split()
    )


def carried(olds: list[str], news: list[str], own: range) -> list[int]:
    """The new pieces that stand for the old ones in `own`. At its edges, figures go to figures and words to words."""
    kept: list[int] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, olds, news, autojunk=False).get_opcodes():
        ours, block = [index for index in range(start, end) if index in own], range(new_start, new_end)
        if start == end and start in (own.start, own.stop):
            edge = olds[min(start, own.stop - 1)]
            kept += (
                block if len(own) == len(olds) or is_worded("".join(news[new_start:new_end])) == is_worded(edge) else ()
            )
        elif own.start <= start and end <= own.stop:
            kept += block
        elif end - start == len(block):
            kept += [new_start + index - start for index in ours]
        elif ours:
            sort = is_worded(olds[ours[0]])
            if ours == [index for index in range(start, end) if is_worded(olds[index]) == sort]:
                kept += [index for index in block if is_worded(news[index]) == sort]
    return kept
