"""Fields and tables drawn with box characters, for reading."""

from __future__ import annotations

from io import StringIO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from ..inference.document import Document

UNLIMITED = 100_000  # columns


def harmless(text: str) -> str:
    """No control character of a document or a file name reaches the terminal."""
    return "".join(
        character if character.isprintable() else " " if character.isspace() else "\ufffd" for character in text
    )


def is_figure(text: str) -> bool:
    return sum(map(str.isalpha, text)) <= sum(map(str.isdigit, text)) / 2


def column_widths(columns: list[list[str]], header_rows: int, room: int) -> list[int]:
    """Wrap the widest text until the table fits. A word or figure is never broken, even if the table then overflows."""

    def unbroken(text: str, row: int) -> int:
        return cell_len(text) if row >= header_rows and is_figure(text) else max(map(cell_len, text.split()), default=0)

    least = [max(1, *(unbroken(text, row) for row, text in enumerate(column))) for column in columns]
    most = [max(map(cell_len, column)) for column in columns]
    for limit in range(min(max(most), max(room, 1)), 0, -1):
        widths = [max(low, min(high, limit)) for low, high in zip(least, most, strict=True)]
        if sum(widths) <= room:
            return widths
    return [max(low, min(high, 24 if col == 0 else 0)) for col, (low, high) in enumerate(zip(least, most, strict=True))]


def rows_to_text(rows: list[list[str]], header_rows: int, width: int) -> str:
    rows = [[harmless(text) for text in row] for row in rows]
    columns, drawn = [list(column) for column in zip(*rows, strict=True)], RichTable(box=box.SQUARE, show_header=False)
    for column, column_width in zip(
        columns, column_widths(columns, header_rows, width - 3 * len(columns) - 1), strict=True
    ):
        body = [text for text in column[header_rows:] if text]
        drawn.add_column(
            width=column_width,
            justify="right" if 2 * sum(map(is_figure, body)) > len(body) else "left",
            overflow="fold",
        )
    for index, row in enumerate(rows):
        drawn.add_row(*map(Text, row), end_section=index + 1 == header_rows)
    text = StringIO()
    Console(file=text, width=UNLIMITED, color_system=None, force_terminal=False).print(drawn)
    return text.getvalue()


def no_tables_note(document: Document) -> str:
    unread = " on the pages that could be read" * any(page.error for page in document.pages)
    return "" if document.tables else f"{harmless(document.name)}: no tables{unread}\n"


def document_to_text(document: Document, width: int) -> str:
    name, parts = harmless(document.name), []
    if document.fields:
        rows = [[label, pair.text] for label, pair in document.fields.items()]
        parts.append(f"{name}: {document.document_type or 'fields'}\n{rows_to_text(rows, 0, width)}\n")
    for number, table in enumerate(document.tables, 1):
        place = f"{name}, page {table.regions[0].page}, table {number}"
        drawn = rows_to_text(table.to_rows(), table.header_rows, width)
        parts.append(f"{place}: {table.n_rows} rows, {table.n_cols} columns\n{drawn}\n")
    return "".join(parts) + no_tables_note(document)
