"""Folder runs: restarts, bad files, kills, and more than one worker."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import openpyxl
import psutil
import pytest
from PIL import Image

from export_samples import invoice
from labelling_samples import write_order
from samples import ORDER_ROWS, draw_nothing, draw_picture, draw_rows, make_pdf, rows_to_words
from spatial_modernbert import InputError, UnreadableInputWarning, extract, extract_many, save
from spatial_modernbert.batch import FileReading, told
from spatial_modernbert.exports.files import replacing
from spatial_modernbert.folders import find_files
from spatial_modernbert.loading import CHECKPOINT
from test_cli import run
from worker_samples import start

posix_only = pytest.mark.skipif(os.name != "posix", reason="signals")
OUTPUTS = [
    ["-o", "out/all.jsonl"],
    ["-o", "out/all.txt"],
    ["-o", "out/all.csv"],
    ["-o", "out/all.html"],
    ["-o", "out/all.md"],
    ["-o", "out/all.xlsx"],
    ["-o", "out/all.csv", "--format", "long"],
    ["-o", "out/all.csv", "--format", "items"],
    ["-o", "out", "--format", "documents"],
    ["-o", "out", "--format", "json"],
    ["-o", "out", "--format", "csv"],
    ["-o", "out", "--format", "xlsx"],
    ["-o", "out/seen.png"],
]


@pytest.fixture(autouse=True)
def read(tmp_path, monkeypatch):
    """The name of each file that is read in this process."""
    monkeypatch.chdir(tmp_path)
    write_order("in/a.pdf")
    write_order("in/b.pdf", 1, "Rivet")
    names, reading = [], FileReading.read
    monkeypatch.setattr(FileReading, "read", lambda *given: names.append(Path(given[1]).stem) or reading(*given))
    return names


def shown(folder="out"):
    """What a user sees. A workbook's bytes hold the time of its writing."""
    return {
        path.name: [list(sheet.values) for sheet in openpyxl.load_workbook(path)]
        if path.suffix == ".xlsx"
        else path.read_bytes()
        for path in Path(folder).iterdir()
        if not path.name.startswith(".")
    }


def sources(text):
    return [json.loads(line)["source"] for line in text.splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_a_second_run_reads_only_what_is_new_and_writes_what_one_run_would(read, output, report_pdf):
    shutil.copy(report_pdf.with_name("invoice.pdf"), "in/a.pdf")
    run("extract", "in", *output)
    write_order("in/ab.pdf", 1, "Gasket")
    result = run("extract", "in", *output)
    assert (read, result.exit_code) == (["a", "b", "ab"], 0)
    assert result.stderr == f"{output[1]}: 2 of 3 files were done before\n"
    Path("out").rename("resumed")
    run("extract", "in", *output)
    assert shown("resumed") == shown()


def test_a_changed_input_is_read_again_though_its_size_and_time_are_the_same(read):
    Path("in/b.pdf").unlink()
    for price in ("0.30", "0.80"):
        Path("in/b.json").write_text(json.dumps(rows_to_words(ORDER_ROWS)).replace("0.30", price))
        os.utime("in/b.json", (0, 0))
        run("extract", "in", "-o", "all.jsonl")
    assert read == ["a", "b", "b"]
    assert json.loads(Path("all.jsonl").read_text().splitlines()[1])["tables"][0]["cells"][6]["text"] == "0.80"


@pytest.mark.parametrize("option", [["--words"], ["--no-join"], ["--pages", "1"], ["--model", "model"]])
def test_other_options_or_another_model_make_every_result_anew(read, option):
    shutil.copytree(CHECKPOINT, "model", copy_function=os.symlink)
    Path("model/config.json").unlink()
    Path("model/config.json").write_text((CHECKPOINT / "config.json").read_text() + "\n")
    for more in ([], option, option):
        run("extract", "in", "-o", "out", "--format", "json", *more)
    assert read == ["a", "b", "a", "b"]


def test_a_result_that_was_edited_or_deleted_or_whose_receipt_is_damaged_is_made_again(read):
    command = "extract", "in", "-o", "out", "--format", "json"
    run(*command)
    whole = shown()
    Path("out/a.tables.json").write_text("{")
    Path("out/b.tables.json").unlink()
    run(*command)
    for receipt in Path("out/.json.done").iterdir():
        receipt.write_bytes(receipt.read_bytes()[:-9])
    run(*command)
    assert (shown(), read) == (whole, ["a", "b"] * 3)


def test_a_name_that_passes_to_another_input_gets_that_inputs_result():
    write_order("in/old/a.pdf", 1, "Gasket")
    run("extract", "in/old", "in/b.pdf", "-o", "out", "--format", "json")
    run("extract", "in", "-o", "out", "--format", "json")
    assert {name: sources(text) for name, text in shown().items()} == {
        "a.tables.json": ["in/a.pdf"],
        "a-2.tables.json": ["in/old/a.pdf"],
        "b.tables.json": ["in/b.pdf"],
    }


def test_a_failed_file_and_one_with_a_failed_page_are_tried_again(read):
    Path("in/locked.pdf").write_bytes(make_pdf(draw_rows, encrypt="secret"))
    huge = (
        make_pdf(draw_rows, draw_picture).replace(b"/Width 40", b"/Width 90000").replace(b"/Height 40", b"/Height 9000")
    )
    Path("in/part.pdf").write_bytes(huge)
    assert run("extract", "in", "-o", "all.jsonl").exit_code == 1
    result = run("extract", "in", "-o", "all.jsonl", "--password", "secret")
    assert (result.exit_code, result.stderr.splitlines()[1][:20]) == (1, "in/part.pdf, page 2:")
    assert read[4:] == ["locked", "part"]
    assert sources(Path("all.jsonl").read_text()) == ["in/a.pdf", "in/b.pdf", "in/locked.pdf", "in/part.pdf"]


def test_the_receipts_of_one_output_are_private_and_hold_no_document_that_has_left_it():
    write_order("in/c.pdf")
    run("extract", "in", "-o", "all.jsonl")
    Path("in/b.pdf").unlink()
    run("extract", "in", "-o", "all.jsonl")
    assert sources(Path("all.jsonl").read_text()) == ["in/a.pdf", "in/c.pdf"]
    assert len(list(Path(".all.jsonl.done").iterdir())) == 2
    assert os.name != "posix" or Path(".all.jsonl.done").stat().st_mode & 0o777 == 0o700


def test_a_file_that_is_named_twice_has_a_receipt_for_each_worker_to_write(read):
    for _ in range(2):
        assert run("extract", "in", "in/a.pdf", "-o", "all.jsonl").exit_code == 0
    assert sources(Path("all.jsonl").read_text()) == ["in/a.pdf", "in/b.pdf", "in/a.pdf"]
    assert (read, len(list(Path(".all.jsonl.done").iterdir()))) == (["a", "b", "a"], 3)


def test_one_file_or_standard_output_leaves_nothing_hidden():
    run("extract", "in/a.pdf", "-o", "a.json")
    run("extract", "in", "-o", os.devnull)
    run("extract", "in")
    assert sorted(path.name for path in Path().iterdir()) == ["a.json", "in"]


def test_an_output_that_cannot_be_written_ends_the_run(read):
    result = run("extract", "in", "-o", "in/a.pdf/", "--format", "json")
    assert (result.exit_code, result.stderr.count("\n"), read) == (1, 1, ["a"])


def test_the_later_of_two_runs_that_write_one_file_wins_whole():
    with pytest.raises(InputError, match="another run has begun to write it"), replacing(Path("a.json")) as file:
        file.write(b"half of ")
        save(invoice(), "a.json")
    assert sorted(path.name for path in Path().iterdir()) == ["a.json", "in"]
    assert Path("a.json").read_text().startswith('{"format_version"')


def test_a_folder_is_searched_in_name_order_without_hidden_parts_or_loops():
    for name in ("in/a/z.pdf", "in/a b.pdf", "in/.git/c.pdf", "in/a/.d.pdf", "in/e.pdf/f.PDF", "in/pdf"):
        write_order(name)
    Path("in/a/up.pdf").symlink_to("..")
    assert find_files(["./in/"], print) == ["in/a/z.pdf", "in/a b.pdf", "in/a.pdf", "in/b.pdf", "in/e.pdf/f.PDF"]


def test_the_steps_after_a_long_documents_last_page_are_given_longer():
    notes = []
    list(told(range(2000), lambda *note: notes.append(note)))
    assert notes[-2:] == [((1999, 2000), 1), ((2000, 2000), 41)]


@posix_only
def test_files_that_crash_or_hang_the_pdf_library_cost_only_themselves():
    write_order("in/a1-crash.pdf")
    write_order("in/a2-hang.pdf")
    process = start("extract", "in", "--format", "json", "--timeout", "8")
    output, errors = process.communicate(timeout=200)
    assert errors.splitlines() == [
        "in/a1-crash.pdf: it crashed the process reading it (SIGSEGV). Save or print it as a new file",
        "in/a2-hang.pdf: reading it made no progress for 8 s. If it is only slow, raise the timeout",
    ]
    assert (process.returncode, sources(output)) == (1, ["in/a.pdf", "in/b.pdf"])


def test_two_workers_give_the_bytes_that_one_process_gives():
    write_order("in/0.pdf", 6)
    Path("in/ab.pdf").write_bytes(b"%PDF-1.4 no more")
    process, alone = (
        start("extract", "in", "--format", "long", "--workers", "2"),
        run("extract", "in", "--format", "long"),
    )
    assert process.communicate(timeout=200) == (alone.stdout.replace("\r\n", "\n"), alone.stderr)
    assert (process.returncode, alone.stderr) == (1, "in/ab.pdf: it is damaged, or not a PDF\n")


def test_workers_that_have_no_file_share_a_long_ones_pages_and_give_the_same_document():
    def draw_part(number):
        rows = [ORDER_ROWS[0], *([f"{row[0]} {number}", *row[1:]] for row in ORDER_ROWS[1:])]
        return lambda canvas: draw_rows(canvas, rows)

    Path("long.pdf").write_bytes(make_pdf(*map(draw_part, range(102)), draw_nothing, encrypt="secret"))
    options = {"pages": "2-103", "password": "secret", "words": True}
    process = start(
        "extract",
        "long.pdf",
        "--format",
        "json",
        "--workers",
        "2",
        "--pages",
        "2-103",
        "--password",
        "secret",
        "--words",
    )
    output, errors = process.communicate(timeout=200)
    assert (json.loads(output), errors) == (extract("long.pdf", **options).to_dict(), "")
    assert len(list(Path().glob("opened-by-*"))) == 3


@posix_only
@pytest.mark.parametrize(
    ("end", "output", "status", "visible"),
    [
        (lambda process: process.kill(), ["-o", "out/all.jsonl"], -9, []),
        (lambda process: os.killpg(process.pid, signal.SIGINT), ["-o", "out"], 130, ["a.tables.txt"]),
    ],
    ids=["killed", "ctrl-c"],
)
def test_a_run_that_is_ended_leaves_no_worker_and_no_half_file_and_is_resumed(read, end, output, status, visible):
    write_order("in/a1-hang.pdf")
    process = start("extract", "in", *output)
    wait_for(lambda: Path("hanging").exists() and (visible or list(Path("out").glob("*.draft"))))
    worker = psutil.Process(int(Path("hanging").read_text()))
    end(process)
    assert (process.communicate(timeout=60), process.returncode) == (("", ""), status)
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert list(shown()) == visible
    assert (run("extract", "in", *output).exit_code, read) == (0, ["a1-hang", "b"])
    assert not list(Path("out").rglob("*.draft"))


def test_python_gets_a_document_for_each_source_in_order():
    words, content = rows_to_words(ORDER_ROWS), Path("in/b.pdf").read_bytes()
    with pytest.warns(UnreadableInputWarning, match="gone.pdf: it cannot be opened"):
        *documents, missing = extract_many(iter([Path("in"), words, content, "gone.pdf"]), words=True)
    assert documents == [extract(source, words=True) for source in ("in/a.pdf", "in/b.pdf", words, content)]
    assert (missing.source, missing.pages, missing.error[:29]) == ("gone.pdf", [], "gone.pdf: it cannot be opened")
    assert [document.source for document in extract_many("in")] == ["in/a.pdf", "in/b.pdf"]
    with pytest.raises(InputError, match="in: the model cannot be loaded"):
        next(extract_many("in", model="in"))


def test_pil_images_keep_their_pages_and_one_that_is_cut_short_costs_itself_alone():
    first, second = (Image.new("L", (width, 200), 255) for width in (300, 400))
    first.save("one.tif")
    first.save("two.tif", save_all=True, append_images=[second])
    Image.effect_noise((300, 200), 50).save("cut.jpg")
    os.truncate("cut.jpg", 5000)
    with Image.open("cut.jpg") as cut, Image.open("one.tif") as one, Image.open("two.tif") as two:
        two.load()
        with pytest.warns(UnreadableInputWarning, match="truncated"):
            documents = list(extract_many([cut, one, two, second]))
    assert [[page.width for page in document.pages] for document in documents] == [[], [300], [300, 400], [400]]


@pytest.mark.parametrize("option", [{"workers": 0}, {"timeout": 0}, {"pages": "x"}])
def test_a_bad_option_is_refused_at_the_call(option):
    with pytest.raises(InputError, match=next(iter(option))):
        extract_many("in", **option)
