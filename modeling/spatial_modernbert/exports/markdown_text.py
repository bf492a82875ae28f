"""Documents as GitHub-flavoured Markdown, whose tables have one header row and no spans."""

from __future__ import annotations

import re

from ..inference.document import Document, Table
from ..inference.headers import Outline
from .grids import figure_columns, indented_rows
from .notes import error_notes, failure_notes, table_place, units_note, without_controls

# An underscore inside a word is plain, and so is a first dollar sign, as no other is left to close a formula.
MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?=\s*\Z)|(?<=.)\$", re.DOTALL)
LOOSE_SPACE = re.compile(r"\A\s|\s\Z|[\n\t\u2028\u2029]")


def escaped(text: str) -> str:
    """For a cell, or for a line after words of ours. What only counts at the start of a line is left as it is."""
    return LOOSE_SPACE.sub(lambda space: f"&#{ord(space[0])};", MARKUP.sub(r"\\\g<0>", without_controls(text)))


def rows_to_markdown(header: list[str], rights: list[bool], rows: list[list[str]]) -> str:
    rule = ["---:" if is_right else "---" for is_right in rights]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def table_to_blocks(table: Table, number: int) -> list[str]:
    outline = Outline(table)
    heading = table_place(table, number).capitalize() + (f": {escaped(table.title)}" if table.title else "")
    captions = [table.cells[index] for index in outline.of_kind("caption")]
    notes = [units_note(table), *(cell.text for cell in captions if cell.row < outline.header_rows)]
    notes = [note for place, note in enumerate(notes) if note and not any(note in other for other in notes[:place])]
    header = [escaped(outline.path([heads])) for heads in outline.columns]
    rows = indented_rows(table, outline, escaped, "&emsp;")[outline.header_rows :]
    rights = figure_columns(table, outline)
    return [f"## {heading}", *(f"Note: {escaped(note)}" for note in notes), rows_to_markdown(header, rights, rows)]


def document_to_markdown(document: Document) -> str:
    blocks = [f"# {escaped(document.source or 'Document')}"]
    blocks += [f"**Not read:** {escaped(note)}" for note in error_notes(document)]
    blocks += [f"**Failed check:** {escaped(note)}" for note in failure_notes(document)]
    if document.fields:
        rows = [[escaped(label), escaped(pair.text)] for label, pair in document.fields.items()]
        blocks += ["## Fields", rows_to_markdown(["field", "text"], [False, False], rows)]
    for number, table in enumerate(document.tables, 1):
        blocks += table_to_blocks(table, number)
    return "\n\n".join(blocks + ["No tables."] * (not document.tables and not document.error)) + "\n"
