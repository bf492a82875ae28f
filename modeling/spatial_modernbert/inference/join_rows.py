"""The parts of a table to one run of rows: in joint columns, with one header, and with split rows made whole."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from .join_columns import GUESSED, fit_columns, nearest
from .join_grid import into_columns, joint_reference
from .join_parts import Lane, Part, Placed, Row
from .join_trees import carry_captions, carry_tree, fold_repeated_section
from .join_words import DATE, FIGURE, TEXT, text_to_sort
from .writing_systems import unwrapped

UNFINISHED = re.compile(r"(?:[,&/(-]|\b(?:and|or|of|for|to|in|the|und|der|für|et|de|du|des|en|van|y|e|di))$")
ENUMERATOR = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\) \w")
SHORTEST_WRAPPED = 24  # characters
LOOK_BACK = 200  # rows that show a table's habits


def merge(host: Placed, guest: Placed) -> None:
    """On one page the two become one cell. From a later page, the guest adds its text and keeps its own box."""
    own, other = host.cell, guest.cell
    own.text, own.confidence = unwrapped(own.text, other.text), min(own.confidence, other.confidence)
    guest.host, host.sort = host, text_to_sort(own.text)
    if own.page == other.page:
        own.words = [*(own.words or ()), *(other.words or ())]
        own.bbox = [*map(min, own.bbox[:2], other.bbox[:2]), *map(max, own.bbox[2:], other.bbox[2:])]
        host.left, host.right = min(host.left, guest.left), max(host.right, guest.right)


def settle_rows(rows: Sequence[Row]) -> None:
    """No two cells may overlap: a span gives way, and cells that fell into one place become one."""
    covered: dict[int, tuple[Placed, int]] = {}  # by column: the last cell that spans rows, and its first row
    for number, row in enumerate(rows):
        kept: list[Placed] = []
        for placed in sorted(row.cells, key=lambda placed: placed.cell.col):
            cell = placed.cell
            cell.row_span = min(cell.row_span, len(rows) - number)
            if kept and kept[-1].cell.col == cell.col:
                merge(kept[-1], placed)
                continue
            if kept:
                kept[-1].cell.col_span = min(kept[-1].cell.col_span, cell.col - kept[-1].cell.col)
            kept.append(placed)
        for placed in kept:
            for col in range(placed.cell.col, placed.cell.col + placed.cell.col_span):
                if col in covered:
                    above, start = covered.pop(col)
                    above.cell.row_span = min(above.cell.row_span, number - start)
                if placed.cell.row_span > 1:
                    covered[col] = placed, number
        row.cells = kept


def into_joint_columns(parts: Sequence[Part]) -> list[Lane]:
    reference = joint_reference(parts)
    lanes, fits = reference.lanes, [fit_columns(part, reference) for part in parts]
    by_col = {lane.col: lane for lane in lanes}
    for part, fit in zip(parts, fits, strict=True):
        for rows in (part.header, part.body, part.dropped):
            for row in rows:
                is_header = rows is part.header
                row.cells = [own for old in row.cells for own in into_columns(old, fit, by_col, is_header=is_header)]
            settle_rows(rows)
    return lanes


def goes_on(head: Placed, tail: Placed) -> bool:
    return tail.cell.text[0].islower() or tail.cell.text[0] == "(" or bool(UNFINISHED.search(head.cell.text))


def has_figures_last(row: Row) -> bool:
    tops = [placed.cell.bbox[1] for placed in row.cells]
    return any(2 * (own.cell.bbox[1] - min(tops)) > 1.5 * (own.cell.bbox[3] - own.cell.bbox[1]) for own in row.figures)


def is_split(last: Row, first: Row, after: Row | None, earlier: Sequence[Row], lanes: Sequence[Lane]) -> bool:
    """Whether `last`, at the foot of a page, and `first`, at the head of the next, are one row."""
    sorts = {lane.col: lane.sort for lane in lanes}
    heads = {placed.cell.col: placed for placed in last.cells}
    shared = [(heads[placed.cell.col], placed) for placed in first.cells if placed.cell.col in heads]
    if not (heads and first.cells) or last.role == "total" or first.role == "total":
        return False
    if any(sorts[tail.cell.col] in (FIGURE, DATE) for _, tail in shared):
        return False
    if ENUMERATOR.match(first.text) and first.cells[0].cell.col == lanes[0].col:
        return False
    sums = {col for col, sort in sorts.items() if sort == FIGURE and col > lanes[0].col}
    has_sums = [any(placed.cell.col in sums for placed in row.cells) for row in (last, first)]
    reads_on = any(goes_on(*pair) for pair in shared)
    in_stub = any(tail.cell.col == lanes[0].col for _, tail in shared)
    if not sums:  # in a table of text, a new row fills its first column, unless others leave it empty too
        has_gaps = any(row.cells and row.cells[0].cell.col > lanes[0].col for row in (*earlier, last))
        is_tail = reads_on and len(shared) < len(heads) if in_stub else reads_on or not has_gaps
        return is_tail and len(shared) == len(first.cells)
    if all(has_sums):
        return False
    if has_sums[1]:  # the figures stand on the row's last line
        is_heading = last.cells[0].bold or last.text.endswith(":") or last.role == "section"
        if in_stub or is_heading:
            return reads_on or not (shared or is_heading)
        # Text alone may as well be a note on the row above, unless rows here do start above their figures.
        return len(last.cells) > 1 or reads_on or sum(map(has_figures_last, earlier)) > 1
    if len(shared) < len(first.cells) or first.text.endswith(":") or any(t.bold and not h.bold for h, t in shared):
        return False
    if reads_on or not in_stub:
        return True
    # A line in the first column may be a section's label, if the table has such or if the next row is indented.
    has_sections = any(len(row.cells) == 1 and row.cells[0].cell.col == lanes[0].col for row in earlier)
    is_outdented = bool(after and after.cells) and after is not None and after.cells[0].left > shared[0][1].left + 0.004
    head, tail = shared[0]
    first_word = (tail.right - tail.left) * (1 + len(tail.cell.text.split()[0])) / len(tail.cell.text)
    widest = max(
        (row.cells[0].right for row in earlier if row.cells and row.cells[0].cell.col == head.cell.col), default=1
    )
    is_wrapped = head.right + first_word > widest and len(head.cell.text) > SHORTEST_WRAPPED
    heights = [row.cells[0].cell.bbox[3] - row.cells[0].cell.bbox[1] for row in earlier if row.is_line_item]
    has_details = bool(heights) and max(heights) > 1.5 * min(heights)  # other items have a second line
    return not (has_sections or is_outdented) and (is_wrapped or has_details)


def mend(last: Row, first: Row) -> None:
    heads = {placed.cell.col: placed for placed in last.cells}
    for placed in first.cells:
        if host := heads.get(placed.cell.col):
            merge(host, placed)
            host.cell.confidence = min(host.cell.confidence, 1.5 * GUESSED)
        else:
            placed.cell.row_span = 1
            last.cells.append(placed)
    last.role = first.role if last.role in (None, "section") and first.figures else last.role
    settle_rows([last])


def fold_header(part: Part, header: Sequence[Row], lanes: Sequence[Lane]) -> None:
    """Each repeated cell is traced to the header cell that it repeats."""
    originals = [placed for row in header for placed in row.cells]
    for row in (*part.header, *part.dropped):
        for placed in row.cells:
            cell = placed.cell
            over = [own for own in originals if own.cell.col <= cell.col < own.cell.col + own.cell.col_span]
            same = (own for own in (*over, *originals) if own.cell.text == cell.text)
            placed.host = next(same, over[-1] if over and row in part.header else None)
            cell.col = cell.col if placed.host else nearest(placed.left, placed.right, lanes).col


def describe_gained_rows(rows: Sequence[Row], earlier: Sequence[Row]) -> None:
    """Data that the model took for a header, or left out, gets the kinds and the role of the rows before it."""
    model = next((row for row in reversed(earlier) if row.role not in ("section", "total")), Row([]))
    kinds = {placed.cell.col: placed.cell.kind for row in earlier if row.role == model.role for placed in row.cells}
    for row in rows:
        is_gained = row.role == "header" or (any(kinds.values()) and not all(own.cell.kind for own in row.cells))
        if is_gained and row.role != "carried":
            row.role = model.role if not model.is_line_item and len(row.cells) > 1 else None
        for placed in row.cells if is_gained else ():
            if placed.cell.kind != "caption" and any(kinds.values()):
                placed.cell.kind, placed.parent = kinds.get(placed.cell.col) or "content", None


def parts_to_rows(parts: Sequence[Part], lanes: Sequence[Lane]) -> tuple[list[Row], list[Placed]]:
    """The rows, and the tails of split cells."""
    header, body, tails = parts[0].header, list(parts[0].body), list[Placed]()
    for row in header:
        row.role = "header"
    for part in parts[1:]:
        fold_header(part, header, lanes)
        earlier = [row for row in body[-LOOK_BACK:] if row.role != "carried"]
        describe_gained_rows(part.body, earlier)
        carried = list(takewhile(lambda row: row.role == "carried", part.body))
        rows = fold_repeated_section(earlier, part.body[len(carried) :])
        while earlier and rows and is_split(earlier[-1], rows[0], next(iter(rows[1:2]), None), earlier[:-1], lanes):
            is_whole = any(placed.sort != TEXT for placed in rows[0].cells)
            mend(earlier[-1], row := rows.pop(0))
            tails += [placed for placed in row.cells if placed.host]
            if is_whole:
                break
        carry_tree(earlier, rows, part.unit)
        carry_captions(earlier, rows, header)
        body += carried + rows
    return [*header, *body], tails
