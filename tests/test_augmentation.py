import re

import numpy as np
import pytest
from hypothesis import given

from samples import ORDER_ROWS, rows_to_words
from spatial_modernbert.inference.words_reader import record_to_page
from spatial_modernbert.training.augmentation import (
    Augmentation,
    add_box_noise,
    drop_words,
    reorder_columns,
    scale,
    substitute_numbers,
)
from spatial_modernbert.training.generator import generate_page
from test_decoders import SEEDS, annotate, seeded


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def large():
    return annotate([["x"] * 20] * 100)


def test_box_noise_is_on_the_scale_of_a_thousand(large, rng):
    noise = (add_box_noise(large.page, 1, rng).boxes - large.page.boxes) / np.tile(
        [large.page.width, large.page.height], 2
    )
    assert 1000 * noise.std() == pytest.approx(1, abs=0.05)


def test_dropped_words_leave_the_truth_too(large, rng):
    dropped = drop_words(large, 0.1, rng)
    assert 1750 < len(dropped.page.words) == len(dropped.tables[0]["cells"]) < 1850
    assert all(dropped.page.boxes[cell["words"][0], 1] == 60 + 15 * cell["row"] for cell in dropped.tables[0]["cells"])


def test_masking_hides_tokens_and_keeps_their_boxes(large, processor, rng):
    encoding = processor.encode(large.page)
    masked = [Augmentation().mask_tokens(encoding, -7, rng) for _ in range(30)]
    assert 0.15 < max((page["input_ids"] == -7).mean() for page in masked) < 0.23
    assert all(page["bbox"] is encoding["bbox"] and page["input_ids"][0] != -7 for page in masked)


def test_substituted_numbers_keep_their_format(rng):
    page = record_to_page(rows_to_words([*ORDER_ROWS, ["(1,204.50)", "2019", "", ""]]))
    words = substitute_numbers(page, rng).words
    assert words != page.words and 1990 < int(words[-1]) < 2030
    assert [re.sub(r"\d", "#", word) for word in words] == [re.sub(r"\d", "#", word) for word in page.words]


def test_scaling_moves_the_content_within_the_page(large):
    scaled = scale(large.page, np.array([0.8, 0.9]))
    assert (scaled.boxes[0].tolist(), scaled.width) == ([40, 54, 44, 63], large.page.width)


def test_reordered_columns_take_their_words_and_numbers_with_them(rng):
    annotated = reorder_columns(annotate([list("abcdef"), list("ABCDEF")]), 0, rng)
    cells, page = annotated.tables[0]["cells"], annotated.page
    by_number = "".join(
        page.words[cell["words"][0]] for cell in sorted(cells, key=lambda cell: (cell["row"], cell["col"]))
    )
    by_place = "".join(page.words[word] for word in np.lexsort((page.boxes[:, 0], page.boxes[:, 1])))
    assert by_number == by_place != "abcdefABCDEF"
    assert by_number[:6].upper() == by_number[6:] and by_number[0] == "a"


@seeded(60)
@given(SEEDS)
def test_an_augmented_page_is_still_a_valid_training_page(processor, seed):
    everything = Augmentation(column_reordering_share=1, box_heights_share=0.5, no_rules_share=0.5, no_bold_share=0.5)
    annotated = everything.apply(generate_page(seed).annotated(), np.random.default_rng(seed))
    for table in annotated.tables:
        places = [
            (cell["row"] + r, cell["col"] + c)
            for cell in table["cells"]
            for r in range(cell["row_span"])
            for c in range(cell["col_span"])
        ]
        assert len(places) == len(set(places))
    assert not any(
        np.isnan(values).any() for values in processor.encode(annotated.page, tables=annotated.tables).values()
    )
