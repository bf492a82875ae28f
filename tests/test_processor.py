import pytest

from spatial_modernbert import InputError
from spatial_modernbert.inference.targets import COLUMN_TAGS, IGNORE, ROW_TAGS, close_up_lanes, tag_names

WORDS = ["Item", "Cost", "Blue", "pen", "4", "refill", "Thanks"]
BOXES = [
    [0, 0, 20, 10],
    [100, 0, 120, 10],
    [0, 20, 20, 30],
    [23, 20, 40, 30],
    [110, 20, 120, 30],
    [0, 32, 25, 42],
    [0, 80, 30, 90],
]
TABLE = {
    "cells": [
        {"row": 0, "col": 0, "words": [0], "kind": "column_header"},
        {"row": 0, "col": 1, "words": [1], "kind": "column_header"},
        {"row": 1, "col": 0, "words": [2, 3, 5], "kind": "content", "label": "description"},
        {"row": 1, "col": 1, "words": [4], "kind": "content", "label": "amount"},
    ]
}


def tags_by_word(batch, head, names):
    tags = {}
    for word, tag in zip(batch["word_ids"][0].tolist(), batch[head][0].tolist(), strict=True):
        tags.setdefault(word, []).append(None if tag == IGNORE else names[tag])
    assert tags.pop(-1) == [None, None]
    return [tags[word] for word in sorted(tags)]


def first_tags(batch, head, names):
    return [tags[0] for tags in tags_by_word(batch, head, names)]


def test_annotations_become_b_i_ib_tags(processor):
    batch = processor(WORDS, boxes=BOXES, tables=[TABLE], key_values=[])
    assert first_tags(batch, "column_labels", COLUMN_TAGS) == [
        "B-col_0",
        "B-col_1",
        "B-col_0",
        "I-col_0",
        "B-col_1",
        "IB-col_0",
        "O",
    ]
    assert first_tags(batch, "row_labels", ROW_TAGS) == [
        "B-header_row",
        "I-header_row",
        "B-row",
        "I-row",
        "I-row",
        "IB-row",
        "O",
    ]
    labels = ["O", "O", "B-description", "I-description", "B-amount", "IB-description", "O"]
    assert first_tags(batch, "labels", tag_names(processor.labels)) == labels


def test_the_later_tokens_of_a_word_go_on_with_i_and_share_its_box(processor):
    batch = processor(["1,204.50"], boxes=[[50, 20, 100, 30]], width=200, height=100, column_labels=["IB-col_3"])
    assert tags_by_word(batch, "column_labels", COLUMN_TAGS) == [
        ["IB-col_3", "I-col_3", "I-col_3", "I-col_3", "I-col_3"]
    ]
    assert batch["bbox"][0].tolist() == [[0, 0, 0, 0], *[[250, 200, 500, 300]] * 5, [0, 0, 0, 0]]


def test_column_tags_start_again_after_ten(processor):
    table = {"cells": [{"row": 0, "col": col, "words": [col]} for col in range(12)]}
    batch = processor(["x"] * 12, boxes=[[30 * col, 0, 30 * col + 5, 10] for col in range(12)], tables=[table])
    assert first_tags(batch, "column_labels", COLUMN_TAGS)[9:] == ["B-col_9", "B-col_0", "B-col_1"]
    assert first_tags(batch, "row_labels", ROW_TAGS) == [None] * 12  # no kinds, so header rows are unknown


def test_tokens_are_in_reading_order_and_a_printed_special_token_stays_text(processor):
    batch = processor(["[SEP]", "Total"], boxes=[[50, 0, 80, 10], [0, 0, 30, 10]])
    ids = batch["input_ids"][0].tolist()
    assert processor.tokenizer.decode(ids[1:-1]) == " Total [SEP]"
    assert ids.count(processor.tokenizer.sep_token_id) == 1


def test_a_batch_is_padded_and_absent_labels_are_ignored(processor):
    batch = processor([WORDS, ["Hi"], []], boxes=[BOXES, BOXES[:1], []], tables=[[TABLE], None, []])
    assert batch["attention_mask"].sum(1).tolist()[1:] == [3, 2]
    assert batch["grid_labels"].shape == (3, 7, 6)
    assert (batch["grid_labels"][1:] == IGNORE).all() and (batch["column_labels"][1:] == IGNORE).all()


def test_collate_takes_a_datasets_lists_and_batches_of_one(processor):
    first, second = processor(WORDS, boxes=BOXES, padding=True), processor(["Hi"], boxes=BOXES[:1])
    batch = processor.collate([first, {name: value[0].tolist() for name, value in second.items()}])
    expected = processor([WORDS, ["Hi"]], boxes=[BOXES, BOXES[:1]])
    assert all(batch[name].equal(value) and batch[name].dtype == value.dtype for name, value in expected.items())


def test_a_page_longer_than_the_tokenizer_allows_is_not_cut(processor):
    boxes = [[50 * (i % 20), 12 * (i // 20), 50 * (i % 20) + 40, 12 * (i // 20) + 10] for i in range(2000)]
    batch = processor(["1,204.50"] * 2000, boxes=boxes)
    assert batch["input_ids"].shape == (1, 10_002)
    assert batch["word_ids"].max() == 1999


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tables": [{"cells": [{"row": 0, "col": 0, "words": [7]}]}]}, "the page has 7 words"),
        ({"key_values": [{"label": "colour", "words": [1]}]}, "'colour' is not one of"),
        ({"row_labels": ["O"]}, "7 words but 1 row_labels"),
        ({"row_labels": ["B-col_0"] * 7}, "'B-col_0' is not one of the row_labels"),
    ],
)
def test_bad_annotations_are_refused(processor, options, message):
    with pytest.raises(InputError, match=message):
        processor(WORDS, boxes=BOXES, **options)


def test_lanes_that_nothing_shows_are_closed_up():
    extents = [range(0, 1), range(2, 3), range(2, 6), range(4, 6), range(9, 12)]
    assert close_up_lanes(extents) == [range(0, 1), range(1, 2), range(1, 3), range(2, 3), range(3, 4)]
