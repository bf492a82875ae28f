"""Business pages, partly labelled sets, and the stage that learns fields."""

import json
import math
from decimal import Decimal
from random import Random

import numpy as np
import pytest
import torch

from samples import rows_to_words
from spatial_modernbert import load, read_annotations
from spatial_modernbert.inference.field_targets import CANDIDATE, EXCLUDED
from spatial_modernbert.inference.losses import hint_loss
from spatial_modernbert.inference.names import COLUMN_LABELS, DOCUMENT_TYPES, FIELD_LABELS, LABELS
from spatial_modernbert.inference.targets import IGNORE
from spatial_modernbert.training.field_sets import SetMapping
from spatial_modernbert.training.generator import Content, generate_page
from spatial_modernbert.training.generator.business.author import Author
from spatial_modernbert.training.generator.business.deal import Deal
from spatial_modernbert.training.generator.business.totals import total_lines
from spatial_modernbert.training.generator.business.vocabulary import terms
from spatial_modernbert.training.generator.canvas import Canvas
from spatial_modernbert.training.ocr_noise import lose_spaces
from spatial_modernbert.training.recipe import Stage
from test_cli import run
from test_training import write_set

RECEIPT = rows_to_words(
    [["Corner Shop", ""], ["DATE:03/04/2026", ""], ["Tea", "9.00"], ["Total", "RM9.00"], ["Cash", "19.00"]]
)
MAPPING = SetMapping({"company": "vendor_name", "date": "invoice_date", "total": "total_amount"}, "receipt")


def test_the_generator_shows_every_label_and_type_and_prints_no_marker():
    pages = [generate_page(seed, business_share=1).annotated() for seed in range(200)]
    assert {pair["label"] for page in pages for pair in page.key_values} == {None, *FIELD_LABELS}
    assert {label for page in pages for item in page.line_items for label in item} == {*COLUMN_LABELS}
    assert {page.document_type for page in pages} == {*DOCUMENT_TYPES}
    assert all(word.isprintable() and word.strip() for page in pages for word in page.page.words)


@pytest.mark.parametrize("language", ["de", "fr", "nl", "es", "it"])
def test_every_language_has_every_term(language):
    assert terms(language).keys() == terms("en").keys()


def test_the_printed_totals_add_up():
    checked = 0
    for seed in range(200):
        author = Author(Canvas(1, 1), Random(seed), Content())
        deal = Deal.invent(author, 3)
        sums = {label: amount for _, amount, label in total_lines(author, deal, "invoice")}
        charges = deal.shipping + deal.fee - deal.discount
        assert sums["total_amount"] == deal.lines_total + charges + (0 if deal.tax_included else deal.tax)
        if {"subtotal", "tax_amount"} <= sums.keys() and not charges:
            checked += 1
            assert sums["subtotal"] + sums["tax_amount"] == sums["total_amount"]
        assert all(
            abs(item.amount - item.quantity * item.price * (1 - item.discount_rate / 100)) <= Decimal("0.005")
            for item in deal.items
        )
    assert checked > 50


def test_values_are_found_on_the_page_and_the_rest_is_unknown(processor):
    fields = {"company": "CORNER SHOP", "date": "03/04/2026", "total": "9.00", "tax": "0.50"}
    (annotated,) = read_annotations(RECEIPT | {"fields": fields}, mapping=MAPPING)
    assert [(pair["label"], pair["words"], pair["candidate"]) for pair in annotated.key_values] == [
        ("vendor_name", [0, 1], False),
        ("invoice_date", [2], False),
        ("total_amount", [6], False),
        ("total_amount", [4], True),
        ("total_amount", [6], True),
    ]
    encoding = processor.encode(annotated.page, **annotated.truth)
    total, tax = (encoding["label_hints"][:, LABELS.index(label)].tolist() for label in ("total_amount", "tax_amount"))
    assert total == [0, 0, 0, EXCLUDED, CANDIDATE, 0, CANDIDATE, EXCLUDED, EXCLUDED] and not any(tax)
    assert (encoding["labels"][np.isin(encoding["word_ids"], [3, 4, 7, 8])] == IGNORE).all()


def test_a_partly_labelled_word_may_have_any_label_but_the_excluded_one():
    def loss(*chances, hints):
        """Each word's chances of O, the first label and the second."""
        tags = torch.tensor([[[none, first, 0, 0, second, 0, 0] for none, first, second in chances]])
        return hint_loss(tags.log(), torch.tensor([hints]), torch.ones(1, len(chances))).item()

    assert loss((0, 0, 1.0), hints=[[EXCLUDED, 0]]) == pytest.approx(0, abs=1e-4)
    assert loss((0.25, 0.5, 0.25), hints=[[EXCLUDED, 0]]) == pytest.approx(2 * math.log(2), abs=1e-4)
    assert loss((1.0, 0, 0), (0, 1.0, 0), hints=[[CANDIDATE, 0]] * 2) == pytest.approx(0, abs=1e-4)


def test_a_word_that_lost_its_space_has_the_truth_of_its_value():
    record = rows_to_words([["No.: 4711"]]) | {"entities": [{"label": "k", "words": [0]}, {"label": "v", "words": [1]}]}
    (annotated,) = read_annotations(record | {"links": [[0, 1]]})
    glued = lose_spaces(annotated, 1, np.random.default_rng(0))
    assert (glued.page.words, glued.key_values) == (["No.:4711"], [{"label": "v", "words": [0], "key_words": []}])


def test_replay_mixes_in_the_stage_before():
    first = Stage(1, real_sets={"reports": 0.1}, business_share=0)
    mixed = Stage(1, real_sets={"receipts": 0.2}, business_share=1, replay=0.3).replaying(first)
    assert mixed.real_sets == pytest.approx({"receipts": 0.14, "reports": 0.03})
    assert mixed.business_share == pytest.approx(0.56 / 0.83)


def test_a_fine_tune_learns_labels_of_its_own_and_evaluate_scores_them(tmp_path):
    entities = [{"label": "shop", "words": [0, 1]}, {"label": "asked", "words": [7]}, {"label": "given", "words": [8]}]
    write_set(tmp_path / "slips", [RECEIPT | {"entities": entities, "links": [[1, 2]]}])
    (tmp_path / "recipe.toml").write_text(
        """preset = "compact"
        start = "shipped"
        config = { labels = ["shop", "asked", "given"] }
        augmentation = { box_noise_share = 0, dropout_share = 0, masking = 0 }
        [[stages]]
        steps = 25
        pages_per_step = 1
        fields = true
        real_sets = { slips = 1 }
        trainer = { learning_rate = 1e-3, disable_tqdm = true }
        """
    )
    assert run("train", tmp_path / "recipe.toml", "--data", tmp_path, "--output", tmp_path / "run").exit_code == 0
    assert load(tmp_path / "run/model")(RECEIPT)["fields"]["shop"]["text"] == "Corner Shop"
    scores = json.loads(
        run("evaluate", tmp_path / "slips", "--split", "train", "--model", tmp_path / "run/model").stdout
    )
    assert (scores["entity_f1"], scores["link_f1"], scores["label_head"]["macro_f1"]) == (1, 1, 1)


def test_a_checkpoint_of_format_1_opens_whole_and_gives_tables_alone(tmp_path, tiny_model, processor, report_pdf):
    model = tiny_model(
        "compact",
        looks=False,
        spelling_size=0,
        field_layers=0,
        cell_size=0,
        document_types=[],
        learnt_heads=["column", "row", "links"],
    )
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    later = (
        "looks",
        "spelling_size",
        "field_layers",
        "document_types",
        "role_loss_weight",
        "span_loss_weight",
        "page_loss_weight",
        "cell_size",
    )
    for name, changes in (("config.json", {"format_version": 1}), ("processor_config.json", {})):
        settings = json.loads((tmp_path / name).read_text())
        (tmp_path / name).write_text(json.dumps({key: settings[key] for key in settings if key not in later} | changes))
    pipeline = load(tmp_path)
    weights = pipeline.model.state_dict()
    parts = {
        "model",
        "spatial",
        "label_head",
        "column_head",
        "row_head",
        "box_head",
        "flag_head",
        "link_head",
        "key_value_head",
    }
    assert {name.partition(".")[0] for name in weights} == parts
    assert all(torch.equal(weight, weights[name]) for name, weight in model.state_dict().items())
    result = pipeline(str(report_pdf))
    assert (result["document_type"], result["fields"], result["key_values"]) == (None, {}, [])
