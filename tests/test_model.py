import math

import pytest
import torch

from spatial_modernbert import SpatialModernBertConfig, SpatialModernBertForTableExtraction
from spatial_modernbert.inference.losses import column_consistency_loss, hardest_pairs_loss
from spatial_modernbert.inference.targets import COLUMN_TAGS, IGNORE
from spatial_modernbert.training.attention import ATTENTION
from test_processor import BOXES, TABLE, WORDS

PRESETS = pytest.mark.parametrize("preset", ["paper", "compact"])
PAIRS = [{"key_words": [1], "words": [4], "label": "total_amount"}]


def test_the_paper_preset_is_modernbert_base_with_six_spatial_tables():
    with torch.device("meta"):
        model = SpatialModernBertForTableExtraction(SpatialModernBertConfig.from_preset("paper"))
    assert model.model.num_parameters() == 149_014_272
    assert [tuple(table.weight.shape) for table in model.spatial.tables] == [(1001, 128)] * 6
    assert (model.column_head[-1].out_features, model.row_head[-1].out_features) == (31, 7)


def certain(*pages):
    """Logits that share all their chance equally among the named tags."""
    return torch.tensor(
        [[[0.0 if tag in tags.split() else -1e4 for tag in COLUMN_TAGS] for tags in page] for page in pages]
    )


def test_column_consistency_is_the_variance_of_the_expected_index():
    logits = certain(
        ["B-col_0", "I-col_2", "B-col_3 IB-col_4", "B-col_5", "B-col_9"], ["B-col_1", "O", "B-col_7", "O", "O"]
    )
    names = [["B-col_0", "I-col_0", "B-col_4", "IB-col_4", "O"], ["B-col_1", "B-col_1", "B-col_2", None, None]]
    tags = torch.tensor([[IGNORE if name is None else COLUMN_TAGS.index(name) for name in page] for page in names])
    # Page one: Var(0, 2) + Var(3.5, 5) = 1.5625. Page two: Var(1, -1) + Var(7) = 1.
    assert column_consistency_loss(logits, tags).item() == pytest.approx(1.28125)


def test_the_link_loss_is_a_soft_maximum_over_wrong_pairs():
    loss = hardest_pairs_loss(torch.tensor([[math.log(4), math.log(2), 0.0]]), torch.tensor([[True, False, False]]))
    assert loss.item() == pytest.approx(math.log(1 + 2 + 1) + math.log(1 + 1 / 4))


def test_the_heads_are_weighted_as_in_the_paper(tiny_model, processor):
    model = tiny_model("paper", box_loss_weight=0.0, consistency_loss_weight=0.0, page_loss_weight=0.0, cell_size=0)
    for head in (model.label_head, model.column_head, model.row_head):
        torch.nn.init.zeros_(head[-1].weight)
        torch.nn.init.zeros_(head[-1].bias)
    loss = model(**processor(WORDS, boxes=BOXES, tables=[TABLE], key_values=PAIRS)).loss
    assert loss.item() == pytest.approx(0.6 * math.log(31) + 0.3 * math.log(127) + 0.1 * math.log(7))


def test_box_regression_is_the_squared_error_in_page_fractions(tiny_model, processor):
    model = tiny_model("paper", tag_loss_weight=0.0, consistency_loss_weight=0.0, box_loss_weight=1.0)
    torch.nn.init.zeros_(model.box_head.weight)
    torch.nn.init.zeros_(model.box_head.bias)
    loss = model(**processor(["Total"], boxes=[[100, 200, 300, 400]], tables=[])).loss
    assert loss.item() == pytest.approx((0.01 + 0.04 + 0.09 + 0.16) / 4)


@PRESETS
def test_a_page_without_labels_adds_no_loss(tiny_model, processor, preset):
    model = tiny_model(preset, box_loss_weight=0.0)
    alone = model(**processor(WORDS, boxes=BOXES, tables=[TABLE], key_values=PAIRS)).loss
    mixed = model(
        **processor([WORDS, WORDS * 2], boxes=[BOXES, BOXES * 2], tables=[[TABLE], None], key_values=[PAIRS, None])
    ).loss
    assert mixed.item() == pytest.approx(alone.item(), rel=1e-4)
    assert model(**processor(WORDS, boxes=BOXES)).loss is None


@pytest.mark.parametrize(
    ("annotations", "heads"),
    [
        ({"tables": [TABLE]}, {"column_head", "row_head", "flag_head", "link_head", "box_head"}),
        (
            {"key_values": PAIRS},
            {
                "label_head",
                "key_value_head",
                "role_head",
                "span_head",
                "page_head",
                "field_layers",
                "field_norm",
                "box_head",
            },
        ),
    ],
)
def test_only_the_heads_that_have_labels_learn(tiny_model, processor, annotations, heads):
    model = tiny_model("compact", cell_size=0)
    model(**processor(WORDS, boxes=BOXES, **annotations)).loss.backward()
    moved = {
        name.partition(".")[0]
        for name, weight in model.named_parameters()
        if weight.grad is not None and weight.grad.any()
    }
    assert moved == heads | {"model", "spatial", "clues"}


def test_long_padding_under_local_attention_gives_no_nan_in_bfloat16(tiny_model, processor):
    model = tiny_model("paper", local_attention=4, num_hidden_layers=3)
    model.set_attn_implementation(ATTENTION)
    inputs = processor([["Total"], WORDS * 4], boxes=[BOXES[:1], BOXES * 4])
    with torch.autocast("cpu", torch.bfloat16):
        assert model(**inputs).row_logits.isfinite().all()


@PRESETS
def test_padding_changes_nothing_and_a_blank_page_gives_no_nan(tiny_model, processor, preset):
    model = tiny_model(preset)
    alone = model(**processor(WORDS[:3], boxes=BOXES[:3])).column_logits
    batched = model(**processor([WORDS[:3], WORDS, []], boxes=[BOXES[:3], BOXES, []], tables=[[], [TABLE], []]))
    assert torch.allclose(batched.column_logits[0, : alone.shape[1]], alone[0], atol=1e-4)
    assert batched.column_logits.isfinite().all() and batched.loss.isfinite()


@PRESETS
def test_a_saved_model_answers_the_same(tiny_model, processor, preset, tmp_path):
    model, inputs = tiny_model(preset), processor(WORDS, boxes=BOXES)
    model.save_pretrained(tmp_path)
    loaded = SpatialModernBertForTableExtraction.from_pretrained(tmp_path)
    assert (tmp_path / "model.safetensors").is_file()
    assert torch.equal(loaded(**inputs).last_hidden_state, model(**inputs).last_hidden_state)


@PRESETS
def test_our_bfloat16_attention_agrees_with_pytorchs(tiny_model, processor, preset):
    model, inputs = tiny_model(preset, initializer_range=0.2), processor([WORDS[:3], WORDS], boxes=[BOXES[:3], BOXES])
    expected = model(**inputs).last_hidden_state[0, :3]
    model.set_attn_implementation(ATTENTION)
    with torch.autocast("cpu", torch.bfloat16):
        assert torch.allclose(model(**inputs).last_hidden_state[0, :3].float(), expected, atol=0.15)


def test_a_checkpoint_from_a_later_format_is_refused():
    with pytest.raises(ValueError, match="format version 5"):
        SpatialModernBertConfig(format_version=5)
