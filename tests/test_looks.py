from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

import spatial_modernbert
from samples import first_page, make_pdf
from spatial_modernbert import InputError, read_annotations
from spatial_modernbert.inference.features import page_to_features
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.page import ITALIC, SHADED, TURN
from spatial_modernbert.training.augmentation import crop_at_table, drawn_in_another_order
from spatial_modernbert.training.generator import draw_pdf, generate_page
from test_decoders import SEEDS, seeded

PLACES = {"Net": (100, 700), "sales": (100, 688), "Gross": (200, 700), "margin": (200, 688)}
FOLLOWS_THE_PHRASE_ABOVE = 5


def drawn(order):
    return first_page(make_pdf(lambda canvas: [canvas.drawString(*PLACES[word], word) for word in order]))


def having(page, values):
    return {word for word, value in zip(page.words, values, strict=True) if value}


def test_slant_and_shading_are_read_but_a_tinted_page_shades_nothing():
    def draw(canvas):
        for grey, rectangle in ((0.95, (0, 0, 612, 792)), (0.7, (190, 695, 80, 15))):
            canvas.setFillGray(grey)
            canvas.rect(*rectangle, stroke=0, fill=1)
        canvas.setFillGray(0)
        for word, font in zip(PLACES, ["Times-Italic", "Helvetica-BoldOblique", "Helvetica", "Courier"], strict=True):
            canvas.setFont(font, 10)
            canvas.drawString(*PLACES[word], word)

    page = first_page(make_pdf(draw))
    assert having(page, page.looks[:, ITALIC]) == {"Net", "sales"}
    assert having(page, page.looks[:, SHADED]) == {"Gross"}


@pytest.mark.parametrize(
    ("order", "continued"),
    [(["Net", "sales", "Gross", "margin"], {"sales", "margin"}), (["Net", "Gross", "sales", "margin"], set())],
)
def test_the_order_of_drawing_tells_wrapped_cells_from_rows(order, continued):
    page = drawn(order)
    looks = page_to_features(page, page_to_layout(page))["looks"]
    assert having(page, looks[:, FOLLOWS_THE_PHRASE_ABOVE]) == continued


def test_a_generated_pages_slant_reads_back_from_its_pdf():
    canvas = next(own for own in map(generate_page, range(99)) if any(font.italic for font in own.fonts))
    made, found = canvas.annotated().page, first_page(draw_pdf([canvas]))
    assert having(found, found.looks[:, ITALIC]) == having(made, made.looks[:, ITALIC])


@seeded(10)
@given(SEEDS)
def test_the_order_in_which_words_are_given_changes_no_look(seed):
    page = generate_page(seed).annotated().page
    page = drawn_in_another_order(page, np.random.default_rng(seed))
    order = np.random.default_rng(seed).permutation(len(page.words))
    ours, theirs = (page_to_features(own, page_to_layout(own))["looks"] for own in (page, page.select(order)))
    assert sorted(page.looks[:, TURN]) == list(range(len(page.words)))
    assert (ours[order] == theirs).all()


def test_looks_start_at_zero_and_a_page_without_them_is_not_changed_by_them(tiny_model, processor):
    model, page = tiny_model("compact"), drawn(PLACES)

    def states(page):
        return model(**processor.collate([processor.encode(page)])).last_hidden_state

    bare = states(replace(page, looks=None))
    assert torch.equal(states(page), bare)
    torch.nn.init.normal_(model.looks)
    assert torch.equal(states(replace(page, looks=None)), bare) and not torch.equal(states(page), bare)


def test_a_result_with_words_keeps_its_looks_for_training(report_pdf):
    document = spatial_modernbert.extract(report_pdf, words=True).to_dict()
    assert read_annotations([document])[0].page.looks.tolist() == first_page(report_pdf).looks.tolist()
    document["pages"][0]["looks"] = [[0, 0, 0]]
    with pytest.raises(InputError, match='"looks" must hold three numbers for each'):
        read_annotations([document])


@seeded(30)
@given(SEEDS)
def test_a_crop_keeps_a_tables_head_and_leaves_no_word_of_a_table_outside_it(seed):
    whole = generate_page(seed, business_share=0).annotated()
    part = crop_at_table(whole, np.random.default_rng(seed))

    def turns(annotated):
        cells = (cell for table in annotated.tables for cell in table["cells"])
        return {annotated.page.looks[word, TURN] for cell in cells for word in cell["words"]}

    assert turns(part) == turns(whole) & {*part.page.looks[:, TURN]}
    assert bool(part.tables) == bool(whole.tables)
    assert all(table["cells"][0]["row"] == 0 for table in part.tables)
