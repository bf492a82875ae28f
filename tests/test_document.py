import gc
import json
from decimal import Decimal

import pytest

from spatial_modernbert.inference.collector import collector_paused
from spatial_modernbert.inference.document import Cell, Document, KeyValue, PageInfo, Region, Table, to_json


@pytest.fixture
def document():
    place = {"page": 1, "bbox": [1.0, 2.0, 3.0, 4.0], "confidence": 0.9}
    cell = Cell(text="1,200", value=Decimal("1.2E+3"), row=0, col=0, words=[0], added_keys={"note": "seen"}, **place)
    pair = KeyValue(text="A-17", value="A-17", key="No.", key_bbox=[0.0, 2.0, 1.0, 4.0], **place)
    region = Region(page=1, bbox=place["bbox"])
    table = Table(regions=[region], n_rows=1, n_cols=1, confidence=0.9, row_roles=[None], cells=[cell])
    page = PageInfo(page=1, width=10, height=10, text_source="pdf", error=None)
    return Document(source="é.pdf", pages=[page], tables=[table], key_values=[pair], fields={"po_number": pair})


def test_json_written_span_by_span_is_that_of_the_whole_dict(document):
    assert to_json(document) == json.dumps(document.to_dict())
    written = json.loads(to_json(document))
    assert "error" not in written
    assert written["pages"] == [{"page": 1, "width": 10, "height": 10, "text_source": "pdf", "error": None}]
    assert [written["tables"][0]["cells"][0][key] for key in ("value", "words", "note")] == ["1200", [0], "seen"]
    assert written["fields"]["po_number"].keys().isdisjoint(["words", "key_words", "added_keys"])


def test_changing_the_dict_leaves_the_document_as_it_was(document):
    plain = document.to_dict()
    cell, pair = plain["tables"][0]["cells"][0], plain["key_values"][0]
    cell["text"], cell["bbox"][0], cell["words"][0], pair["key_bbox"][0] = "", 9, 9, 9
    kept = document.tables[0].cells[0]
    assert (kept.text, kept.bbox[0], kept.words, document.key_values[0].key_bbox[0]) == ("1,200", 1.0, [0], 0.0)


def test_the_cycle_collector_is_left_as_the_caller_set_it(document):
    with pytest.raises(ZeroDivisionError), collector_paused():
        document.to_dict()
        assert not gc.isenabled()
        raise ZeroDivisionError
    assert gc.isenabled()
