"""What holds for any page, tried on seeded pages of the generator with the shipped weights."""

import json
from collections import Counter
from functools import cache

import numpy as np
import pytest

from spatial_modernbert import extract
from spatial_modernbert.training.generator import generate_page

each_page = pytest.mark.parametrize("seed", range(16))


@cache
def words_of(seed):
    """Report pages and business documents in turn."""
    page = generate_page(f"property {seed}", business_share=seed % 2).annotated().page
    return {"words": page.words, "boxes": page.boxes, "width": page.width, "height": page.height}


@cache
def result_of(seed):
    return extract(words_of(seed))


def without(keys, document):
    return json.loads(
        json.dumps(document.to_dict()), object_hook=lambda part: {key: part[key] for key in part.keys() - keys}
    )


def assert_same_but_moved(moved, seed, scale, shift):
    """Boxes are rounded to the page's size, and confidences to three places."""
    keys, plain = {"bbox", "key_bbox", "width", "height", "confidence"}, result_of(seed)
    assert without(keys, moved) == without(keys, plain)
    for span, other in zip(moved.spans(), plain.spans(), strict=True):
        assert (np.array(span.bbox) - shift) / scale == pytest.approx(other.bbox, abs=0.1)
        assert span.confidence == pytest.approx(other.confidence, abs=0.02)


def test_the_pages_have_tables_fields_and_line_items():
    documents = list(map(result_of, range(16)))
    assert all(sum(bool(getattr(own, part)) for own in documents) >= 4 for part in ("tables", "fields", "line_items"))


@each_page
def test_shuffling_the_words_changes_nothing(seed):
    page = words_of(seed)
    order = np.random.default_rng(seed).permutation(len(page["words"]))
    shuffled = page | {"words": [page["words"][index] for index in order], "boxes": page["boxes"][order]}
    assert extract(shuffled).to_dict() == result_of(seed).to_dict()


@each_page
def test_rescaling_the_page_moves_only_the_boxes(seed):
    page, scale = words_of(seed), 10 ** np.random.default_rng(seed).uniform(-3, 3)
    scaled = page | {key: page[key] * scale for key in ("boxes", "width", "height")}
    assert_same_but_moved(extract(scaled), seed, scale, 0)


@each_page
def test_shifting_the_words_moves_only_the_boxes(seed):
    page, (across, down) = words_of(seed), np.random.default_rng(seed).uniform(0, 300, 2)
    shift = np.array([across, down] * 2)
    shifted = page | {"boxes": page["boxes"] + shift, "width": page["width"] + across, "height": page["height"] + down}
    assert_same_but_moved(extract(shifted), seed, 1, shift)


def squeezed(*texts):
    return "".join("".join(texts).split())


@each_page
def test_every_character_comes_from_an_input_word(seed):
    document = extract(words_of(seed), words=True)
    words, given = document.pages[0].words, Counter(squeezed(*words_of(seed)["words"]))
    assert Counter(squeezed(*words)) <= given
    for span in document.spans():
        assert squeezed(span.text) in squeezed(*(words[index] for index in span.words))
    for pair in document.key_values:
        assert squeezed(pair.key or "") in squeezed(*(words[index] for index in pair.key_words or ()))
    cells = [cell for table in document.tables for cell in table.cells]
    assert Counter(squeezed(*(cell.text for cell in cells))) <= given
    for table in document.tables:
        assert all(Counter(squeezed(note or "")) <= given for note in (table.title, table.scale_note))
