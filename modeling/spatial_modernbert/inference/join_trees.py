"""Sections and captions that are still open at the foot of a page go on at the head of the next."""

from __future__ import annotations

from collections.abc import Sequence

from .join_parts import Placed, Row
from .join_words import gist, says_continued

SAME_INDENT = 0.3  # text heights


def resolved(placed: Placed | None) -> Placed | None:
    """The cell that stands for it in the joined table."""
    while placed and placed.host:
        placed = placed.host
    return placed


def stubs(row: Row) -> list[Placed]:
    return [placed for placed in row.cells if placed.cell.kind == "row_header"]


def open_path(rows: Sequence[Row]) -> list[Placed]:
    """The last row header and its ancestors, outermost first."""
    cells = (placed for row in reversed(rows) for placed in reversed(row.cells))
    path, placed = list[Placed](), next((placed for placed in cells if placed.cell.kind == "row_header"), None)
    while placed and placed not in path:
        path.insert(0, placed)
        placed = resolved(placed.parent)
    return path


def fold_repeated_section(earlier: Sequence[Row], rows: Sequence[Row]) -> list[Row]:
    """The rows without those such as "Assets (continued)", whose children go to the section that they repeat."""
    labels = [row.cells[0] for row in earlier if len(row.cells) == 1] + open_path(earlier)
    sections, rest = {gist(placed.cell.text): placed for placed in labels}, list(rows)
    while rest and len(rest[0].cells) == 1 and (section := sections.get(gist(rest[0].text))):
        if not (says_continued(rest[0].text) or section in open_path(earlier)[:-1]):
            break
        rest.pop(0).cells[0].host = section
    return rest


def carry_tree(earlier: Sequence[Row], rows: Sequence[Row], unit: float) -> None:
    """The model sees one page, so a row whose parent is on the page before comes to us with none."""
    path, reach = open_path(earlier), SAME_INDENT * unit
    sections = {placed for row in (*earlier, *rows) if row.role == "section" for placed in stubs(row)}
    totals = {placed for row in (*earlier, *rows) if row.role == "total" for placed in stubs(row)}

    def adopts(depth: int, placed: Placed) -> bool:
        own, child = path[depth], path[depth + 1] if depth + 1 < len(path) else None
        if own in totals or placed.left < own.left - reach:
            return False
        if own.cell.col != placed.cell.col:  # another column's place is no indent
            return own in sections or own.cell.row_span > 1 or (child is not None and child.cell.col == placed.cell.col)
        if child is None:
            return placed.left > own.left + reach or (own in sections and placed not in sections)
        if placed.left > own.left + reach:
            return True
        # With no indent, a section runs as far as its total or the next section.
        is_sibling = abs(placed.left - child.left) < reach and (placed in sections) == (child in sections)
        return child not in totals and is_sibling

    for placed in (placed for row in rows for placed in stubs(row)):
        if placed.parent is None:
            depth = next((depth for depth in reversed(range(len(path))) if adopts(depth, placed)), None)
            if depth is None:
                return
            placed.parent = path[depth]
        if (parent := resolved(placed.parent)) in path:
            path[path.index(parent) + 1 :] = [placed]


def carry_captions(earlier: Sequence[Row], rows: Sequence[Row], header: Sequence[Row]) -> None:
    """A caption governs its columns until the next one; one in the body, no further than its section."""
    in_header = {placed for row in header for placed in row.cells}
    contents = (placed for row in earlier for placed in row.cells if placed.cell.kind == "content")
    captions = {placed.cell.col: resolved(placed.caption) for placed in contents}
    # A caption that is not the first thing under a section's label spans the sections after it.
    opening = [row for at, row in enumerate(earlier) if "section" in (row.role, earlier[max(at - 1, 0)].role)]
    of_sections = {placed for row in opening for placed in row.cells}
    for row in rows:
        if any(placed.cell.kind == "caption" for placed in row.cells):
            captions = {col: own for col, own in captions.items() if own in in_header}
        if row.role == "section" and all(placed.parent is None for placed in stubs(row)):
            captions = {col: own for col, own in captions.items() if own not in of_sections}
        for placed in row.cells:
            inherited = captions.get(placed.cell.col)
            if placed.cell.kind == "content" and inherited and resolved(placed.caption) in (None, *in_header):
                placed.caption = inherited if inherited not in in_header else placed.caption or inherited
