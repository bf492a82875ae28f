from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from samples import rows_to_words
from spatial_modernbert.inference.decode_links import links_to_tables
from spatial_modernbert.inference.decode_tags import tags_to_tables
from spatial_modernbert.inference.edge_doubts import with_doubts_at_edges
from spatial_modernbert.inference.figures import with_signs_joined, with_stacks_split
from spatial_modernbert.inference.grid import FoundCell, settle_cells
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import Page
from spatial_modernbert.inference.targets import RELATIONS, grid_to_flags, grid_to_links, tables_to_targets
from spatial_modernbert.inference.windows import page_to_windows, stitch_all
from spatial_modernbert.inference.words_reader import record_to_page
from spatial_modernbert.training.annotated import AnnotatedPage
from spatial_modernbert.training.generator import generate_page

SEEDS = st.integers(0, 2**32)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None)


def truth(annotated):
    return {
        frozenset(
            (c["row"], c.get("row_span", 1), c["col"], c.get("col_span", 1), *sorted(c["words"]))
            for c in table["cells"]
        )
        for table in annotated.tables
    }


def plain(tables):
    return {
        frozenset((c.rows.start, len(c.rows), c.cols.start, len(c.cols), *sorted(c.words)) for c in table)
        for table in tables
    }


def from_perfect_links(annotated, unsure_of=(), chance=0.1, lone_line=0):
    layout = page_to_layout(annotated.page)
    grid = tables_to_targets(annotated.tables, layout)["grid_labels"]
    flags = np.stack(grid_to_flags(grid), -1).astype(np.float32)
    flags[list(unsure_of), 0] = chance

    def links(relation, members):
        return grid_to_links(grid[members])[RELATIONS.index(relation)].astype(np.float32)

    return links_to_tables(flags, links, annotated.page, layout, lone_line)


def from_perfect_tags(annotated):
    layout = page_to_layout(annotated.page)
    tags = tables_to_targets(annotated.tables, layout)
    return tags_to_tables(tags["column_labels"], tags["row_labels"], np.ones(len(layout.order)), annotated.page, layout)


def annotate(rows, *extents):
    """One-word cells. Each extent is a table as (rows, columns), whose first row is its header."""
    places = [(row, col) for row, texts in enumerate(rows) for col, text in enumerate(texts) if text]
    tables = [
        {
            "cells": [
                {
                    "row": own_rows.index(row),
                    "col": own_cols.index(col),
                    "words": [word],
                    "kind": "content" if own_rows.index(row) else "column_header",
                }
                for word, (row, col) in enumerate(places)
                if row in own_rows and col in own_cols
            ]
        }
        for own_rows, own_cols in extents or [(range(len(rows)), range(len(rows[0])))]
    ]
    return AnnotatedPage(record_to_page(rows_to_words(rows)), tables)


@seeded(200)
@given(SEEDS)
def test_perfect_links_decode_to_a_generated_pages_truth(seed):
    annotated = generate_page(seed).annotated()
    assert plain(from_perfect_links(annotated)) == truth(annotated)


def test_perfect_tags_decode_to_nearly_every_table_that_has_no_spans():
    """Tags say neither how far a cell spans nor where a table without a header starts."""
    exact = []
    for seed in range(300):
        annotated = generate_page(seed, business_share=0).annotated()
        found = plain(from_perfect_tags(annotated))
        exact += [table in found for table in truth(annotated) if all(cell[1] == cell[3] == 1 for cell in table)]
    assert len(exact) > 180 and np.mean(exact) > 0.92


@pytest.mark.parametrize("decode", [from_perfect_links, from_perfect_tags])
class TestBothDecoders:
    def test_any_number_of_columns(self, decode):
        annotated = annotate([[f"{row}.{col}" for col in range(25)] for row in range(3)])
        assert plain(decode(annotated)) == truth(annotated)

    def test_tables_side_by_side_and_one_above_another(self, decode):
        halves = [range(3), range(3, 6)]
        annotated = annotate([["x"] * 6] * 6, *((rows, cols) for rows in halves for cols in halves))
        assert plain(decode(annotated)) == truth(annotated)

    def test_row_and_column_spans_and_wrapped_cells(self, decode):
        placed = {
            "Sales": (135, 0),
            "2025": (100, 15),
            "2026": (170, 15),
            "North": (0, 30),
            "and": (0, 42),
            "East": (0, 54),
            "1": (100, 30),
            "2": (170, 30),
            "3": (100, 50),
            "4": (170, 50),
        }
        page = record_to_page({"words": list(placed), "boxes": [[x, y, x + 25, y + 10] for x, y in placed.values()]})
        cells = [
            (0, 1, 1, 2, 0),
            (1, 1, 1, 1, 1),
            (1, 1, 2, 1, 2),
            (2, 2, 0, 1, 3, 4, 5),
            (2, 1, 1, 1, 6),
            (2, 1, 2, 1, 7),
            (3, 1, 1, 1, 8),
            (3, 1, 2, 1, 9),
        ]
        keys = ("row", "row_span", "col", "col_span")
        table = [
            dict(
                zip(keys, cell, strict=False), words=list(cell[4:]), kind="column_header" if cell[0] < 2 else "content"
            )
            for cell in cells
        ]
        assert plain(decode(AnnotatedPage(page, [{"cells": table}]))) == {frozenset(cells)}


def test_a_lone_row_that_the_model_is_sure_of_is_kept():
    annotated = annotate([["x"] * 3])
    assert plain(from_perfect_links(annotated)) == truth(annotated)


def test_a_word_in_the_midst_of_a_table_is_not_dropped():
    annotated = annotate([["x"] * 3] * 3)
    assert plain(from_perfect_links(annotated, unsure_of=[4])) == truth(annotated)


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ([["Item", "", "Cost", ""], ["Rent", "$", "(4", ")"]], ["Item", "Cost", "Rent", "$ (4 )"]),
        ([["Item", "Cost", ""], ["Rent", "4", "€"]], ["Item", "Cost", "Rent", "4 €"]),
        ([["A", "", "B"], ["3", "$", "4"]], ["A", "B", "3", "$ 4"]),
        ([["Cost", "Unit"], ["4", "%"]], ["Cost", "Unit", "4", "%"]),
    ],
)
def test_a_column_of_signs_joins_its_figures(rows, cells):
    annotated = annotate(rows)
    table = with_signs_joined(from_perfect_links(annotated)[0], annotated.page)
    assert [" ".join(annotated.page.words[word] for word in sorted(cell.words)) for cell in table] == cells
    assert [cell.cols for cell in table] == [range(1), range(1, 2)] * 2


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([([0], 0, 0), ([1, 3], 0, 1), ([2], 1, 0)], [[0], [1], [2], [3]]),
        ([([0, 2], 0, 0), ([1, 3], 0, 1)], [[0, 2], [1, 3]]),
    ],
    ids=["level with two rows", "in one tall row"],
)
def test_stacked_figures_are_split_only_between_rows(cells, expected):
    page = annotate([["Rent", "1,179.3"], ["Fees", "(2.6)"]]).page
    table = [FoundCell(words, range(row, row + 1), range(col, col + 1), 1.0) for words, row, col in cells]
    assert [cell.words for cell in with_stacks_split(table, page)] == expected


def assert_valid(tables):
    words = [word for table in tables for cell in table for word in cell.words]
    assert len(words) == len(set(words))
    for table in tables:
        places = [(row, col) for cell in table for row in cell.rows for col in cell.cols]
        assert len(places) == len(set(places))
        assert all(cell.words and cell.rows and cell.cols and 0 <= cell.confidence <= 1.001 for cell in table)


@seeded(60)
@given(SEEDS)
def test_any_model_output_gives_valid_grids(seed):
    rng, page = np.random.default_rng(seed), annotate([["x"] * 5] * 8).page
    layout, count = page_to_layout(page), len(page.words)

    def links(relation, members):
        chances = rng.random((len(members), len(members)), np.float32) ** rng.choice([0.3, 1, 4])
        return (chances + chances.T) / 2

    assert_valid(links_to_tables(rng.random((count, 3), np.float32), links, page, layout))
    assert_valid(tags_to_tables(rng.integers(0, 31, count), rng.integers(0, 7, count), rng.random(count), page, layout))


@seeded(100)
@given(st.lists(st.tuples(*[st.integers(0, 4), st.integers(1, 3)] * 2), min_size=1, max_size=15))
def test_settling_overlapping_cells_loses_no_word(extents):
    cells = [
        FoundCell([word], range(row, row + tall), range(col, col + wide), 1.0)
        for word, (row, tall, col, wide) in enumerate(extents)
    ]
    settled = settle_cells(cells)
    assert_valid([settled])
    assert sorted(word for cell in settled for word in cell.words) == list(range(len(cells)))


def through_windows(annotated):
    page, windows = annotated.page, page_to_windows(annotated.page)
    parts = [annotated.reindexed(page.select(window.words), window.words) for window in windows]
    readings = [window.onto_page(from_perfect_links(part)) for window, part in zip(windows, parts, strict=True)]
    return stitch_all(readings, windows, page)


def test_columns_that_only_some_windows_fill_stay_apart():
    annotated = annotate([["x", "1.00" * (row < 40), "2.00" * (row > 160), "3.00"] for row in range(220)])
    assert len(page_to_windows(annotated.page)) == 6
    assert plain(through_windows(annotated)) == truth(annotated)


@seeded(25)
@given(SEEDS)
@example(5664)  # the first window has only a header, and a section's label runs on over the figures
def test_windows_of_a_tall_page_stitch_to_its_truth(seed):
    parts = [generate_page(f"{seed}-{part}").annotated() for part in range(3)]
    words, boxes, angles, tables, top = [], [], [], [], 0
    for part in parts:
        tables += [
            {"cells": [cell | {"words": [word + len(words) for word in cell["words"]]} for cell in table["cells"]]}
            for table in part.tables
        ]
        words += part.page.words
        boxes.append(part.page.boxes + np.array([0, top, 0, top]))
        angles.append(part.page.angles)
        top += part.page.height
    page = Page(words, np.vstack(boxes), parts[0].page.width, top, np.concatenate(angles), rules=parts[0].page.rules)
    annotated = AnnotatedPage(page, tables)

    def seen(tables):  # a label at the top of a tall group of rows can lie above the window that has the last of them
        return plain([replace(c, rows=c.rows if c.cols.start else c.rows[:2]) for c in table] for table in tables)

    assert seen(through_windows(annotated)) == seen(from_perfect_links(annotated))


@pytest.mark.parametrize(("last_row", "kept"), [(["Note", ""], 4), (["", "12"], 5), (["Tax", "12"], 6)])
def test_the_bias_against_lone_lines_leaves_out_an_unsure_note_and_never_a_figure(last_row, kept):
    annotated = annotate([["a", "1"], ["b", "2"], last_row])
    (table,) = from_perfect_links(annotated, range(4, len(annotated.page.words)), chance=0.6, lone_line=-1)
    assert len(table) == kept


def test_a_row_that_was_nearly_in_the_table_lowers_the_confidence_of_the_cells_beside_it():
    annotated = annotate([["a", "1"], ["b", "2"], ["c", "3"]], (range(2), range(2)))
    (table,) = with_doubts_at_edges(from_perfect_links(annotated), np.array([1, 1, 1, 1, 0.4, 0]), annotated.page)
    assert [cell.confidence for cell in table] == [1, 1, 0.6, 1]
