"""What an annotation must be to teach the right thing. Each error names the place in the record."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..inference.cell_features import KINDS
from ..inference.page import InputError, Page
from ..metric import letters_and_digits
from .annotated import Record
from .value_search import find_text

MOST_ROWS = 1_000_000


def is_index(value: Any, count: int) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 0 <= value < count


def objects(place: str, values: Any) -> Iterator[tuple[str, Record]]:
    if not isinstance(values, list | None):
        raise InputError(f"{place} must be a list, not {values!r:.40}")
    for index, value in enumerate(values or ()):
        if not isinstance(value, dict):
            raise InputError(f"{place}[{index}] must be an object, not {value!r:.40}")
        yield f"{place}[{index}]", value


def page_of(place: str, span: Record, pages: Mapping[int, Page]) -> Page:
    number = span.get("page")
    if number is None and len(pages) == 1:
        return next(iter(pages.values()))
    if number is None:
        raise InputError(f'{place} needs a "page", as the record has {len(pages)}')
    if not isinstance(number, int) or number not in pages:
        raise InputError(f"{place} is on page {number!r:.40}, which the record does not have")
    return pages[number]


def check_words(place: str, span: Record, page: Page, keys: tuple[str, ...]) -> None:
    for key in keys:
        words = span.get(key) or []
        if not isinstance(words, list):
            raise InputError(f"{place}.{key} must be a list of word indices, not {words!r:.40}")
        for word in words:
            if not is_index(word, len(page.words)):
                raise InputError(
                    f"{place}.{key} points at word {word!r:.40}, but the page has {len(page.words)} words, "
                    "counted from 0"
                )


def check_text(place: str, span: Record, page: Page) -> None:
    """A span teaches by its words. Text that is printed nowhere mends a misreading, and does no harm."""
    own = [page.words[word] for word in span["words"]]
    if not isinstance(text := span.get("text"), str) or not any(map(str.isalnum, text)):
        return
    joined = letters_and_digits("".join(own))
    if all(letters_and_digits(part) in joined for part in text.split() if any(map(str.isalnum, part))):
        return
    places = find_text(page, text)
    if places and all(set(words).isdisjoint(span["words"]) for words in places):
        raise InputError(
            f"{place} has the text {text!r:.60}, but its words are {' '.join(own)!r:.60}. "
            f'If the text is right, set "words" to {places[0]}'
        )


def check_span(place: str, span: Any, pages: Mapping[int, Page]) -> None:
    if not isinstance(span, dict) or not span.get("words"):
        raise InputError(f'{place} points at no word. Give it "words", the indices of its words on the page')
    if not isinstance(span.get("label"), str | None):
        raise InputError(f"{place}.label must be a name or null, not {span['label']!r:.40}")
    check_words(place, span, page := page_of(place, span, pages), ("words", "key_words"))
    check_text(place, span, page)


def check_apart(cells: list[tuple[str, Record]]) -> None:
    owners: dict[tuple[object, ...], str] = {}
    for where, cell in cells:
        words = (("the word", cell.get("page"), word) for word in cell["words"])
        for held in [("the place", cell["row"], cell["col"]), *words]:
            if (other := owners.setdefault(held, where)) != where:
                raise InputError(f"{where} has {held[0]} of {other.rpartition('.')[2]}")


def check_table(place: str, table: Record, pages: Mapping[int, Page], *, is_document: bool) -> None:
    """In a page record, a cell whose text the stored words lack is scored and not taught."""
    cells = list(objects(f"{place}.cells", table.get("cells")))
    if "cells" not in table or (cells and not any(cell.get("words") for _, cell in cells)):
        raise InputError(f'{place} points at no word. It needs "cells" that have "row", "col" and "words"')
    merged = [
        cell
        for where, region in objects(f"{place}.regions", table.get("regions"))
        for cell in objects(f"{where}.merged", region.get("merged"))
    ]
    for where, cell in cells + merged:
        for key in ("row", "col"):
            if not is_index(cell.get(key), MOST_ROWS):
                raise InputError(f"{where}.{key} must be a whole number from 0, not {cell.get(key)!r:.40}")
            if not (is_index(span := cell.get(f"{key}_span", 1), MOST_ROWS) and span):
                raise InputError(f"{where}.{key}_span must be a whole number from 1, not {span!r:.40}")
        if cell.get("kind") not in (None, *KINDS):
            raise InputError(f"{where}.kind takes {', '.join(KINDS)} or null, not {cell['kind']!r:.40}")
        if cell.get("parent") is not None and not is_index(cell["parent"], len(cells)):
            raise InputError(f"{where}.parent must be the index of a cell, not {cell['parent']!r:.40}")
        if cell.get("words") or (is_document and str(cell.get("text") or "").strip()):
            check_span(where, cell | {"text": None}, pages)
    if is_document:
        check_apart([(where, cell) for where, cell in cells if cell.get("words")])
    if table.get("title_words") and cells:
        check_words(place, table, page_of(*cells[0], pages), ("title_words",))


def has_placed_items(record: Record) -> bool:
    parts = (part for item in record.get("line_items", ()) for part in item.values())
    return "key_values" in record or any(isinstance(part, dict) and "words" in part for part in parts)


def check_spans(record: Record, pages: Mapping[int, Page]) -> None:
    for place, table in objects("tables", record.get("tables")):
        check_table(place, table, pages, is_document="format_version" in record)
    for place, pair in objects("key_values", record.get("key_values")):
        check_span(place, pair, pages)
    for place, item in objects("line_items", record.get("line_items") if has_placed_items(record) else None):
        for label, part in item.items():
            check_span(f"{place}.{label}", part, pages)
    entities = list(objects("entities", record.get("entities")))
    for place, entity in entities:
        if "label" not in entity:
            raise InputError(f'{place} needs a "label"')
        if entity.get("words") != [] or str(entity.get("text") or "").strip():  # a form's blank is an entity too
            check_span(place, entity | {"text": None}, pages)
    for index, link in enumerate(record.get("links") or ()):
        if not (isinstance(link, list) and len(link) == 2 and all(is_index(end, len(entities)) for end in link)):
            raise InputError(f"links[{index}] must be the indices of two entities, not {link!r:.40}")
