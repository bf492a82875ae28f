import csv
import gzip
import json
from importlib.metadata import version
from io import StringIO

import pytest
from rich.console import Console
from typer.testing import CliRunner

from samples import ORDER_ROWS, draw_nothing, draw_rows, make_pdf, rows_to_words
from spatial_modernbert import extract
from spatial_modernbert.cli import app, console
from spatial_modernbert.exports.csv_text import defused
from spatial_modernbert.exports.terminal_text import rows_to_text
from worker_samples import without_workers


def run(*arguments):
    with without_workers():
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "order.pdf").write_bytes(make_pdf(draw_rows, draw_rows))
    return tmp_path / "order.pdf"


def test_tables_are_printed_for_reading(order):
    result = run("extract", "order.pdf", "--pages", "2", "--no-join")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.splitlines()[:7] == [
        "order.pdf, page 2, table 1: 5 rows, 4 columns",
        "┌────────────────┬─────┬───────┬────────┐",
        "│ Description    │ Qty │ Price │ Amount │",
        "├────────────────┼─────┼───────┼────────┤",
        "│ Hex bolt M8    │  40 │  0.30 │  12.00 │",
        "│ Washer         │ 100 │  0.05 │   5.00 │",
        "│ Returned crate │   1 │ -7.50 │  -7.50 │",
    ]


def test_a_bad_file_is_named_and_the_others_come_out_in_order(order, report_pdf):
    result = run("extract", report_pdf, "missing.pdf", order, "--format", "json")
    assert result.exit_code == 1
    assert result.stderr == "missing.pdf: it cannot be opened: No such file or directory\n"
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        extract(str(path)).to_dict() for path in (report_pdf, order)
    ]


def test_an_impossible_name_costs_only_itself(order):
    result = run("extract", "x" * 300, order, "-o", "-")
    assert result.exit_code == 1 and "Washer" in result.stdout


def test_csv_parts_tables_with_a_blank_line(order):
    result = run("extract", order, "--format", "csv", "--no-join")
    assert list(csv.reader(StringIO(result.stdout))) == [*ORDER_ROWS, [], *ORDER_ROWS]


def test_csv_says_on_stderr_that_there_are_no_tables(order):
    order.write_bytes(make_pdf(draw_nothing))
    result = run("extract", "order.pdf", "--format", "csv")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "order.pdf: no tables\n")


def test_the_format_follows_the_outputs_suffix(order):
    assert run("extract", order, "--pages", "1", "-o", "out.csv").exit_code == 0
    assert list(csv.reader(order.with_name("out.csv").read_text("utf-8-sig").splitlines())) == ORDER_ROWS


def test_two_inputs_of_one_name_do_not_overwrite_each_other_or_an_input(order, tmp_path):
    (tmp_path / "order.json").write_text(json.dumps(rows_to_words(ORDER_ROWS)))
    for _ in range(2):  # the second run does not take the first one's results for inputs
        assert run("extract", tmp_path, "--format", "json", "-o", tmp_path).exit_code == 0
        assert sorted(path.name for path in tmp_path.iterdir()) == [
            ".json.done",
            "order-2.tables.json",
            "order.json",
            "order.pdf",
            "order.tables.json",
        ]
    assert "would be overwritten" in run("extract", "order.json", "-o", "order.json").stderr


@pytest.mark.parametrize(
    ("name", "start"), [("a.xlsx", b"PK"), ("a.HTML", b"<!DOCTYPE"), ("a.md", b"# order.pdf"), ("a.png", b"\x89PNG")]
)
def test_each_export_is_chosen_by_its_suffix(order, name, start):
    assert run("extract", "order.pdf", "--pages", "2", "-o", name).exit_code == 0
    assert order.with_name(name).read_bytes().startswith(start)


def test_a_batchs_rows_include_the_file_that_failed(order):
    result = run("extract", "missing.pdf", "order.pdf", "--format", "documents")
    assert result.exit_code == 1
    assert [(row["source"], row["pages"], row["error"][:32]) for row in csv.DictReader(StringIO(result.stdout))] == [
        ("missing.pdf", "0", "missing.pdf: it cannot be opened"),
        ("order.pdf", "2", ""),
    ]


def test_a_folder_run_takes_no_earlier_output_for_an_input(order):
    for output in (["--format", "overlay", "-o", "."], ["--pages", "1", "-o", "seen.png"], ["-o", "all.json"]) * 2:
        assert run("extract", ".", *output).exit_code == 0
    assert json.loads(order.with_name("all.json").read_text())["source"] == "order.pdf"
    assert sorted(path.name for path in order.parent.glob("*.png")) == [
        "order.tables-page-1.png",
        "order.tables-page-2.png",
        "seen.png",
    ]


def test_a_file_that_fails_does_not_pass_its_name_to_another(order):
    run("extract", "gone/order.pdf", "order.pdf", "--format", "json", "-o", "out")
    assert [path.name for path in order.with_name("out").glob("*.json")] == ["order-2.tables.json"]


def test_a_run_that_reads_nothing_leaves_an_earlier_result(order):
    order.with_name("out.json").write_text("earlier")
    assert run("extract", "missing.pdf", "-o", "out.json").exit_code == 1
    assert order.with_name("out.json").read_text() == "earlier"


@pytest.mark.parametrize(
    "options",
    [
        ["--pages", "x"],
        ["--device", "abacus"],
        ["--model", "."],
        ["-o", "order.pdf/out.csv"],
        ["-o", "other.pdf"],
        ["-o", "out.xls"],
        ["--format", "xlsx"],
        ["--format", "overlay", "-o", "out.csv"],
        ["--format", "json", "-o", "out.xlsx"],
    ],
)
def test_a_bad_option_gets_one_line(order, options):
    result = run("extract", order, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)


def test_long_work_shows_a_bar_on_a_terminal(order, monkeypatch):
    screen = StringIO()
    monkeypatch.setattr(console, "PATIENCE", -1)
    monkeypatch.setattr(
        "rich.console.Console", lambda **_: Console(file=screen, force_terminal=True, force_interactive=True)
    )
    result = run("extract", order, "--format", "json", "--no-join")
    assert "pages" in screen.getvalue() and "2/2" in screen.getvalue()
    assert len(json.loads(result.stdout)["tables"]) == 2


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "-cmd|' /c calc'!A0"])
def test_a_formula_stays_text_in_csv(text):
    assert defused(text) == "'" + text


@pytest.mark.parametrize(
    "text", ["-7.50", "-1 204,50", "+3%", "-$12", "-", "(12)", "a=b", "-1.5e-3", "-12.5 EUR", "-1,200*", "-3.2x"]
)
def test_a_figure_stays_as_printed_in_csv(text):
    assert defused(text) == text


def test_a_narrow_terminal_shows_every_character_and_obeys_none():
    texts = ["[bold]Net sales of the year[/] \x1b[2J", "(1 204 000.50)"]
    text = rows_to_text([texts], 0, width=10)
    assert "(1 204 000.50)" in text and "[bold]Net" in text and "\x1b" not in text


def test_evaluate_scores_a_set(order, tmp_path):
    cells = [
        {"row": row, "col": col, "text": text} for row, texts in enumerate(ORDER_ROWS) for col, text in enumerate(texts)
    ]
    unsigned = [cell | {"text": cell["text"].lstrip("-")} for cell in cells]
    with gzip.open(tmp_path / "dev.jsonl.gz", "wt") as file:
        print(json.dumps({"pdf": "order.pdf", "page": 2, "tables": [{"cells": cells}]}), file=file)
        print(json.dumps(rows_to_words(ORDER_ROWS) | {"tables": [{"cells": unsigned}]}), file=file)
    scores = json.loads(run("evaluate", tmp_path).stdout)
    assert (scores["tables"], scores["exact_tables"]) == (2, 0.5)
    assert scores["adjacency_f1"] == pytest.approx(56 / 62)
    assert scores["teds"] == pytest.approx(1 - 0.4 / 26 / 2)


def test_the_command_names_its_release_and_sums_up_each_command_whole():
    assert run("--version").stdout == version("spatial-modernbert") + "\n"
    assert "..." not in run("--help").stdout.partition("Commands:")[2]
