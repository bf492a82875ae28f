"""Corrections, and the downloads and training data that follow from them."""

import json
from datetime import date
from decimal import Decimal
from io import BytesIO
from random import Random
from zipfile import ZipFile

import pypdfium2
import pytest
from PIL import Image
from pydantic import TypeAdapter
from spatial_modernbert.space.cell_parts import followed, with_part
from spatial_modernbert.space.corrections import Correction
from spatial_modernbert.space.downloads import export, training_data
from spatial_modernbert.space.view import document_view

from samples import edited, rows_to_words
from space_samples import EXAMPLES, invoice_pdf, read_job
from spatial_modernbert import Document, InputError, KeyValue, Span, extract
from spatial_modernbert.exports.formats import Format
from spatial_modernbert.training.sets import read_annotations
from test_cli import run

CORRECTION = TypeAdapter(Correction)


@pytest.fixture(scope="module")
def jobs(shipped):
    names = {"bank": "bank-statement.pdf", "annual": "annual-report.pdf", "scanned": "scanned-receipt.jpg"}
    names["example"] = "invoice.pdf"
    read = {key: read_job(shipped, (EXAMPLES / name).read_bytes(), name) for key, name in names.items()}
    return read | {"invoice": read_job(shipped, invoice_pdf())}


@pytest.fixture(autouse=True)
def as_read(jobs):
    for job in jobs.values():
        job.keep_first(0)


@pytest.fixture
def invoice(jobs):
    return jobs["invoice"]


def correct(job, kind, **details):
    return job.correct([CORRECTION.validate_python({"kind": kind, **details})])


def pair_index(job, text):
    return next(index for index, pair in enumerate(job.document.key_values) if pair.text == text)


def retype(job, label, text):
    return correct(job, "pair", pair=job.document.key_values.index(job.document.fields[label]), label=label, text=text)


def failures(job):
    return [check["rule"] for check in job.document.checks if not check["passed"]]


def texts(item):
    return {label: part.text for label, part in item.items()}


@pytest.fixture
def taught(tmp_path):
    """What `train` reads from the saved file: the pages, and the words that each label is taught on."""

    def read(job):
        name, content, _ = training_data([job])
        (tmp_path / name).write_bytes(content)
        pages, words = read_annotations(tmp_path / name), {}
        for page in pages:
            parts = [part | {"label": label} for item in page.line_items for label, part in item.items()]
            for span in [*page.key_values, *parts]:
                words.setdefault(span.get("label"), []).append(
                    " ".join(page.page.words[word] for word in span["words"])
                )
        return pages, words

    return read


def test_a_changed_value_moves_to_the_words_that_print_it(invoice, taught):
    retype(invoice, "invoice_number", "50172")
    field = invoice.document.fields["invoice_number"]
    assert (field.text, field.key) == ("50172", "Customer no.")
    words = taught(invoice)[1]
    assert (words["invoice_number"], words[None]) == (["50172"], ["A-1001"])


def test_a_value_that_is_not_printed_is_exported_but_not_taught(jobs, taught):
    invoice = jobs["example"]
    notes = retype(invoice, "total_amount", "2,000.00")
    assert invoice.document.fields["total_amount"].value == Decimal("2000.00")
    assert invoice.document.tables[-1].to_rows()[-1] == ["Total", "2,000.00"]
    assert failures(invoice) == ["subtotal plus tax equals the total"]
    assert "will not teach" in notes[-1]
    assert training_data([invoice])[2] == [
        'invoice.pdf: the total_amount "2,000.00" is not taught, as it was not found on the pages.'
    ]
    (page,), words = taught(invoice)
    assert words.keys().isdisjoint(("total_amount", "currency"))
    assert "total_amount" not in page.known_labels and "subtotal" in page.known_labels
    assert all(cell.get("label") != "total_amount" for table in page.tables for cell in table["cells"])


def test_a_date_typed_in_another_form_keeps_its_words(invoice, taught):
    assert retype(invoice, "invoice_date", "2026-09-14") == []
    assert invoice.document.fields["invoice_date"].value == date(2026, 9, 14)
    assert taught(invoice)[1]["invoice_date"] == ["14/09/2026"]


def test_two_fields_on_one_word_teach_nothing_until_they_are_parted(invoice, taught):
    retype(invoice, "invoice_date", "24/10/2026")
    assert invoice.document.fields["due_date"].text == "24/10/2026"
    assert taught(invoice)[1].keys().isdisjoint(("invoice_date", "due_date"))
    retype(invoice, "due_date", "14/09/2026")
    (page,), words = taught(invoice)
    assert (words["invoice_date"], words["due_date"], page.known_labels) == (["24/10/2026"], ["14/09/2026"], None)


def test_a_label_has_one_value_and_a_removed_field_is_gone(invoice, taught):
    notes = correct(invoice, "pair", pair=pair_index(invoice, "50172"), label="invoice_number", text="50172")
    assert notes == ['"A-1001" is no longer labelled invoice_number.']
    correct(invoice, "remove pair", pair=pair_index(invoice, "332.80"))
    (page,), words = taught(invoice)
    assert words["invoice_number"] == ["50172"]
    assert "tax_amount" not in {*invoice.document.fields, *words}
    assert all(cell.get("label") != "tax_amount" for table in page.tables for cell in table["cells"])


def test_labels_of_ones_own_are_trained_with_no_further_option(invoice, jobs, tmp_path):
    correct(invoice, "pair", pair=pair_index(invoice, "50172"), label="Customer number", text="50172")
    correct(invoice, "pair", label="berth", area={"page": 1, "bbox": [86, 360, 130, 376]})
    correct(invoice, "column", table=0, col=2, label="day rate")
    assert invoice.document.fields["berth"].text == "7 West"
    name, content, notes = training_data([invoice, jobs["annual"]])
    assert (name, notes) == ("documents.training.jsonl", [])
    (tmp_path / name).write_bytes(content)
    done = run("train", tmp_path / name, "-o", tmp_path / "run", "--steps", "2")
    assert done.exit_code == 0, done.output
    labels = json.loads((tmp_path / "run" / "model" / "config.json").read_text())["labels"]
    assert sorted(labels[-3:]) == ["berth", "customer_number", "day_rate"]


def test_a_cells_text_reaches_its_line_item_its_checks_and_every_download(invoice):
    correct(invoice, "cell", table=0, row=1, col=1, text="7531 kg")
    assert texts(invoice.document.line_items[0]) == {
        "description": "Mooring rope",
        "quantity": "7531",
        "unit": "kg",
        "unit_price": "7.40",
        "amount": "444.00",
    }
    assert failures(invoice) == ["quantity times unit price equals the amount"]
    for form in set(Format) - {Format.XLSX, Format.OVERLAY, Format.DOCUMENTS}:
        name, content = export([invoice], form)
        content = ZipFile(BytesIO(content)).read("invoice.tables-1.csv") if name.endswith(".zip") else content
        assert b"7531" in content, form
    assert b"quantity times unit price" in export([invoice], Format.DOCUMENTS)[1]
    assert (220, 20, 20) in {
        colour for _, colour in Image.open(BytesIO(export([invoice], Format.OVERLAY)[1])).getcolors(1 << 24)
    }


@pytest.mark.parametrize(
    ("part", "old", "new", "expected"),
    [
        ("60", "60 m", "600 m", "600"),
        ("m", "60 m", "600 m", "m"),
        ("60", "60 m", "-60 m", "-60"),
        ("60", "60 m", "1 060 m", "1 060"),
        ("60", "60 m", "60 sq m", "60"),
        ("m", "60 m", "60 sq m", "sq m"),
        ("60", "60 m", "160", "160"),
        ("m", "60 m", "160", ""),
        ("1.5", "1.5kg", "2.5g", "2.5"),
        ("9.00", "$ 9.00", "-$ 9.00", "-$ 9.00"),
        ("9.00", "$ 9.00", "($ 9.00)", "($ 9.00)"),
        ("9,00", "9,00 €", "9,00 € CR", "9,00 € CR"),
        ("9.00", "$ 9.00", "$ 8.00", "8.00"),
        ("6O", "6O m", "60 m", "60"),
        ("4.50", "2x4.50", "3x4.80", "4.80"),
        ("1", "Bolt 10 1", "Bolt 10 7", "7"),
        ("Beeswax", "[1758] Beeswax", "[1758] Beeswax polish", "Beeswax polish"),
        ("Rope, blue 22 mm", "Rope, blue", "Rope, red", "Rope, red 22 mm"),
    ],
)
def test_a_part_of_a_cell_follows_its_own_piece_of_the_text(part, old, new, expected):
    assert followed(Span(text=part, page=1, bbox=[0, 0, 1, 1], confidence=1), old, new) == expected


@pytest.mark.parametrize(
    ("cell", "old", "new", "expected"),
    [
        ("1 x 1.50", "1", "7", "7 x 1.50"),
        ("60m", "60", "70", "70m"),
        ("19 %", "19", "7", "7 %"),
        ("- 9.00", "9.00", "8.00", "8.00"),
        ("2 by 2", "2", "3", None),
    ],
)
def test_a_cell_follows_its_part_where_it_is_sure_which_piece_that_is(cell, old, new, expected):
    assert with_part(cell, old, new) == expected


def test_a_sign_that_is_taken_from_a_part_is_taken_from_its_cell(shipped):
    job = read_job(shipped, invoice_pdf(amount="-444.00"))
    notes = correct(job, "part", item=0, label="amount", text="444.00")
    assert notes == ['The table\'s cell "-444.00" is now "444.00" too.']
    assert (job.document.tables[0].cells[7].value, failures(job)) == (Decimal("444.00"), [])


def test_a_cell_that_was_typed_in_and_its_part_go_on_following_each_other(invoice, taught):
    def both():
        return invoice.document.tables[0].to_rows()[2][3], invoice.document.line_items[1]["amount"].text

    correct(invoice, "cell", table=0, row=2, col=3, text="")
    correct(invoice, "part", item=1, label="amount", text="77.00")
    assert both() == ("77.00", "77.00")
    correct(invoice, "cell", table=0, row=2, col=3, text="78.00")
    assert both() == ("78.00", "78.00")
    correct(invoice, "part", item=1, label="amount", text="79.00")
    assert both() == ("79.00", "79.00")
    correct(invoice, "cell", table=0, row=2, col=3, text="1,038.00")
    assert taught(invoice)[1]["amount"] == ["444.00", "1,038.00", "182.00"]


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_row_that_gets_its_figure_becomes_an_item_in_its_place_however_the_page_lies(shipped, degrees):
    job = read_job(shipped, edited(invoice_pdf(), lambda page: page.set_rotation(degrees)))
    box = job.document.line_items[0]["amount"].bbox
    correct(job, "remove item", item=0)
    correct(job, "cell", table=0, row=1, col=3, text="")
    assert correct(job, "cell", table=0, row=1, col=3, text="444.00") == ["Its row became a line item."]
    assert [item["amount"].text for item in job.document.line_items] == ["444.00", "1,038.00", "182.00"]
    assert job.document.line_items[0]["amount"].bbox == box
    correct(job, "part", item=0, label="amount", text="182.00")  # which only another row prints
    assert job.document.line_items[0]["amount"].bbox == box


def test_a_currency_follows_the_total_that_it_was_taken_from(invoice):
    invoice.document.tables = invoice.document.tables[:1]
    retype(invoice, "total_amount", "€1,996.80")
    assert invoice.document.fields["currency"].text == "€"


def test_a_second_value_that_the_model_gave_a_fields_label_is_not_taught_as_that_field(invoice, taught):
    pairs = invoice.document.key_values
    pairs[pair_index(invoice, "50172")].label = "invoice_number"
    berth = invoice.printed.within(1, [50, 360, 130, 376])
    pairs.append(KeyValue(text="Berth 7 West", label="vendor_name", confidence=0.6, **vars(berth)))
    (page,), words = taught(invoice)
    assert (words["invoice_number"], words[None]) == (["A-1001"], ["50172"])
    assert "Berth 7 West" not in words.get("vendor_name", ())
    assert "vendor_name" not in page.known_labels and "invoice_number" in page.known_labels


def test_the_type_other_takes_away_all_labels_unless_some_are_the_users_own(jobs, invoice, taught):
    correct(jobs["bank"], "type", document_type="other")
    pages, words = taught(jobs["bank"])
    assert {*words, *(cell.get("label") for page in pages for cell in page.tables[0]["cells"])} == {None}
    correct(invoice, "column", table=0, col=2, label="day rate")
    correct(invoice, "type", document_type="other")
    assert invoice.document.fields["invoice_number"].text == "A-1001"
    assert list(invoice.document.line_items[0]) == ["description", "quantity", "unit", "day_rate", "amount"]


def test_a_typed_value_settles_itself_and_none_of_its_ambiguous_neighbours(shipped):
    rows = [["Ort", "Tag", "Menge"], ["Kiel", "03/04/2026", "1.234"], ["Ulm", "05/06/2026", "2.345"]]
    rows += [["Jena", "07/08/2026", "3.456"]]
    job = read_job(shipped, json.dumps(rows_to_words(rows)).encode())
    correct(job, "cell", table=0, row=1, col=1, text="25/03/2026")
    correct(job, "cell", table=0, row=1, col=2, text="1234.00")
    values = [cell.value for cell in job.document.tables[0].cells[3:9]]
    assert values == ["Kiel", date(2026, 3, 25), Decimal("1234.00"), "Ulm", None, None]


def test_confirming_a_field_of_one_invoice_leaves_the_next_invoices_alone(shipped, taught):
    both, file = pypdfium2.PdfDocument(invoice_pdf()), BytesIO()
    both.import_pages(pypdfium2.PdfDocument(invoice_pdf("Z-2002")))
    both.save(file)
    job = read_job(shipped, file.getvalue())
    retype(job, "invoice_number", "A-1001")
    assert taught(job)[1]["invoice_number"] == ["A-1001", "Z-2002"]
    assert [pair.text for pair in job.document.key_values if pair.label == "invoice_number"] == ["A-1001", "Z-2002"]


def test_a_cleared_cell_can_be_filled_again(invoice, taught):
    correct(invoice, "cell", table=0, row=2, col=3, text="")
    assert "amount" not in invoice.document.line_items[1]
    assert correct(invoice, "cell", table=0, row=2, col=3, text="1,038.00") == []
    assert failures(invoice) == []
    assert taught(invoice)[1]["amount"] == ["444.00", "1,038.00", "182.00"]


def test_clearing_a_cell_keeps_the_tree_of_the_others(jobs):
    correct(jobs["annual"], "cell", table=0, row=4, col=1, text="")
    assert jobs["annual"].document.tables[0].row_paths()[8] == ("Ports", "Container terminals")


def test_swapped_columns_swap_their_line_items_on_every_page(jobs, taught):
    statement = jobs["bank"]
    assert correct(statement, "column", table=0, col=2, label="credit") == [
        "Column 4 was the credit, and now has no label."
    ]
    correct(statement, "column", table=0, col=3, label="debit")
    items = statement.document.line_items
    assert (len(items), items[0]["debit"].text, items[-1]["debit"].value) == (76, "1,382.11", Decimal("389.60"))
    pages, words = taught(statement)
    assert (words["debit"][0], words["credit"][0]) == ("1,382.11", "121.78")
    headers = [cell["label"] for page in pages for cell in page.tables[0]["cells"] if cell["text"] == "Paid in"]
    assert headers == ["debit"] * 3


def test_labelled_columns_make_line_items_and_a_wrong_item_can_go(jobs):
    report = jobs["annual"]
    correct(report, "column", table=0, col=0, label="description")
    correct(report, "column", table=0, col=1, label="amount")
    correct(report, "remove item", item=0)
    assert [texts(item) for item in report.document.line_items[:2]] == [
        {"description": "Freight", "amount": "268.4"},
        {"description": "Container terminals", "amount": "194.0"},
    ]
    assert report.document.tables[0].to_rows()[4][:2] == ["Passengers", "412.6"]


def test_a_part_moves_within_its_row_and_leaves_the_table_as_printed(invoice):
    assert 'The table still has "444.00"' in correct(invoice, "part", item=0, label="amount", text="7.40")[0]
    item = invoice.document.line_items[0]
    assert item["amount"].bbox == item["unit_price"].bbox
    assert invoice.document.tables[0].to_rows()[1][3] == "444.00"


def test_a_misread_digit_of_a_scan_is_mended_in_place_though_the_page_prints_that_figure(jobs):
    receipt = jobs["scanned"]
    before = receipt.document.line_items[0]["amount"].bbox, receipt.document.fields["tax_amount"].bbox
    correct(receipt, "part", item=0, label="amount", text="6.47")
    retype(receipt, "tax_amount", "6.49")
    amount, tax = receipt.document.line_items[0]["amount"], receipt.document.fields["tax_amount"]
    assert ((amount.bbox, tax.bbox), tax.text) == (before, "6.49")
    assert receipt.document.tables[0].to_rows()[1] == ["WOOD GLUE 500ML", "1", "6.49", "6.47"]


@pytest.mark.parametrize(
    ("correction", "message"),
    [
        ({"kind": "pair", "label": "<b>", "text": "7"}, "A label starts with a letter"),
        ({"kind": "pair", "label": "quantity", "text": "7"}, "a field cannot have it"),
        ({"kind": "pair", "label": "berth", "area": {"page": 1, "bbox": [0, 0, 5, 5]}}, "No word was read"),
        ({"kind": "pair", "label": "berth", "area": {"page": 1, "bbox": [0, 220, 600, 240]}}, "in a line item"),
        ({"kind": "cell", "table": 0, "row": 9, "col": 0, "text": "7"}, "There is no row 10"),
    ],
)
def test_a_bad_correction_changes_nothing(invoice, correction, message):
    before = invoice.document.to_dict()
    with pytest.raises(InputError, match=message):
        correct(invoice, **correction)
    assert (invoice.document.to_dict(), invoice.corrections) == (before, [])


def test_the_json_download_is_what_extract_gives_until_it_is_corrected(jobs, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert json.loads(export([jobs["bank"]], Format.JSON)[1]) == extract("bank-statement.pdf").to_dict()


def random_correction(random, job):
    document = job.document
    spans, table = list(document.spans()), random.randrange(len(document.tables))
    text = random.choice([random.choice(spans).text, random.choice(spans).text, "12.50", "Odd words", ""])
    field = random.choice(["total_amount", "invoice_date", "vendor_name", "currency", "discount", "own", None])
    column = random.choice(["amount", "description", "quantity", "unit", "debit", "discount", "own", None])
    pair, item = (random.randrange(len(own) or 1) for own in (document.key_values, document.line_items))
    row, col = (random.randrange(size) for size in (document.tables[table].n_rows, document.tables[table].n_cols))
    picked = random.choice(spans)
    return random.choice(
        [
            {"kind": "pair", "pair": random.choice([pair, pair, None]), "label": field, "text": text},
            {"kind": "pair", "pair": pair, "label": field, "area": {"page": picked.page, "bbox": picked.bbox}},
            {"kind": "remove pair", "pair": pair},
            *[{"kind": "cell", "table": table, "row": row, "col": col, "text": text}] * 2,
            {"kind": "column", "table": table, "col": col, "label": column},
            {"kind": "part", "item": item, "label": column or "amount", "text": text},
            {"kind": "remove item", "item": item},
            *[{"kind": "type", "document_type": random.choice(["other", "invoice"])}] * (random.random() < 0.2),
        ]
    )


@pytest.mark.parametrize("seed", range(9))
def test_any_corrections_leave_a_sound_document_that_trains_and_can_be_undone(jobs, taught, seed):
    random = Random(seed)
    job = jobs[["invoice", "scanned", "example", "annual", "bank"][seed % 5]]
    states = [job.document.to_dict()]
    while len(states) < 13:
        try:
            correct(job, **random_correction(random, job))
        except InputError:
            continue
        states.append(job.document.to_dict())
        assert Document.from_dict(states[-1]) == job.document
        assert all(
            label == span.label
            for own in (job.document.fields, *job.document.line_items)
            for label, span in own.items()
        )
    document_view(job.document, job.printed)
    taught(job)
    job.keep_first(kept := random.randrange(13))
    assert job.document.to_dict() == states[kept]
