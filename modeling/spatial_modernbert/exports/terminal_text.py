"""Fields, tables and failed checks drawn with box characters, for reading."""

from __future__ import annotations

from itertools import count, zip_longest

from rich.cells import cell_len

from ..inference.cell_words import holds_figure
from ..inference.document import Document, Table
from ..inference.headers import Outline
from .grids import indented_rows
from .notes import failure_notes, table_place, units_note

WIDEST = 200  # columns; a longer word juts out of its own line, as padding every line to it could fill the memory


def harmless(text: str) -> str:
    """No control character of a document or a file name reaches the terminal."""
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() else " " if character.isspace() else "\ufffd" for character in text
    )


def right_aligned(rows: list[list[str]], header_rows: int) -> list[bool]:
    """For each column, whether most of its body is figures."""
    bodies = ([text for text in column[header_rows:] if text] for column in zip(*rows, strict=True))
    return [2 * sum(map(holds_figure, body)) > len(body) for body in bodies]


def indent_of(text: str) -> int:
    return len(text) - len(text.lstrip())


def column_widths(columns: list[list[str]], header_rows: int, room: int) -> list[int]:
    """Wrap the widest text until the table fits. A word or figure is never broken, even if the table then overflows."""

    def unbroken(text: str, row: int) -> int:
        longest_word = max(map(cell_len, text.split()), default=0)
        return cell_len(text) if row >= header_rows and holds_figure(text) else indent_of(text) + longest_word

    least = [min(max(1, *map(unbroken, column, count())), WIDEST) for column in columns]
    most = [max(map(cell_len, column)) for column in columns]
    for limit in range(min(max(most), max(room, 1)), 0, -1):
        widths = [max(low, min(high, limit)) for low, high in zip(least, most, strict=True)]
        if sum(widths) <= room:
            return widths
    return [max(low, min(high, 24 if col == 0 else 0)) for col, (low, high) in enumerate(zip(least, most, strict=True))]


def wrapped(text: str, width: int) -> list[str]:
    """By the columns that characters take on screen, which `textwrap` does not know. Each line keeps the indent."""
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(" " * indent_of(text) + word)
    return lines or [""]


def rows_to_text(rows: list[list[str]], header_rows: int, width: int) -> str:
    """Drawn here because rich's own table is slow on thousands of rows."""
    rows = [[harmless(text) for text in row] for row in rows]
    columns = [list(column) for column in zip(*rows, strict=True)]
    if not columns:
        return ""
    widths, rights = column_widths(columns, header_rows, width - 3 * len(columns) - 1), right_aligned(rows, header_rows)

    def rule(left: str, middle: str, right: str) -> str:
        return left + middle.join("─" * (width + 2) for width in widths) + right

    def padded(text: str, width: int, is_right: bool) -> str:
        gap = " " * (width - cell_len(text))
        return gap + text if is_right else text + gap

    lines = [rule("┌", "┬", "┐")]
    for number, row in enumerate(rows, 1):
        for texts in zip_longest(*map(wrapped, row, widths), fillvalue=""):
            lines.append(f"│ {' │ '.join(map(padded, texts, widths, rights))} │")
        if number == header_rows < len(rows):
            lines.append(rule("├", "┼", "┤"))
    return "\n".join([*lines, rule("└", "┴", "┘"), ""])


def no_tables_note(document: Document) -> str:
    unread = " on the pages that could be read" * any(page.error for page in document.pages)
    return "" if document.tables else f"{harmless(document.name)}: no tables{unread}\n"


def table_to_text(table: Table, place: str, width: int) -> str:
    heading = [f"{place}: {table.n_rows} rows, {table.n_cols} columns", table.title, units_note(table)]
    drawn = rows_to_text(indented_rows(table, Outline(table), str, "  "), table.header_rows, width)
    return "".join(f"{harmless(line)}\n" for line in heading if line) + drawn + "\n"


def document_to_text(document: Document, width: int) -> str:
    name, parts = harmless(document.name), []
    if document.fields:
        rows = [[label, pair.text] for label, pair in document.fields.items()]
        parts.append(f"{name}: {harmless(document.document_type or 'fields')}\n{rows_to_text(rows, 0, width)}\n")
    for number, table in enumerate(document.tables, 1):
        parts.append(table_to_text(table, f"{name}, {table_place(table, number)}", width))
    # Last, where they are still on the screen.
    failures = "".join(f"{name}: FAILED CHECK: {harmless(note)}\n" for note in failure_notes(document))
    return "".join(parts) + no_tables_note(document) + failures + "\n" * bool(failures)
