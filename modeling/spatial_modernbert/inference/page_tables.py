"""One Page to its Tables: the model's outputs, through a decoder, back onto the page as displayed."""

from __future__ import annotations

from typing import Any

import numpy as np

from .decode_links import links_to_tables
from .decode_tags import tags_to_tables
from .document import Cell, Region, Table
from .grid import FoundCell
from .layout import Layout, page_to_layout, stray_words
from .losses import link_scores
from .page import Array, Page, hull
from .targets import RELATIONS, split_tags


def rounded(values: Any, page: Page) -> list[Any]:
    """To about a hundred-thousandth of the page, whatever its unit."""
    return np.round(values, 5 - int(np.ceil(np.log10(max(page.width, page.height, 1e-9))))).tolist()


def word_chances(logits: Any, word_ids: Array, positions: str) -> Array:
    """[words, tags]. Where each token has a position, a word answers with its first."""
    chances = logits[0].float().softmax(-1).cpu().numpy()
    if positions == "words":
        return chances
    words, firsts = np.unique(word_ids, return_index=True)
    return chances[firsts[words >= 0]]


def decode(
    output: Any, config: Any, word_ids: Array, page: Page, layout: Layout
) -> tuple[list[list[FoundCell]], Array]:
    """The tables of an upright page, and the chance that each word is in a header row."""
    rows, stray = word_chances(output.row_logits, word_ids, config.positions), stray_words(page)
    row_classes = split_tags(np.arange(rows.shape[1]))[0]
    in_header = rows[:, row_classes == 1].sum(1) / (rows[:, row_classes >= 0].sum(1) + 1e-12)
    if "links" not in config.learnt_heads:
        columns = word_chances(output.column_logits, word_ids, config.positions)
        chances = np.minimum(columns.max(1), rows.max(1))
        return tags_to_tables(columns.argmax(1) * ~stray, rows.argmax(1), chances, page, layout), in_header

    def links(relation: str, members: Array) -> Array:
        queries, keys = (
            values[0, RELATIONS.index(relation), members].float() for values in (output.link_queries, output.link_keys)
        )
        return link_scores(queries, keys).sigmoid_().cpu().numpy()

    flags = output.flag_logits[0].float().sigmoid().cpu().numpy()
    return links_to_tables(flags * ~stray[:, None], links, page.boxes), in_header


def in_reading_order(words: list[int], page: Page, ranks: Array) -> list[int]:
    angles = page.angles[words]
    if len(words) > 1 and angles.all():
        return [words[index] for index in page_to_layout(page.select(np.array(words)).upright()).order]
    return sorted(words, key=ranks.__getitem__)


def count_header_rows(cells: list[FoundCell], in_header: Array) -> int:
    """The number of leading rows that the row tags best support; a header never ends inside a cell."""
    n_rows = max(cell.rows.stop for cell in cells)
    support, crossed = np.zeros(n_rows), np.zeros(n_rows, bool)
    for cell in cells:
        support[cell.rows.start + 1 :] += in_header[cell.words].mean() - 0.5
        crossed[cell.rows.start + 1 : cell.rows.stop] = True
    return int(np.where(crossed, -np.inf, support).argmax())


def found_to_table(found: list[FoundCell], in_header: Array, page: Page, upright: Page, ranks: Array) -> Table:
    cells = []
    for cell in found:
        words = in_reading_order(cell.words, upright, ranks)
        cells.append(
            Cell(
                row=cell.rows.start,
                col=cell.cols.start,
                row_span=len(cell.rows),
                col_span=len(cell.cols),
                text=" ".join(page.words[word] for word in words),
                page=page.number,
                bbox=rounded(hull(page.boxes[words]), page),
                confidence=round(cell.confidence, 3),
                words=words,
            )
        )
    n_rows, header_rows = max(cell.rows.stop for cell in found), count_header_rows(found, in_header)
    return Table(
        regions=[Region(page=page.number, bbox=hull(np.array([cell.bbox for cell in cells])).tolist())],
        n_rows=n_rows,
        n_cols=max(cell.cols.stop for cell in found),
        confidence=min(cell.confidence for cell in cells),
        row_roles=["header" if row < header_rows else None for row in range(n_rows)],
        cells=cells,
    )


def found_to_tables(
    found: list[list[FoundCell]], in_header: Array, page: Page, upright: Page, layout: Layout
) -> list[Table]:
    """In the order of their first words."""
    ranks = np.argsort(layout.order)
    ordered = sorted(found, key=lambda cells: min(ranks[cell.words].min() for cell in cells))
    return [found_to_table(cells, in_header, page, upright, ranks) for cells in ordered]
