import json
from datetime import date
from decimal import Decimal

import pytest

from export_samples import cash_flow, invoice
from spatial_modernbert import Document, InputError, extract, read_documents, save


def test_a_document_loads_back_whole(report_pdf):
    for document in (invoice(), cash_flow(), extract(report_pdf.with_name("invoice.pdf"), words=True)):
        assert Document.from_dict(json.loads(json.dumps(document.to_dict()))) == document


def test_values_get_their_types_and_fields_are_their_pairs():
    document = Document.from_dict(invoice().to_dict())
    assert [pair.value for pair in document.fields.values()] == ["00417", date(2026, 9, 14), Decimal("1436.40")]
    assert document.fields["total_amount"] is document.key_values[2]


def test_an_earlier_release_an_error_and_unknown_keys_load():
    data = cash_flow().to_dict() | {"error": "it is empty", "reviewer": {"words": None}}
    data["tables"][0]["cells"][1]["font"] = "bold"
    assert Document.from_dict(data).to_dict() == data
    del data["tables"][0]["scale_note"]
    assert Document.from_dict(data).tables[0].scale_note is None
    assert "error" not in cash_flow().to_dict()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_lists_and_indented_json_are_read(tmp_path, encoding):
    documents, path = [invoice("ä\u2028.pdf"), cash_flow()], tmp_path / "results.json"
    plain = [document.to_dict() for document in documents]
    for text in ("\r\n\r\n".join(json.dumps(data, ensure_ascii=False) for data in plain), json.dumps(plain, indent=1)):
        path.write_text(text, encoding)
        assert read_documents(path) == documents
    with pytest.raises(InputError, match="holds 2 Documents"):
        Document.from_file(path)
    assert Document.from_file(save(documents[0], path)[0]) == documents[0]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["format_version"], 2, "its format_version is 2; this release reads up to 1"),
        (["format_version"], None, "it is not a Document"),
        (["pages"], {}, "pages must be a list, not {}"),
        (["pages", 0], {"page": 1}, "pages[0].width is missing"),
        (["tables", 0, "n_rows"], 9, "tables[0].row_roles must have one role for each of the 9 rows"),
        (["tables", 0, "cells", 1, "col"], -1, "tables[0].cells[1] lies outside the 4 rows and 5 columns"),
        (["tables", 0, "cells", 1, "col"], 0, "tables[0].cells[1] overlaps an earlier cell"),
        (["tables", 0, "cells", 1, "parent"], 1, "tables[0].cells[1].parent must be the index of an earlier cell"),
        (["tables", 0, "cells", 1, "bbox"], [1], "tables[0].cells[1].bbox must be four numbers"),
        (["tables", 0, "row_roles", 3], "Totl", "tables[0].row_roles takes header, item, section, carried, total"),
        (["key_values", 2, "value"], "1,436", 'key_values[2].value must be a decimal such as "-1204.50"'),
        (["key_values", 2, "value"], "NaN", "key_values[2].value must be a decimal"),
        (["fields", "invoice_date", "value"], "14/09/26", "fields.invoice_date.value must be a date"),
        (["checks", 0, "passed"], "false", "checks[0].passed must be true or false"),
        (["checks", 0, "cells"], [[0, 99]], "checks[0].cells must be [table, cell] indices"),
    ],
)
def test_malformed_json_is_refused_by_line_and_key(tmp_path, place, value, message):
    data = part = invoice().to_dict()
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    (tmp_path / "a.jsonl").write_text(json.dumps(invoice().to_dict()) + "\n" + json.dumps(data))
    with pytest.raises(InputError) as error:
        read_documents(tmp_path / "a.jsonl")
    assert f"a.jsonl, line 2: {message}" in str(error.value)


def test_a_file_that_is_cut_short_or_missing_is_named(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(invoice().to_dict())[:-9])
    with pytest.raises(InputError, match=r"a\.json: it is not valid JSON"):
        read_documents(tmp_path / "a.json")
    (tmp_path / "a.json").write_text("")
    with pytest.raises(InputError, match="it holds no Document"):
        read_documents(tmp_path / "a.json")
    with pytest.raises(InputError, match=r"b\.json: it cannot be opened"):
        read_documents(tmp_path / "b.json")
