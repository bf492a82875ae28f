"""A record whose spans have word indices, such as a corrected Document, to the truth of each page."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product

from ..inference.page import InputError, Page
from ..inference.targets import extent_of
from .annotated import AnnotatedPage, Record, table_words, with_cells
from .annotation_checks import page_of
from .corrected_pairs import is_derived
from .value_search import find_text


def places(cell: Record) -> set[tuple[int, ...]]:
    return {*product(extent_of(cell, "row"), extent_of(cell, "col"))}


def with_merged_cells(part: Record, merged: list[Record], table: Record) -> Record:
    """A repeated header or the tail of a row is a cell on its own page. A "continued" line that has no room is none."""
    texts = {(cell["row"], cell["col"], cell.get("text")) for cell in table["cells"][: 4 * len(merged) + 100]}
    cells, taken = list(part["cells"]), {place for cell in part["cells"] for place in places(cell)}
    for cell in sorted(merged, key=lambda cell: (cell["row"], cell["col"], cell.get("text")) not in texts):
        if cell.get("words") and taken.isdisjoint(places(cell)):
            taken |= places(cell)
            cells.append({key: value for key, value in cell.items() if key not in ("parent", "caption")})
    order = sorted(range(len(cells)), key=lambda index: (cells[index]["row"], cells[index]["col"]))
    return with_cells(part | {"cells": cells}, order)


def title_words(table: Record, part: Record, page: Page) -> Record:
    """A Document gives a title's text alone. Only a model that gives kinds can have said that there is none."""
    if "title_words" in table:
        return {"title_words": table["title_words"]}
    if "title" not in table or not any(cell.get("kind") for cell in part["cells"]):
        return {}
    if not table["title"]:
        return {"title_words": []}
    inside = set(table_words(part))
    top = page.boxes[[*inside], 1].min()
    found = [words for words in find_text(page, str(table["title"])) if inside.isdisjoint(words)]

    def misfit(words: list[int]) -> tuple[bool, float]:
        is_exact = [page.words[word] for word in words] == str(table["title"]).split()
        return not is_exact, abs(page.boxes[words, 3].max() - top)

    return {"title_words": min(found, key=misfit)} if found else {}


def table_to_parts(table: Record, pages: Mapping[int, Page]) -> dict[int, Record]:
    """The part of a table that is printed on each page."""
    indices: dict[int, list[int]] = {}
    for index, cell in enumerate(table["cells"]):
        if cell.get("words"):
            indices.setdefault(page_of("a cell", cell, pages).number, []).append(index)
    merged = by_page((cell for region in table.get("regions") or () for cell in region.get("merged") or ()), pages)
    parts = {number: with_cells({"cells": table["cells"]}, indices.get(number, [])) for number in {*indices, *merged}}
    parts |= {number: with_merged_cells(parts[number], cells, table) for number, cells in merged.items()}
    if indices:
        parts[min(indices)] |= title_words(table, parts[min(indices)], pages[min(indices)])
    return {number: part for number, part in parts.items() if part["cells"]}


def by_page(spans: Iterable[Record], pages: Mapping[int, Page]) -> dict[int, list[Record]]:
    groups: dict[int, list[Record]] = {}
    for span in spans:
        groups.setdefault(page_of("a span", span, pages).number, []).append(span)
    return groups


def parts_to_item(parts: list[Record]) -> Record:
    """A word such as "1.5kg" is in two parts, and teaches the first."""
    firsts = {frozenset(part["words"]): part for part in reversed(parts)}
    return {part["label"]: part for part in parts if firsts[frozenset(part["words"])] is part}


def record_to_truths(record: Record, pages: Mapping[int, Page]) -> list[AnnotatedPage]:
    """`pages` are the stored ones. The record's spans must have been checked, and its `key_values` be whole."""
    tables, pairs = record.get("tables"), record.get("key_values")
    if tables is None and pairs is None:
        raise InputError('it annotates nothing: it has no "tables", "key_values", "entities" or "fields"')
    parts: dict[int, list[Record]] = {}
    for table in tables or ():
        for number, part in table_to_parts(table, pages).items():
            parts.setdefault(number, []).append(part)
    items: dict[int, list[Record]] = {}
    for item in (record.get("line_items") or ()) if pairs is not None else ():
        for number, own in by_page((part | {"label": label} for label, part in item.items()), pages).items():
            items.setdefault(number, []).append(parts_to_item(own))
    paired = by_page(pairs or (), pages)
    return [
        AnnotatedPage(
            page,
            None if tables is None else parts.get(number, []),
            None if pairs is None else [pair for pair in paired.get(number, []) if not is_derived(pair, page)],
            None if pairs is None else items.get(number, []),
            record.get("document_type"),
            record.get("known_labels"),
        )
        for number, page in pages.items()
    ]
