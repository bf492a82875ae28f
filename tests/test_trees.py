from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from samples import rows_to_words
from spatial_modernbert import Cell, InputError
from spatial_modernbert.inference.cell_captions import governing_captions
from spatial_modernbert.inference.cell_decoding import chances_to_kinds, scores_to_parents, with_trees
from spatial_modernbert.inference.cell_features import KINDS, PageCells
from spatial_modernbert.inference.cell_heads import CellHeads
from spatial_modernbert.inference.grid import FoundCell
from spatial_modernbert.inference.losses import parent_loss
from spatial_modernbert.inference.network import HeadsScorer
from spatial_modernbert.inference.row_roles import kinds_to_roles
from spatial_modernbert.inference.targets import IGNORE, OUTSIDE
from spatial_modernbert.inference.torch_network import TorchNetwork
from spatial_modernbert.inference.words_reader import record_to_page
from spatial_modernbert.training.annotated import without_empty_cells
from spatial_modernbert.training.generator import generate_page
from spatial_modernbert.training.generator.grid import GridCell
from spatial_modernbert.training.generator.trees import cells_to_trees, invent_lines, with_sections
from test_decoders import SEEDS, seeded

ROWS = [["Year"], ["2025"], ["Assets"], ["Cash", "5"]]
PAGE = rows_to_words(ROWS)
CELLS = [
    {"row": 0, "col": 1, "words": [0], "kind": "column_header", "parent": None},
    {"row": 1, "col": 1, "words": [1], "kind": "column_header", "parent": 0},
    {"row": 2, "col": 0, "words": [2], "kind": "row_header"},
    {"row": 3, "col": 0, "words": [3], "kind": "row_header", "parent": 2},
    {"row": 3, "col": 1, "words": [4], "kind": "content"},
]


def encode(processor, cells):
    return processor(PAGE["words"], boxes=PAGE["boxes"], tables=[{"cells": cells}])


def test_a_null_parent_is_top_level_and_a_missing_one_teaches_nothing(processor):
    inputs = encode(processor, CELLS)
    assert inputs["cell_labels"][0].tolist() == [[0, OUTSIDE], [0, 0], [1, IGNORE], [1, 2], [2, IGNORE]]
    assert inputs["cell_pairs"][0].tolist() == [[1, 0], [3, 2]]


def test_an_unknown_kind_is_refused(processor):
    with pytest.raises(InputError, match="'footer' is not a kind of cell"):
        encode(processor, [CELLS[0] | {"kind": "footer"}])


@pytest.mark.parametrize("preset", ["paper", "compact"])
def test_the_cell_losses_reach_the_encoder(tiny_model, processor, preset):
    others = ("tag", "box", "consistency", "flag", "link")
    model = tiny_model(preset, **{f"{name}_loss_weight": 0.0 for name in others})
    output = model(**encode(processor, CELLS))
    output.loss.backward()
    assert (output.kind_logits.shape, output.parent_logits.shape) == ((1, 5, 4), (1, 2))
    assert model.model.layers[0].attn.Wqkv.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("preset", ["paper", "compact"])
def test_a_page_has_the_same_cell_answers_in_a_batch(tiny_model, processor, preset):
    model, small = tiny_model(preset), processor.encode(record_to_page(PAGE), tables=[{"cells": CELLS}])
    large = next(page for seed in range(50) if (page := generate_page(seed, None, 0).annotated()).tables)
    alone = model(**processor.collate([small]))
    batch = model(**processor.collate([small, processor.encode(large.page, tables=large.tables)]))
    assert torch.allclose(alone.kind_logits[0], batch.kind_logits[0, :5], atol=1e-4)
    assert torch.allclose(alone.parent_logits[0], batch.parent_logits[0, :2], atol=1e-4)


def test_the_parent_loss_chooses_among_the_candidates_and_none():
    scores, pairs = torch.tensor([[2.0, 5.0, 3.0]]).log(), torch.tensor([[[1, 0], [2, 0], [2, 1]]])
    loss = parent_loss(scores, pairs, torch.tensor([[IGNORE, OUTSIDE, 1]]))
    assert loss.item() == pytest.approx((np.log(3 / 1) + np.log(9 / 3)) / 2)


def test_a_header_takes_its_best_candidate_or_none():
    parents, sure = scores_to_parents(np.log([0.25, 5, 4]), np.array([[1, 0], [2, 0], [2, 1]]), 3)
    assert parents.tolist() == [OUTSIDE, OUTSIDE, 0]
    assert sure.tolist() == pytest.approx([1, 0.8, 0.5])


def found(cells):
    spans = ([range(c[axis], c[axis] + c.get(f"{axis}_span", 1)) for c in cells] for axis in ("row", "col"))
    return [FoundCell(cell["words"], rows, cols, 1.0) for cell, rows, cols in zip(cells, *spans, strict=True)]


def test_a_doubtful_cell_follows_the_rest_of_its_header_row():
    table = found([{"row": row, "col": col, "words": [0]} for row in range(2) for col in range(3)])
    chances = np.array([[0.3, 0.7, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0]])
    assert [KINDS[kind] for kind in chances_to_kinds(table, chances)][:4] == ["column_header"] * 3 + ["row_header"]


def test_a_band_above_a_header_in_the_body_is_its_top_level():
    cells = [{"row": row, "col": col, "words": [0]} for row in (0, 1, 3, 4) for col in range(3)]
    table = found([*cells[:6], {"row": 2, "col": 1, "col_span": 2, "words": [0]}, *cells[6:]])
    said = [0] * 3 + [1, 2, 2] + [2] + [0] * 3 + [1, 2, 2]
    assert chances_to_kinds(table, np.eye(4)[said])[6:10].tolist() == [0] * 4


@seeded(15)
@given(SEEDS)
def test_any_weights_give_a_forest_of_like_headers(seed):
    annotated = generate_page(seed, None, 0).annotated()
    torch.manual_seed(seed)
    words = np.arange(len(annotated.page.words))
    tables = [found(table["cells"]) for table in annotated.tables]
    model = SimpleNamespace(cell_heads=CellHeads(8, 16, reads_grid=True), config=SimpleNamespace(positions="words"))
    model.device, model.dtype = torch.device("cpu"), torch.float32
    scorer = HeadsScorer(TorchNetwork(model, None), torch.randn(len(words), 8).numpy(), words)
    tables = with_trees(tables, scorer, annotated.page)
    for table in tables:
        for index, cell in enumerate(table):
            if cell.parent is not None:
                assert cell.parent < index
                assert table[cell.parent].kind == cell.kind
                assert cell.kind.endswith("header")


def test_nearly_every_true_parent_is_a_candidate(processor):
    true = taught = 0
    for seed in range(60):
        annotated = generate_page(seed, None, 0).annotated()
        labels = processor.encode(annotated.page, tables=annotated.tables).get("cell_labels", np.zeros((0, 2)))
        true += sum(cell.get("parent") is not None for table in annotated.tables for cell in table["cells"])
        taught += (labels[:, 1] >= 0).sum()
    assert true > 300
    assert taught >= 0.995 * true


def test_candidates_grow_in_step_with_the_rows():
    def count(rows):
        page = record_to_page(rows_to_words([["label", "1"]] * rows))
        grid = np.array([[0, word, word // 2, word // 2 + 1, word % 2, word % 2 + 1] for word in range(2 * rows)])
        return len(PageCells(grid, page).pairs(np.tile([1, 2], rows))[0])

    assert count(1000) < 11 * count(100)


@given(st.integers(0, 2**32), st.integers(1, 40), st.booleans())
def test_an_invented_tree_never_skips_a_level(seed, count, financial):
    depths = [line.depth for line in invent_lines(Random(seed), lambda: "label", count, financial=financial)]
    assert depths[0] == 0
    assert np.diff(depths).max(initial=0) <= 1


def test_a_total_closes_the_section_that_it_names():
    labels = ["Assets", "Current", "Cash", "Total current", "Land", "Total assets", "Debt"]
    cells = [GridCell(row, 0, label, kind="row_header") for row, label in enumerate(labels)]
    cells += [GridCell(row, 1, "1") for row in range(2, 7)]
    assert [tree["parent"] for tree in cells_to_trees(with_sections(cells))[:7]] == [None, 0, 1, 1, 0, 0, None]


def test_a_lost_cell_leaves_its_children_unlabelled():
    table = without_empty_cells({"cells": [CELLS[0] | {"words": []}, *CELLS[1:]]})
    assert [cell.get("parent", "unlabelled") for cell in table["cells"]] == ["unlabelled"] * 2 + [1, "unlabelled"]


def captions(*cells):
    kinds, rows, cols = zip(*((kind, range(row, row + 1), range(*cols)) for kind, row, *cols in cells), strict=True)
    return governing_captions(kinds, rows, cols)


def test_a_caption_governs_its_columns_down_to_the_next():
    body = [("content", 1, 1, 2), ("content", 1, 3, 4)]
    assert captions(("caption", 0, 1, 3), *body) == [None, 0, None]
    assert captions(("caption", 0, 0, 1), *body, ("caption", 2, 1, 4), ("content", 3, 1, 2)) == [None, 0, 0, None, 3]


def test_a_caption_at_the_foot_governs_what_is_above():
    assert captions(("row_header", 0, 0, 1), ("content", 0, 1, 2), ("caption", 1, 0, 2)) == [None, 2, None]


def test_rows_get_their_roles_from_kinds_and_wording():
    rows = [
        [("column_header", "2025")],
        [("caption", "(in millions)")],
        [("row_header", "Assets")],
        [("row_header", "Totalisator licences"), ("content", "5")],
        [("caption", "(unaudited)")],
        [("row_header", "Total assets"), ("content", "5")],
    ]
    cells = [
        Cell(row=row, col=col, kind=kind, text=text, page=1, bbox=[0, 0, 1, 1], confidence=1)
        for row, own in enumerate(rows)
        for col, (kind, text) in enumerate(own)
    ]
    assert kinds_to_roles(cells, 6) == ["header", "header", "section", "item", None, "total"]
