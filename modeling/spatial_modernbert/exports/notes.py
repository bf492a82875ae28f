"""The words that every export sets around a table: where it is, its units, and which checks failed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ..inference.document import Document, Table

Check = dict[str, Any]

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # all but tab and line feed
MOST_NAMED_CELLS = 6


def without_controls(text: str) -> str:
    return CONTROL.sub("\ufffd", text)


def page_ranges(pages: Iterable[int]) -> str:
    """As "page 2", or as "pages 1-3, 7"."""
    numbers = sorted(set(pages))
    runs = ([page for _, page in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {listed}" if numbers else ""


def table_place(table: Table, number: int) -> str:
    return ", ".join(filter(None, [page_ranges(region.page for region in table.regions), f"table {number}"]))


def units_note(table: Table) -> str:
    """The printed note where there is one, as it may hold an exception: "in millions, except per share"."""
    note = table.scale_note or (f"in {table.scale}" if table.scale else "")
    currency = f"currency: {table.currency}" if table.currency and table.currency not in note else ""
    return "; ".join(filter(None, [note, currency]))


def failed_checks(document: Document) -> list[Check]:
    return [check for check in document.checks if not check["passed"]]


def failed_rules(document: Document, key: str) -> dict[Any, str]:
    """The rules that each of the "cells" (by table and cell), "fields" (by label) or "items" (by index) fails."""
    rules: dict[Any, dict[str, None]] = defaultdict(dict)
    for check in failed_checks(document):
        for target in check.get(key, ()):
            rules[tuple(target) if key == "cells" else target][check["rule"]] = None
    return {target: "; ".join(names) for target, names in rules.items()}


def check_place(document: Document, check: Check) -> str:
    """What to look at. Rows count from 1 here, header rows too, as a reader counts them."""
    places = check.get("cells", [])
    named: dict[tuple[int, int], list[str]] = defaultdict(list)
    for table, index in places[:MOST_NAMED_CELLS]:
        cell = document.tables[table].cells[index]
        named[table, cell.row].append(f'"{cell.text}"')
    parts = [f"table {table + 1}, row {row + 1}: {', '.join(texts)}" for (table, row), texts in named.items()]
    parts += [f"{len(places) - MOST_NAMED_CELLS} more cells"] * (len(places) > MOST_NAMED_CELLS)
    pages = check.get("pages") or [document.tables[table].cells[index].page for table, index in places]
    return "; ".join(filter(None, [page_ranges(pages), *parts, ", ".join(check.get("fields", ()))]))


def failure_notes(document: Document) -> list[str]:
    return [
        check["rule"]
        + (f": {check['message']}" if check.get("message") else "")
        + (f" ({place})" if (place := check_place(document, check)) else "")
        for check in failed_checks(document)
    ]


def error_notes(document: Document) -> list[str]:
    """An export that is passed on without the command's stderr must still say what is missing from it."""
    pages = [f"page {page.page}: {page.error}" for page in document.pages if page.error]
    return [document.error, *pages] if document.error else pages
