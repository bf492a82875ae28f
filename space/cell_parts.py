"""What becomes of a field or a line item's part when the text of its cell is changed, and the other way round."""

from __future__ import annotations

import re
from dataclasses import replace
from difflib import SequenceMatcher

from spatial_modernbert.inference.document import KeyValue, Span
from spatial_modernbert.inference.fields import currency_of
from spatial_modernbert.inference.value_glyphs import fold_glyphs
from spatial_modernbert.inference.value_numbers import text_to_figure

PIECE = re.compile(r"[-−(]?\d(?:[\d.,'’/:-]*\d)?[)-]?|[^\W\d_]+|\S")  # a figure or date, a word, or a mark


def is_worded(text: str) -> bool:
    return any(map(str.isalpha, text))


def sign_of(text: str) -> tuple[str, str | None] | None:
    """Its minus or brackets, and its CR or DR. None unless the text is one figure, with no more than its currency."""
    figure = text_to_figure(fold_glyphs(text))
    return (figure.sign.replace("+", ""), figure.side) if figure and not figure.suffix else None


def signs_differ(one: str, other: str) -> bool:
    signs = {sign_of(one), sign_of(other)}
    return None not in signs and len(signs) == 2


def with_part(cell: str, old: str, new: str) -> str | None:
    """A cell's text once a part of it has gone from `old` to `new`. None if it is not sure where that part stands."""
    # The 1 of "1 x 1.50" is not that of its price.
    whole = list(re.finditer(rf"(?<!\w)(?<!\d[.,]){re.escape(old)}(?!\w|[.,]\d)", cell))
    places = whole or list(re.finditer(re.escape(old), cell))
    if len(places) != 1:
        return None
    text = cell[: places[0].start()] + new + cell[places[0].end() :]
    is_figure = sign_of(cell) and sign_of(new) and not re.search(r"\d", cell.replace(old, "", 1))
    return new if is_figure and sign_of(text) != sign_of(new) else text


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
    text = " ".join(
        (span.text[: owns[own_start].start()] + middle + span.text[owns[own_start + size - 1].end() :]).split()
    )
    # A currency may stand between a figure and its sign, as in "-$ 9.00".
    is_figure = sign_of(span.text) and sign_of(new) and not re.search(r"\d", old.replace(span.text, "", 1))
    return new if is_figure and span.text in old and sign_of(text) != sign_of(new) else text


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
