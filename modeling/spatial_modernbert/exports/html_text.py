"""Documents as one HTML page that needs no other file."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from typing import Any

from ..inference.document import Document, Table
from ..inference.headers import Outline, cols_of
from .grids import figure_columns
from .notes import error_notes, failed_rules, failure_notes, table_place, units_note, without_controls

PAGE_START = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tables and fields</title>
<style>
body { font: 14px/1.4 system-ui, sans-serif; margin: 2em; color: #1b1f24; background: #fff }
h1 { font-size: 1.4em; margin-top: 1.5em }
table { border-collapse: collapse; margin: 1.5em 0; min-width: 24em }
caption { text-align: left; padding-bottom: .4em }
caption > * { display: block }
small, .caption { color: #57606a; font-size: inherit }
th, td { border: 1px solid #d0d7de; padding: .25em .6em; text-align: left; vertical-align: top; white-space: pre-wrap }
thead th, thead td { background: #e8eef6; vertical-align: bottom }
tbody th { font-weight: normal }
.figure { text-align: right; font-variant-numeric: tabular-nums }
td.figure { white-space: pre }
thead [colspan] { text-align: center }
.section > *, .total > * { font-weight: bold }
.total > * { border-top: 2px solid #8c959f }
.caption, .carried > * { font-style: italic }
.failed { background: #ffd7d5; color: #82071e }
p.failed { padding: .4em .6em }
</style>
</head>
<body>
"""
PAGE_END = "</body>\n</html>\n"


def escaped(text: str) -> str:
    return html.escape(without_controls(text))


def element(tag: str, text: str, attributes: dict[str, Any] | None = None) -> str:
    listed = "".join(f' {name}="{escaped(str(value))}"' for name, value in (attributes or {}).items() if value)
    return f"<{tag}{listed}>{escaped(text)}</{tag}>"


def cell_to_html(outline: Outline, index: int, row_span: int, is_right: bool, failure: str | None) -> str:
    cell, kind, indent = outline.cells[index], outline.kinds[index], outline.indent(index)
    scope = {"column_header": "col", "row_header": "row"}.get(kind)
    is_figure = is_right and kind != "row_header" and cell.col_span == 1
    classes = {"figure": is_figure, "caption": kind == "caption", "failed": failure}
    attributes = {
        "scope": scope,
        "rowspan": row_span > 1 and row_span,
        "colspan": cell.col_span > 1 and cell.col_span,
        "class": " ".join(name for name, applies in classes.items() if applies),
        "style": indent and f"padding-left: {0.6 + 1.2 * indent:.1f}em",
        "title": failure,
    }
    return element("th" if scope else "td", cell.text, attributes)


def table_to_html(table: Table, number: int, failed: dict[Any, str]) -> str:
    outline, head = Outline(table), table.header_rows
    rights = figure_columns(table, outline)
    grid = [["<td></td>"] * table.n_cols for _ in range(table.n_rows)]
    for index, cell in enumerate(table.cells):
        # A browser ends a span with its <thead>, and would shift the next row into the gap.
        row_span = min(cell.row_span, head - cell.row) if cell.row < head else cell.row_span
        for row in range(cell.row, cell.row + row_span):
            for col in cols_of(cell):
                grid[row][col] = ""
        failure = failed.get((number - 1, index))
        grid[cell.row][cell.col] = cell_to_html(outline, index, row_span, rights[cell.col], failure)
    rows = [
        ("<tr>" if role in (None, "header", "item") else f'<tr class="{escaped(role or "")}">')
        + "".join(row)
        + "</tr>\n"
        for row, role in zip(grid, table.row_roles, strict=True)
    ]
    notes = [("strong", table.title), ("span", units_note(table)), ("small", table_place(table, number).capitalize())]
    caption = " ".join(element(tag, text) for tag, text in notes if text)
    thead = f"<thead>\n{''.join(rows[:head])}</thead>\n" * bool(head)
    return f"<table>\n<caption>{caption}</caption>\n{thead}<tbody>\n{''.join(rows[head:])}</tbody>\n</table>"


def fields_to_html(document: Document) -> str:
    failed = failed_rules(document, "fields")
    rows = "".join(
        f"<tr>{element('th', label, {'scope': 'row'})}"
        f"{element('td', pair.text, {'class': label in failed and 'failed', 'title': failed.get(label)})}</tr>\n"
        for label, pair in document.fields.items()
    )
    caption = element("strong", "Fields") + " " + element("small", document.document_type or "")
    return f"<table>\n<caption>{caption}</caption>\n<tbody>\n{rows}</tbody>\n</table>"


def document_to_html(document: Document) -> str:
    notes = [f"Not read: {note}" for note in error_notes(document)]
    notes += [f"Failed check: {note}" for note in failure_notes(document)]
    parts = [element("h1", document.source)] if document.source else []
    parts += [element("p", note, {"class": "failed"}) for note in notes]
    parts += [fields_to_html(document)] if document.fields else []
    failed = failed_rules(document, "cells")
    parts += [table_to_html(table, number, failed) for number, table in enumerate(document.tables, 1)]
    parts += [element("p", "No tables.")] * (not document.tables and not document.error)
    return "\n".join(["<section>", *parts, "</section>\n"])


def documents_to_html(documents: Iterable[Document]) -> Iterator[str]:
    yield PAGE_START
    yield from map(document_to_html, documents)
    yield PAGE_END
