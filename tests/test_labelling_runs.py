"""Running `label` again: after a kill, with other files, or in a folder that holds the user's work."""

import json
import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import worker_samples
from hub_stand_in import HubStandIn, Repo
from labelling_samples import pages_in, read_rows, write_order
from samples import ORDER_ROWS, draw_nothing, draw_rows, make_pdf, rows_to_words
from spatial_modernbert import InputError
from spatial_modernbert.inference import finding, words_reader
from spatial_modernbert.inference.page import Page
from spatial_modernbert.inference.pdf_reader import PdfPages
from spatial_modernbert.labelling import dataset, stamp
from spatial_modernbert.labelling.dataset import PAGES, DatasetFolder
from spatial_modernbert.labelling.files import InputFile
from spatial_modernbert.labelling.journal import NAME, Journal, open_journal
from spatial_modernbert.labelling.labeller import StepReader
from spatial_modernbert.labelling.schema import SCHEMA
from spatial_modernbert.loading import CHECKPOINT
from test_cli import run

KILLED_AT_PAGE_4 = """
import os, signal
from spatial_modernbert.cli import main
from spatial_modernbert.inference import finding as module
from spatial_modernbert.labelling import journal
from worker_samples import without_workers

find, journal.SAVE_EVERY = module.find, 0
module.find = lambda *given: os.kill(os.getpid(), signal.SIGKILL) if given[2].number == 4 else find(*given)
with without_workers():
    main()
"""
BOTH = [("docs/a.pdf", 1), ("docs/b.pdf", 1), ("docs/b.pdf", 2)]


@pytest.fixture(autouse=True)
def asked(tmp_path, monkeypatch):
    """The number of each page that the model is run on."""
    monkeypatch.chdir(tmp_path)
    write_order("docs/a.pdf")
    write_order("docs/b.pdf", 2, "Rivet")
    numbers, find = [], finding.find
    monkeypatch.setattr(finding, "find", lambda *given: numbers.append(given[2].number) or find(*given))
    return numbers


def label(*inputs, output="labels"):
    return run("label", *(inputs or ["docs"]), "-o", output)


def contents(folder="labels"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and NAME not in path.name}


@pytest.mark.skipif(os.name != "posix", reason="SIGKILL")
def test_a_run_killed_inside_a_file_goes_on_from_that_page(asked):
    Path("docs/c.pdf").write_bytes(make_pdf(draw_rows, draw_nothing, draw_rows, draw_rows, draw_rows))
    command = [sys.executable, "-c", KILLED_AT_PAGE_4, "label", "docs", "-o", "labels"]
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    killed = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert contents() == {}
    shutil.copytree(CHECKPOINT, "renamed", copy_function=os.symlink)
    Path("renamed/more.safetensors").write_bytes(b"weights")
    assert "labelled by another model" in label("docs", "--model", "renamed").stderr
    assert label().stdout == "labels: files labelled: 1, done before: 2; pages in all: 8\n"
    assert asked == [4, 5]
    label(output="whole")
    assert read_rows() == read_rows("whole")


@pytest.mark.parametrize(("owner", "step"), [(dataset, "place"), (os, "fsync"), (Journal, "clear")])
def test_a_run_that_dies_while_it_merges_leaves_whole_rows_and_no_work_to_repeat(asked, monkeypatch, owner, step):
    def after_copy(*given):
        if len(asked) == 3 and given[-1] != "steps" and not Path("died").exists():
            shutil.copytree("labels", "died")  # as a kill at this moment would leave it
        return original(*given)

    label("docs/a.pdf")
    original = getattr(owner, step)
    monkeypatch.setattr(owner, step, after_copy)
    label()
    assert [path.as_posix() for path in Path("died").rglob("*.parquet")] == [f"died/{PAGES}"]
    assert pages_in("died") == (BOTH if step == "clear" else BOTH[:1])
    label(output="died")
    assert (read_rows("died"), len(asked)) == (read_rows(), 3)
    assert sorted(path.name for path in contents("died")) == ["README.md", Path(PAGES).name]


def test_ctrl_c_leaves_the_finished_files_in_the_dataset(monkeypatch):
    def interrupted(*given):
        if "Rivet" in given[2].words:
            raise KeyboardInterrupt
        return find(*given)

    find = finding.find
    monkeypatch.setattr(finding, "find", interrupted)
    assert label().exit_code == 130
    assert pages_in() == BOTH[:1]


@pytest.mark.skipif(os.name != "posix", reason="SIGSEGV")
def test_a_file_that_crashes_the_pdf_library_costs_only_itself():
    write_order("docs/a1-crash.pdf", 1, "Gasket")
    process = worker_samples.start("label", "docs", "-o", "labels")
    assert process.communicate(timeout=200)[1].startswith("docs/a1-crash.pdf: it crashed the process reading it")
    assert (process.returncode, pages_in()) == (1, BOTH)


def test_a_run_that_adds_nothing_writes_nothing_and_needs_no_pytorch():
    label()
    written = Path("labels", PAGES).stat().st_mtime_ns
    code = "import sys; sys.modules['torch'] = None; from spatial_modernbert.cli import main; main()"
    command = [sys.executable, "-c", code, "label", Path("docs").resolve(), "a.pdf", "-o", "../labels"]
    assert subprocess.check_output(command, cwd="docs", text=True).endswith("0, done before: 2; pages in all: 3\n")
    assert Path("labels", PAGES).stat().st_mtime_ns == written


def test_new_and_changed_files_are_labelled_and_a_deleted_ones_rows_stay(asked):
    label()
    Path("docs/a.pdf").unlink()
    write_order("docs/b.pdf", 1, "Gasket")
    write_order("docs/c.pdf", 1, "Spring")
    asked.clear()
    label()
    products = {row["source"]: row["tables"][0]["cells"][4]["text"] for row in read_rows()}
    assert products == {"docs/a.pdf": "Hex bolt M8", "docs/b.pdf": "Gasket", "docs/c.pdf": "Spring"}
    assert (len(read_rows()), asked) == (3, [1, 1])


def test_a_moved_file_keeps_its_rows_and_a_copy_gets_its_own(asked):
    label()
    Path("docs").rename("2026")
    label("2026")
    assert (pages_in(), len(asked)) == ([("2026/a.pdf", 1), ("2026/b.pdf", 1), ("2026/b.pdf", 2)], 3)
    Path("2026/a.pdf").replace("2026/b.pdf")
    shutil.copy("2026/b.pdf", "2026/copy.pdf")
    label("2026")
    assert sorted(row["id"] for row in read_rows()) == ["../2026/b.pdf#1", "../2026/copy.pdf#1"]


def test_files_of_one_name_in_two_working_folders_are_both_kept(monkeypatch):
    write_order("more/a.pdf", 1, "Gasket")
    for folder in (Path("docs").resolve(), Path("more").resolve()):
        monkeypatch.chdir(folder)
        label("a.pdf", output="../labels")
    assert sorted(row["id"] for row in read_rows("../labels")) == ["../docs/a.pdf#1", "../more/a.pdf#1"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf_8_is_labelled_once(asked):
    write_order(os.fsdecode(b"old/caf\xe9.pdf"))
    assert [label("old").exit_code, label("old").exit_code, len(asked)] == [0, 0, 1]
    assert pages_in() == [("old/caf\\xe9.pdf", 1)]


def test_bad_files_are_named_and_tried_again_and_the_rest_is_kept():
    Path("docs/bad.pdf").write_bytes(b"%PDF-1.4 no more")
    Path("docs/locked.pdf").write_bytes(make_pdf(draw_rows, encrypt="secret"))
    result = label("docs", "missing.pdf")
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == [
        "docs/bad.pdf",
        "docs/locked.pdf",
        "missing.pdf",
    ]
    assert (result.exit_code, pages_in()) == (1, BOTH)
    assert label("docs", "--password", "secret").exit_code == 1
    assert pages_in() == [*BOTH, ("docs/locked.pdf", 1)]


def test_a_bad_page_comes_first_and_is_labelled_once_it_can_be_read(asked, monkeypatch):
    def with_own_numbers(number, read):  # as an OCR file has
        return Page.unreadable(7, 0, 0, "it is damaged") if number == 2 and is_bad else numbered(number + 5, read)

    Path("two.json").write_text(json.dumps({"pages": [rows_to_words(ORDER_ROWS)] * 2}))
    numbered, is_bad = words_reader.page_or_error, True
    monkeypatch.setattr(words_reader, "page_or_error", with_own_numbers)
    for _ in range(2):
        result = label("two.json")
        assert (result.exit_code, result.stderr, asked) == (1, "two.json, page 7: it is damaged\n", [6])
    first = read_rows()[0]
    assert [first[key] for key in ("page", "error", "confidence", "tables")] == [7, "it is damaged", 0, None]
    is_bad = False
    assert label("two.json").exit_code == 0
    assert [(row["error"], len(row["tables"])) for row in read_rows()] == [(None, 1)] * 2


def test_a_pdf_whose_page_fails_again_is_not_labelled_again(asked, monkeypatch):
    def failing(pages, index):
        return Page.unreadable(2, 9, 9, "it is damaged") if index else read(pages, index)

    read = PdfPages.__getitem__
    monkeypatch.setattr(PdfPages, "__getitem__", failing)
    for _ in range(2):
        assert (label("docs/b.pdf").stderr, asked) == ("docs/b.pdf, page 2: it is damaged\n", [1])


def edit_rows():
    table = pq.read_table(f"labels/{PAGES}")
    table = table.set_column(SCHEMA.get_field_index("document_type"), "document_type", [["receipt"]])
    pq.write_table(table.replace_schema_metadata(pq.read_metadata(f"labels/{PAGES}").metadata), f"labels/{PAGES}")


def write_later_format():
    footer = json.dumps({"format_version": 2})
    pq.write_table(pa.table({"id": ["a"]}, metadata={"spatial_modernbert": footer}), f"labels/{PAGES}")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (edit_rows, "it was edited or is not ours, and would be overwritten"),
        (lambda: Path("labels", PAGES).write_text("notes"), "it was edited or is not ours"),
        (lambda: Path("labels/README.md").write_text("My notes"), "README.md: it is not this dataset's card"),
        (write_later_format, "it has format version 2. Upgrade spatial-modernbert"),
        (lambda: Path("labels", NAME).write_text("notes" * 100), "Delete it; the dataset is kept"),
    ],
)
def test_a_folder_that_cannot_be_added_to_safely_is_refused_before_any_work(asked, change, message):
    label("docs/a.pdf")
    change()
    before, result = contents(), label()
    assert message in result.stderr
    assert (result.exit_code, contents(), asked) == (1, before, [1])


def test_an_edit_made_during_a_run_is_not_overwritten(monkeypatch):
    label("docs/a.pdf")
    finish = Journal.finish
    monkeypatch.setattr(Journal, "finish", lambda *given: edit_rows() or finish(*given))
    assert "it was edited" in label().stderr
    assert [row["document_type"] for row in read_rows()] == ["receipt"]


def test_the_users_files_card_and_permissions_stay():
    label("docs/a.pdf")
    card = Path("labels/README.md")
    card.write_text(text := card.read_text() + "Licence: ours")
    Path("labels/reviewed.jsonl").write_text("mine")
    Path("labels", PAGES).chmod(0o600)
    mode = Path("labels", PAGES).stat().st_mode
    assert (label().exit_code, pages_in()) == (0, BOTH)
    assert (card.read_text(), Path("labels/reviewed.jsonl").read_text()) == (text, "mine")
    assert Path("labels", PAGES).stat().st_mode == mode


def test_another_model_is_refused_and_a_copy_of_the_same_is_not(tiny_model):
    label("docs/a.pdf")
    tiny_model("compact").save_pretrained("tiny")
    result = label("docs/a.pdf", "--model", "tiny")
    assert (result.exit_code, "labelled by another model (the shipped checkpoint, " in result.stderr) == (1, True)
    shutil.copytree(CHECKPOINT, "copy", copy_function=os.symlink)
    assert label("docs/a.pdf", "--model", "copy").exit_code == 0


def test_a_hub_repo_is_known_by_its_weights():
    label("docs/a.pdf")
    with HubStandIn() as hub, hub.here():
        hub.repos["model", "ada/same"] = repo = Repo(private=False)
        repo.commit({path.name: path.read_bytes() for path in CHECKPOINT.glob("*.[js]*")})
        assert (label("docs", "--model", "ada/same").exit_code, pages_in(), hub.strays) == (0, BOTH, [])


def test_a_bad_model_or_output_is_named_and_makes_no_folder():
    assert "docs: the model cannot be loaded" in label("docs", "--model", "docs").stderr
    assert label(output="docs/a.pdf").stderr == "docs/a.pdf: it is a file. Name a folder for the dataset\n"
    assert not Path("labels").exists()


def test_a_second_run_in_the_same_folder_is_refused():
    with open_journal(Path("labels"), stamp.model_to_stamp(None, None)):
        assert "Another run is labelling into this folder" in label().stderr


def test_a_journal_builds_nothing_but_pages():
    with pytest.raises(InputError, match="Random, which is no part of a page"):
        StepReader(BytesIO(pickle.dumps(random.Random()))).load()


@pytest.mark.parametrize("seed", range(3))
def test_after_any_runs_the_dataset_is_each_files_last_rows_in_order(seed, monkeypatch):
    monkeypatch.setattr(dataset, "GROUP_ROWS", 4)
    rng, latest, ours = random.Random(seed), {}, stamp.model_to_stamp(None, None)
    with open_journal(Path("labels"), ours) as journal:
        for version in range(5):
            for name in rng.sample("abcdefgh", rng.randint(1, 4)):
                file, pages = InputFile(name, name, f"{name}{version}"), range(1, rng.randint(2, 7))
                latest[name] = [
                    file.columns(page) | {"page": page, "confidence": rng.randrange(4) / 3} for page in pages
                ]
                journal.finish("", [pa.RecordBatch.from_pylist([row], SCHEMA) for row in latest[name]])
            DatasetFolder(Path("labels"), ours).update(journal, {})
            wanted = sorted((row["confidence"], row["sha256"], row["page"]) for rows in latest.values() for row in rows)
            assert [(row["confidence"], row["sha256"], row["page"]) for row in read_rows()] == wanted
