"""What a record's keys must say of each other, and the limits on its size."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from .record_format import HEADS, MEANT_NULLS, PAGE, Malformed, Record, refuse

# Matching rows, or items, takes memory in the square of their number, and so may the time of TEDS in that of places.
MOST_LANES, MOST_PLACES, MOST_ITEMS = 10_000, 100_000, 10_000
SPLIT_UP = "Score the document in parts, such as page by page"


def labelled_maps(record: Record) -> Iterator[tuple[str, Record]]:
    yield "fields", record.get("fields", {})
    yield from ((f"line_items[{index}]", item) for index, item in enumerate(record.get("line_items", ())))


def named_spans(record: Record) -> Iterator[tuple[str, Record]]:
    """Every span, with its path."""
    for number, table in enumerate(record.get("tables", ())):
        yield from ((f"tables[{number}].cells[{index}]", cell) for index, cell in enumerate(table["cells"]))
    for key in ("key_values", "entities"):
        yield from ((f"{key}[{index}]", span) for index, span in enumerate(record.get(key, ())))
    for path, spans in labelled_maps(record):
        yield from ((f"{path}.{label}", span) for label, span in spans.items())


def require(value: Record, path: str, *keys: str) -> None:
    """Any one of the keys will do."""
    if value.keys().isdisjoint(keys):
        raise Malformed(f"{path} needs " + " or ".join(f'"{key}"' for key in keys))


def check_table(table: Record, path: str) -> None:
    require(table, path, "cells")
    cells = table["cells"]
    for index, cell in enumerate(cells):
        for axis in ("row", "col"):
            require(cell, f"{path}.cells[{index}]", axis)
            cell.setdefault(f"{axis}_span", 1)
        for key in MEANT_NULLS:
            if (cell.get(key) or 0) >= len(cells):
                raise refuse(f"{path}.cells[{index}].{key}", f"the index of one of its {len(cells)} cells", cell[key])
    if cells and not any("text" in cell or "words" in cell for cell in cells):
        require(cells[0], f"{path}.cells[0]", "text", "words")
    rows, cols = (max((cell[axis] + cell[f"{axis}_span"] for cell in cells), default=0) for axis in ("row", "col"))
    places = max(rows * cols, sum(cell["row_span"] * cell["col_span"] for cell in cells))
    if max(rows, cols) > MOST_LANES or places > MOST_PLACES:
        raise Malformed(
            f"{path} has {rows:,} rows, {cols:,} columns and {places:,} places, but the limits are {MOST_LANES:,} "
            f"rows or columns and {MOST_PLACES:,} places. {SPLIT_UP}"
        )


def check_page(page: Record, prefix: str) -> None:
    lists = [key for key in ("words", "boxes", *(f"{head}_tags" for head in HEADS)) if key in page]
    for key in lists[1:]:
        if len(page[key]) != len(page[lists[0]]):
            raise Malformed(f"{prefix}{key} has {len(page[key])} entries, but {lists[0]} has {len(page[lists[0]])}")


def check_value(span: Record, path: str) -> None:
    """A value that has no type is a number if it reads as one."""
    try:
        is_number = Decimal(span["value"]).is_finite()
    except ArithmeticError:
        is_number = False
    if span.setdefault("value_type", "number" if is_number else "text") == "number" and not is_number:
        raise refuse(f"{path}.value", 'a decimal number such as "-1204.50"', span["value"])


def value_to_span(value: str | float) -> Record:
    if isinstance(value, str):
        return {"text": value, "plain": True}
    return {"text": (text := f"{Decimal(str(value)):f}"), "value": text, "plain": True}


def check_record(record: Record) -> None:
    """Also gives it one form: `pages` are a list in order, a lone grid is in `tables`, and plain values are spans."""
    if "cells" in record:
        record.setdefault("tables", [record.copy()])
    for index, table in enumerate(record.get("tables", ())):
        check_table(table, f"tables[{index}]")
    for index, page in enumerate(pages := record.get("pages", [])):
        page.setdefault("page", index + 1)
        check_page(page, f"pages[{index}].")
    if len({page["page"] for page in pages}) < len(pages):
        raise Malformed('two of its "pages" have the same "page"')
    if not pages and (page := {key: record[key] for key in PAGE if key in record}):
        check_page(page, "")
        pages = [{"page": 1} | page]
    record["pages"] = sorted(pages, key=lambda page: page["page"])
    if (count := len(record.get("line_items", ()))) > MOST_ITEMS:
        raise Malformed(f"line_items has {count:,} items, but the limit is {MOST_ITEMS:,}. {SPLIT_UP}")
    for _, spans in labelled_maps(record):
        for label, span in spans.items():
            spans[label] = (span if isinstance(span, dict) else value_to_span(span)) | {"label": label}
    for path, span in named_spans(record):
        if "row" not in span:
            require(span, path, "text", "words", "value")
        if "value" in span:
            check_value(span, path)
    for index, entity in enumerate(entities := record.get("entities", ())):
        require(entity, f"entities[{index}]", "label")
    for index, link in enumerate(record.get("links", ())):
        if max(link) >= len(entities):
            raise refuse(f"links[{index}]", f"the indices of two of its {len(entities)} entities", link)
