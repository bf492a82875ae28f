"""The model sees one page, so it gives a lone line of a row that the break splits to a neighbouring cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .join_columns import GUESSED
from .join_lines import is_carried_label, names_a_carried_sum
from .join_parts import Part, Placed, Row, Sheet
from .join_words import TEXT

Cut = tuple[Placed, int]  # a cell, and the place among its words where a line starts
WITNESSES = 4  # other rows that show on which line of a row the figures stand


def cuts(row: Row, sheet: Sheet) -> Iterator[tuple[Cut, bool, bool]]:
    """Each cut in a text, with whether it is just over the row's other cells, and whether just under them."""
    lines = sheet.line_numbers
    for placed in row.cells:
        words = placed.cell.words or []
        if len(words) < 2 or placed.sort != TEXT:
            continue
        for at in [at for at in range(1, len(words)) if lines[words[at]] != lines[words[at - 1]]]:
            others = [lines[word] for own in row.cells if own is not placed for word in own.cell.words or ()]
            first, last = min(others, default=-1), max(others, default=-1)
            yield (placed, at), lines[words[at]] == first, lines[words[at - 1]] == last


def peel(row: Row, placed: Placed, at: int, sheet: Sheet, *, from_top: bool) -> list[Row]:
    """Two rows of one, by cutting a cell before its word `at`. The words on one side stand alone."""
    words, cell = placed.cell.words or [], placed.cell
    alone, rest = (words[:at], words[at:]) if from_top else (words[at:], words[:at])
    kept = sheet.cell_of(rest, cell.col, cell.confidence)
    kept.cell = replace(cell, text=kept.cell.text, bbox=kept.cell.bbox, words=rest)
    kept.parent, kept.caption = placed.parent, placed.caption
    rows = [Row([kept if own is placed else own for own in row.cells], row.role)]
    rows.insert(not from_top, Row([sheet.cell_of(alone, cell.col, GUESSED)]))
    return rows


def over_figures(row: Row, others: Sequence[Row], sheet: Sheet) -> Cut | None:
    """The end of text that stands above an item's figures, where no other row has any."""
    cut = next((cut for cut, over, _ in cuts(row, sheet) if over), None)
    if not (cut and row.is_line_item and len(others) >= WITNESSES):
        return None
    return None if any(over for own in others for _, over, _ in cuts(own, sheet)) else cut


def after_name(row: Row, names: set[str], sheet: Sheet) -> Cut | None:
    """The end of a heading or of "Brought forward", where the cell goes on below it."""

    def is_name(text: str) -> bool:
        return text in names or is_carried_label(text)

    for (placed, at), _, under in cuts(row, sheet):
        is_free = under or len(row.cells) == 1
        is_whole = is_name(placed.cell.text) and (placed.cell.text in names or not placed.cell.text[-1].isdigit())
        if is_free and is_name(sheet.text((placed.cell.words or [])[:at])) and not is_whole:
            return placed, at
    return None


def with_tail_peeled(part: Part, header: Sequence[Row], sheet: Sheet) -> Part:
    names = {placed.cell.text for row in header for placed in row.cells}
    rows, count = part.rows, len(part.header)
    for index, row in list(enumerate(rows[: count + 2]))[max(count - 1, 0) :]:
        is_first = index == count or (index == count + 1 and names_a_carried_sum(rows[count]))
        if cut := after_name(row, names if index <= count and not row.figures else set(), sheet):
            rows[index : index + 1] = peel(row, *cut, sheet, from_top=False)
        elif is_first and (cut := over_figures(row, rows[index + 1 :], sheet)):
            rows[index : index + 1] = peel(row, *cut, sheet, from_top=True)
        if cut:
            return replace(part, header=rows[:count], body=rows[count:])
    return part
