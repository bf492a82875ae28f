"""The text of each span, where it is left out or a correction has made it stale."""

from __future__ import annotations

import re
from decimal import Decimal

from .field_matching import text_to_numbers
from .record_checks import named_spans
from .record_format import Malformed, Record
from .table_scores import as_printed

MOVED = 0.25  # word heights between a span's box and the hull of its words


def spells(text: str, words: list[str]) -> bool:
    """The text is in the words, and needs the first and the last of them."""
    wanted, parts = as_printed(text), list(map(as_printed, words))
    return wanted in "".join(parts) and all(wanted not in "".join(rest) for rest in (parts[1:], parts[:-1]))


def was_moved(span: Record, page: Record) -> bool:
    """Whoever corrects the words of a model's span need not touch its box, which then shows what was done.

    The box of a span that has no `confidence` may be anything, such as a cell's ruling.
    """
    if not {"bbox", "confidence"} <= span.keys() or "boxes" not in page:
        return False
    x0, y0, x1, y1 = zip(*(page["boxes"][word] for word in span["words"]), strict=True)
    hull, height = (min(x0), min(y0), max(x1), max(y1)), abs(y1[0] - y0[0])
    return any(abs(edge - own) > MOVED * height for edge, own in zip(hull, span["bbox"], strict=True))


def fill_from_words(span: Record, page: Record) -> None:
    """Also sets `printed`, the words' texts, `from_words` and `moved`."""
    if span.get("key_words") and "key" not in span:
        span["key"] = " ".join(page["words"][word] for word in span["key_words"])
    if not span.get("words"):
        return
    words = span["printed"] = [page["words"][word] for word in span["words"]]
    if "text" not in span:
        span |= {"text": " ".join(words), "from_words": True}
    elif was_moved(span, page):
        text = {} if spells(span["text"], words) else {"text": " ".join(words), "from_words": True}
        span |= text | {"moved": True, "value": None}
    elif span.get("value") and not span.get("corrected") and as_printed(span["text"]) not in as_printed("".join(words)):
        # The text was changed, and the value may not have been. The demo, which sets `corrected`, changes both.
        fits = span["value_type"] == "number" and Decimal(span["value"]) in text_to_numbers(span["text"]).values()
        span["value"] = span["value"] if fits else None


def contradicts_itself(span: Record) -> bool:
    """Its text is one plain figure, and its value has other digits. Signs and points may rest on the context."""
    text, value = span["text"], span.get("value")
    if not value or span["value_type"] != "number" or re.search(r"[^\W0-9]", text) or not text_to_numbers(text):
        return False
    return len({re.sub(r"\D", "", own).strip("0") for own in (text, value)}) > 1


def finish_text(span: Record, path: str, *, is_reference: bool) -> None:
    """For a span whose words are not known."""
    if "text" not in span and span.get("words") and "value" not in span:
        if not path.startswith("entities"):
            raise Malformed(f'{path} needs "text", as neither side has the page\'s "words" that it points at')
        return
    span.setdefault("text", span.get("value", ""))
    if is_reference and contradicts_itself(span):
        raise Malformed(f'{path} has the text "{span["text"]}" but the value "{span["value"]}". Correct or remove one')


def is_trimmed(text: str, whole: str) -> bool:
    """What it leaves out of the whole is a key or punctuation, and nothing of a figure."""
    before, found, after = whole.partition(text)
    return bool(found) and not (re.search(r"\d", text) and re.search(r"[\d(−–-]", before + after))


def share_texts(record: Record, other: Record) -> None:
    """Bare words say neither in which order they are read nor where a key that touches its value ends.

    So a span that is only words takes the text of the other side's span of the same words, if that differs in no more.
    """
    twins = {(span.get("place"), "row" in span or span.get("label")): span for _, span in named_spans(other)}
    for _, span in named_spans(record):
        twin = span.get("from_words") and twins.get((span.get("place"), "row" in span or span.get("label")))
        if twin and sorted(twin.get("printed", ())) == sorted(span["printed"]):
            whole = " ".join(twin["printed"])
            span["text"] = twin["text"] if "row" not in span and is_trimmed(twin["text"], whole) else whole
