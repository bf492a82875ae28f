"""Annotations of every kind to the pages that train a model, and those that are refused."""

import copy
import gzip
import json

import datasets
import numpy as np
import pytest

from samples import ORDER_ROWS, draw_nothing, draw_rows, make_pdf, rows_to_words
from spatial_modernbert import InputError, extract, read_annotations
from spatial_modernbert.inference.pdf_reader import open_pdf
from spatial_modernbert.metric import score
from spatial_modernbert.training.dataset_rows import tags_to_entities
from spatial_modernbert.training.generator import draw_pdf, generate_page
from spatial_modernbert.training.sources import open_source, read_records
from test_cli import run

SLIP = rows_to_words([["Ship:", "Anna"], ["Berth:", "12"], ["Crew:", "12"]])
PAIR = {"label": "vessel", "words": [1], "key_words": [0]}
GOOD = SLIP | {"id": "a", "key_values": [PAIR]}
CELLS = [{"row": 0, "col": 0, "words": [0]}, {"row": 0, "col": 1, "words": [1]}]


@pytest.fixture(scope="module")
def extracted(report_pdf):
    return extract(report_pdf.with_name("invoice.pdf"), words=True).to_dict()


@pytest.fixture
def invoice(extracted):
    return json.loads(json.dumps(extracted))


def said(page, words):
    return " ".join(page.page.words[word] for word in words)


def taught(annotations):
    pages = read_annotations(annotations)
    return {pair["label"]: said(page, pair["words"]) for page in pages for pair in page.key_values if pair.get("label")}


def pair_of(document, label):
    return next(pair for pair in document["key_values"] if pair["label"] == label)


@pytest.mark.parametrize("seed", range(4))
def test_a_document_gives_the_model_what_its_file_does(seed, processor):
    pdf = draw_pdf([generate_page(seed, business_share=seed % 2)])
    (annotated,) = read_annotations(extract(pdf, words=True))
    with open_pdf(pdf) as pages:
        wanted = processor.encode(pages[0].upright())
    got = processor.encode(annotated.page, **annotated.truth)
    assert np.array_equal(got["input_ids"], wanted["input_ids"]) and np.array_equal(got["traits"], wanted["traits"])
    assert np.allclose(got["anchors"], wanted["anchors"], atol=0.02, rtol=0.002)  # boxes are rounded


def test_a_scan_trains_as_level_as_it_is_read(report_pdf):
    document = extract(report_pdf.with_name("invoice.jpg"), words=True)
    old = document.to_dict()
    del old["pages"][0]["level"]  # as release 0.3 wrote it
    annotated, estimated = read_annotations([document, old])
    assert np.abs(np.ptp(estimated.page.boxes[:, 1] - annotated.page.boxes[:, 1])) < 0.4 * annotated.page.text_height
    words = [document.pages[0].words.index(word) for word in ("RP-220", "444.00")]
    shown, level = (np.ptp(np.array(boxes)[words, 3]) for boxes in (document.pages[0].boxes, annotated.page.boxes))
    assert level < 6 < 15 < shown


def test_a_document_teaches_its_fields_items_and_title(invoice, report_pdf):
    labels = taught(invoice)
    assert labels["total_amount"] == "£1,996.80" and "currency" not in labels
    (page,) = read_annotations(invoice)
    assert [said(page, item["amount"]["words"]) for item in page.line_items] == ["444.00", "1,038.00", "182.00"]
    report = extract(report_pdf, words=True)
    report.tables[0].title = "Harbour Light Ferries: cash flow"
    (page,) = read_annotations(report)
    assert said(page, page.tables[0]["title_words"]) == report.tables[0].title


def test_key_values_decide_where_fields_were_left_as_extracted(invoice):
    pair_of(invoice, "po_number")["label"] = "job_number"
    pair_of(invoice, "due_date")["label"] = None
    labels = taught(invoice)
    assert labels["job_number"] == "PO-88213" and labels.keys().isdisjoint({"po_number", "due_date"})


@pytest.mark.parametrize("label", ["customer_number", "invoice_number"])
@pytest.mark.parametrize("as_text", [True, False])
def test_a_field_that_was_added_or_changed_counts(invoice, label, as_text):
    words = [invoice["pages"][0]["words"].index("50172")]
    invoice["fields"][label] = (
        "50172" if as_text else invoice["fields"]["invoice_number"] | {"words": words, "text": ""}
    )
    (page,) = read_annotations(invoice)
    (pair,) = [pair for pair in page.key_values if pair.get("label") == label]
    assert said(page, pair["words"]) == "50172"


def test_a_changed_text_whose_words_stayed_is_refused_but_a_mended_misreading_is_not(invoice):
    pair_of(invoice, "invoice_number")["text"] = "HL-2026-0418"
    assert taught(invoice)["invoice_number"] == "HL-2026-0417"
    pair_of(invoice, "invoice_number")["text"] = "50172"
    with pytest.raises(InputError, match=r"has the text '50172', but its words are 'HL-2026-0417'.*set \"words\" to"):
        read_annotations(invoice)


def test_a_joined_table_is_taught_as_each_page_prints_it():
    def draw(rows):
        return lambda canvas: draw_rows(canvas, [ORDER_ROWS[0], *rows], top=760, rule=756)

    rows = [[f"Bolt M{size}", "2", "1.50", "3.00"] for size in range(50)]
    pdf = make_pdf(draw(rows[:44]), draw(rows[44:]), draw_nothing)
    joined, apart = (extract(pdf, words=True, join=join) for join in (True, False))
    assert (len(joined.tables), len(apart.tables)) == (1, 2)

    def texts(document):
        pages = read_annotations(document)
        return [[said(page, cell["words"]) for cell in page.tables[0]["cells"]] for page in pages]

    assert texts(joined) == texts(apart)
    assert texts(joined)[1][:5] == [*ORDER_ROWS[0], "Bolt M44"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"key_values": [PAIR | {"words": [6]}]}, r"key_values\[0\].words points at word 6, but the page has 6 words"),
        ({"key_values": [PAIR | {"words": [-1]}]}, "points at word -1"),
        ({"key_values": [PAIR | {"words": ["Anna"]}]}, "points at word 'Anna'"),
        ({"key_values": [PAIR | {"key_words": [9]}]}, "key_words points at word 9"),
        ({"key_values": [PAIR | {"words": []}]}, r"key_values\[0\] points at no word"),
        ({"key_values": [{"label": "vessel", "text": "Anna"}]}, "points at no word"),
        ({"key_values": [PAIR | {"page": 2}]}, "is on page 2, which the record does not have"),
        ({"key_values": [PAIR | {"label": 3}]}, "label must be a name"),
        ({"key_values": {"vessel": "Anna"}}, "key_values must be a list"),
        ({"key_values": None}, "it annotates nothing"),
        ({"line_items": [{"amount": {"words": [8]}}]}, r"line_items\[0\].amount.words points at word 8"),
        ({"fields": {"port": "Oslo"}}, "fields.port points at no word: 'Oslo'"),
        ({"fields": {"size": "12"}}, "fields.size: '12' may be in more than one place"),
        ({"tables": [{"cells": [*CELLS, {"row": 1, "col": 0, "words": [7]}]}]}, r"cells\[2\].words points at word 7"),
        ({"tables": [{"cells": [{"row": 0, "col": 0, "text": "Ship:"}]}]}, r"tables\[0\] points at no word"),
        ({"tables": [{"cells": [CELLS[0] | {"row": -1}]}]}, "row must be a whole number from 0"),
        ({"tables": [{"cells": [CELLS[0] | {"col_span": 0}]}]}, "col_span must be a whole number from 1"),
        ({"tables": [{"cells": [CELLS[0] | {"kind": "head"}]}]}, "kind takes column_header"),
        ({"tables": [{"cells": [CELLS[0] | {"parent": 4}]}]}, "parent must be the index of a cell"),
        ({"document_type": "waybill"}, "document_type takes invoice"),
        ({"boxes": [[0, 0, 1, 1]]}, "6 words but 1 boxes"),
        ({"bold": [True]}, '1 entries in "bold"'),
        ({"pdf": "gone.pdf"}, "gone.pdf: it cannot be opened"),
        ({"format_version": 9}, "Upgrade spatial-modernbert"),
        ({"key_values": None, "entities": [{"words": [1]}]}, r'entities\[0\] needs a "label"'),
        ({"key_values": None, "entities": [PAIR], "links": [[0, 1]]}, r"links\[0\] must be the indices"),
        ({"key_values": None, "fields": ["Anna"]}, '"fields" must be an object'),
    ],
)
def test_a_bad_annotation_is_refused_by_its_file_and_record(tmp_path, change, cause):
    (tmp_path / "slips.jsonl").write_text(f"{json.dumps(GOOD)}\n{json.dumps(GOOD | change | {'id': 'b'})}\n")
    with pytest.raises(InputError, match=rf"slips.jsonl, record b: .*{cause}"):
        read_annotations(tmp_path)


def test_a_result_without_words_says_how_to_get_them(report_pdf):
    with pytest.raises(
        InputError, match=r"record 1: its pages have no words\. Extract the document again with --words"
    ):
        read_annotations(extract(report_pdf))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(GOOD, indent=2).encode("utf-16")),
        ("A.JSON", json.dumps([GOOD]).encode("utf-8-sig")),
        ("deep/a.jsonl", b"\r\n" + json.dumps(GOOD).encode() + b"\r\n\r\n"),
        ("train.jsonl.gz", gzip.compress(json.dumps(GOOD).encode())),
        ("train/a.json", json.dumps(GOOD).encode()),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    assert taught(tmp_path) == taught(tmp_path / name) == {"vessel": "Anna"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", b"", "it holds no annotations"),
        ("values.csv", b"", "To use values.csv, name that file"),
        ("a.jsonl", b"\n", "it holds no records"),
        ("dev.jsonl", b"{}", "it has no train split, only dev"),
        ("a.jsonl", b"[3]", "a.jsonl, record 1: it must be an object"),
        ("a.jsonl.gz", gzip.compress(b"\n{oops", mtime=0), "a.jsonl.gz: it is not valid JSON.*line 2"),
        ("train.jsonl.gz", b"plain", "train.jsonl.gz: Not a gzipped file"),
        ("a.parquet", b"plain", "it cannot be (opened|read)"),
    ],
)
def test_an_empty_or_damaged_set_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_annotations(tmp_path)


@pytest.mark.parametrize(
    ("names", "train", "dev"),
    [
        ("a test", "a test", "a test"),
        ("a dev/b", "a", "dev/b"),
        ("Train/a Test/b Val/c", "Train/a", "Val/c"),
        ("data/train-00000 data/validation-00000 more", "data/train-00000 more", "data/validation-00000"),
        ("a recipe model/config run/recipe run/stage-1/checkpoint-2/config .hidden/b", "a", "a"),
    ],
)
def test_a_folders_files_go_to_their_splits(tmp_path, names, train, dev):
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.json").write_text(json.dumps(GOOD | {"id": name}))
    read = [" ".join(record["id"] for record in read_records(tmp_path, split)) for split in ("train", "dev")]
    assert read == [train, dev]


def test_linked_folders_are_read_and_a_mix_with_parquet_is_refused(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/a.json").write_text(json.dumps(GOOD))
    (tmp_path / "set").mkdir()
    (tmp_path / "set/link").symlink_to(tmp_path / "own")
    assert len(read_annotations(tmp_path / "set")) == len(read_annotations(tmp_path)) == 1
    (tmp_path / "rows.parquet").touch()
    with pytest.raises(InputError, match=r"both rows\.parquet and a\.json"):
        read_annotations(tmp_path)


def test_a_null_takes_a_field_or_a_part_away_or_leaves_pairs_untaught(invoice):
    invoice["fields"]["po_number"] = invoice["line_items"][0]["item_code"]["label"] = None
    pair_of(invoice, "total_amount")["label"] = None
    assert taught(invoice).keys().isdisjoint({"po_number", "total_amount", "currency"})
    assert ["item_code" in item for item in read_annotations(invoice)[0].line_items] == [False, True, True]
    (page,) = read_annotations(invoice | {"key_values": None})
    assert (page.key_values, page.line_items, len(page.tables)) == (None, None, 2)


def test_pairs_say_nothing_of_items_that_are_not_annotated_nor_items_of_pairs(invoice):
    (page,) = read_annotations(invoice | {"line_items": None})
    assert "iban" in page.known_labels and "amount" not in page.known_labels
    (page,) = read_annotations(SLIP | {"line_items": [{"quantity": {"words": [3]}}]})
    assert (page.known_labels, page.labels()) == (["quantity"], {"quantity"})


def test_a_written_field_takes_its_words_from_the_models_spans(invoice):
    invoice["fields"] |= {"postcode": "PL1 3QT", "spare": "fender"}
    labels, (page,) = taught(invoice), read_annotations(invoice)
    assert (labels["postcode"], labels["vendor_address"]) == ("PL1 3QT", "8 Chandlers Row Plymouth")
    assert (labels["spare"], said(page, page.line_items[1]["description"]["words"])) == ("fender", "Dock")


def test_choosing_one_of_two_values_unlabels_the_other(invoice):
    next(pair for pair in invoice["key_values"] if pair["text"] == "50172")["label"] = "invoice_number"
    invoice["fields"]["invoice_number"] = "50172"
    (page,) = read_annotations(invoice)
    assert [said(page, pair["words"]) for pair in page.key_values if pair.get("label") == "invoice_number"] == ["50172"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda own: own["fields"].update(job="50172", berth="50172"), "job and berth both have the word '50172'"),
        (lambda own: own["fields"].update(job=own["fields"]["iban"] | {"label": "job"}), "in no entry of key_values"),
        (lambda own: own["line_items"][0]["item_code"].update(label="hsn"), "item_code has the label 'hsn'"),
        (lambda own: own["tables"][0]["cells"][1].update(col=0), r"cells\[1\] has the place of cells\[0\]"),
        (lambda own: own["tables"][0]["cells"][1].update(own["tables"][0]["cells"][0], col=1), "has the word of"),
        (lambda own: own.update(known_labels="iban"), "must be a list"),
    ],
)
def test_a_correction_that_may_mean_two_things_is_refused(invoice, edit, cause):
    edit(invoice)
    with pytest.raises(InputError, match=cause):
        read_annotations(invoice)


@pytest.mark.parametrize("seed", range(8))
def test_a_result_as_it_came_is_taught_as_it_is(seed):
    document = extract(draw_pdf([generate_page(seed + 50, business_share=1)]), words=True)
    (page,) = read_annotations(document)
    wanted = {(pair.label, *pair.words) for pair in document.key_values if pair.label != "currency"}
    assert {
        (pair.get("label"), *pair["words"]) for pair in page.key_values if pair.get("label") != "currency"
    } == wanted


@pytest.mark.parametrize(
    "edit",
    [
        lambda own, words: own["fields"].update(invoice_number="50172"),
        lambda own, words: own["fields"].update(invoice_number={"page": 1, "words": words}),
        lambda own, words: own["fields"]["invoice_number"].update(words=words, text="50172"),
        lambda own, words: pair_of(own, "invoice_number").update(words=words, text="50172"),
    ],
)
def test_a_correction_counts_in_the_scores_wherever_it_was_made(extracted, invoice, tmp_path, edit):
    edit(invoice, [invoice["pages"][0]["words"].index("50172")])
    (tmp_path / "invoice.json").write_text(json.dumps(invoice))
    for scores in (json.loads(run("evaluate", tmp_path).stdout), score([extracted], [invoice])):
        assert [label for label, share in scores["exact_match_by_label"].items() if not share] == ["invoice_number"]


def test_a_changed_text_counts_in_the_scores_on_either_side(extracted, invoice, report_pdf):
    invoice["fields"]["invoice_number"]["text"] = "HL-2026-0418"
    for sides in ([extracted], [invoice]), ([invoice], [extracted]):
        assert score(*sides)["exact_match_by_label"]["invoice_number"] == 0
    plain, truth = (extract(report_pdf.with_name("invoice.pdf")).to_dict() for _ in range(2))
    truth["fields"]["invoice_number"] |= {"text": "HL-2026-0418", "value": "HL-2026-0418"}
    with pytest.raises(ValueError, match="Correct both"):
        score([plain], [truth])


def test_a_moved_part_loses_its_old_value(extracted, invoice):
    invoice["line_items"][0]["amount"].update(words=[invoice["pages"][0]["words"].index("7.40")], text="7.40")
    assert score([extracted], [invoice])["line_item_recall"] == pytest.approx(2 / 3)


def test_an_entity_may_be_renamed_away(tmp_path):
    entities = [{"label": "other", "words": [0]}, {"label": "iban", "words": [1]}]
    (tmp_path / "a.json").write_text(json.dumps(SLIP | {"entities": entities}))
    assert taught(open_source(tmp_path).renaming({"other": ""})) == {"iban": "Anna"}
    assert json.loads(run("evaluate", tmp_path, "--rename", "other=").stdout)["exact_match_by_label"] == {"iban": 0}


def test_labels_are_renamed_or_left_out(invoice):
    source = open_source(invoice).renaming({"po_number": "job", "iban": "", "item_code": "sku"})
    (page,) = read_annotations(source)
    assert {"job", "sku"} <= page.labels() and page.labels().isdisjoint({"po_number", "iban", "item_code"})


def test_tags_of_any_scheme_give_entities():
    def spans(tags):
        return sorted((entity["label"], entity["words"]) for entity in tags_to_entities(tags.split()))

    assert spans("B-a I-a B-a O I-b") == [("a", [0, 1]), ("a", [2]), ("b", [4])]
    assert spans("S-a B-a E-a a a b") == [("a", [0]), ("a", [1, 2]), ("a", [3, 4]), ("b", [5])]
    assert spans("B-a B-b IB-a I-a") == [("a", [0, 2, 3]), ("b", [1])]


@pytest.mark.parametrize("kept", ["in memory", "on disk", "as parquet"])
def test_a_token_classification_dataset_is_read(tmp_path, kept):
    rows = datasets.Dataset.from_dict(
        {"tokens": [SLIP["words"]], "bboxes": [SLIP["boxes"]], "ner_tags": [[0, 1] + [0] * 4]}
    )
    rows = rows.cast_column("ner_tags", datasets.List(datasets.ClassLabel(names=["O", "B-vessel"])))
    if kept == "on disk":
        datasets.DatasetDict(train=rows, validation=rows).save_to_disk(tmp_path)
    elif kept == "as parquet":
        rows.to_parquet(tmp_path / "rows.parquet")
        assert taught(tmp_path / "rows.parquet") == {"vessel": "Anna"}
    assert taught(rows if kept == "in memory" else tmp_path) == {"vessel": "Anna"}


def test_documents_that_went_through_arrow_teach_the_same(invoice, report_pdf, processor):
    documents = [invoice, extract(report_pdf, words=True).to_dict()]
    plain, through = (
        read_annotations(own) for own in (copy.deepcopy(documents), datasets.Dataset.from_list(documents))
    )
    for one, other in zip(plain, through, strict=True):
        wanted, got = (processor.encode(page.page, **page.truth) for page in (one, other))
        assert wanted.keys() == got.keys() and all(np.array_equal(got[name], wanted[name]) for name in wanted)


def test_evaluate_scores_a_folder_of_corrected_documents(invoice, tmp_path):
    pair_of(invoice, "po_number")["label"] = "payment_reference"
    (tmp_path / "invoice.json").write_text(json.dumps(invoice))
    scores = json.loads(run("evaluate", tmp_path).stdout)
    assert (scores["teds"], scores["line_item_f1"], scores["exact_match_by_label"]["payment_reference"]) == (1, 1, 0)
    assert scores["exact_match"] == pytest.approx(1 - 1 / scores["fields"])
