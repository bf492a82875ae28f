import random
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest

from export_samples import CAPTION, COLUMN, ROW, cash_flow, invoice, make_document, make_table, valued_table
from spatial_modernbert import to_html, to_line_items, to_long, to_markdown, to_summary


def listed(series):
    return [None if pd.isna(value) else value for value in series]


def column(*texts, label=None, **options):
    rows = [["Name", "Figure"], *(["Row", text] for text in texts)]
    return valued_table(rows, labels=[None, label]).to_pandas(**options)["Figure"]


def test_paths_follow_parents_and_leave_captions_out():
    (table,) = cash_flow().tables
    assert table.column_paths() == [("Activity",), ("Year ended", "2026"), ("Year ended", "2025")]
    assert table.row_paths()[1:6:2] == [(), ("Operating", "Receipts"), ("Operating", "Interest", "Leases")]


def test_a_parent_heads_a_column_that_it_does_not_span():
    under = COLUMN | {"parent": "Sales"}
    table = make_table([[("Sales", COLUMN), ""], [("UK", under), ("US", under)], ["1", "2"]], ["header"] * 2)
    assert table.column_paths() == [("Sales", "UK"), ("Sales", "US")]


def test_spans_give_the_paths_where_there_are_no_kinds():
    rows = [
        [("Region", {"row_span": 2}), ("Town", {"row_span": 2}), ("Sales", {"col_span": 2}), ""],
        ["", "", "2025", "2026"],
        [("North", {"row_span": 2}), "Leeds", "1", "2"],
        ["", "York", "3", "4"],
    ]
    table = valued_table(rows, roles=["header"] * 2)
    assert table.column_paths() == [("Region",), ("Town",), ("Sales", "2025"), ("Sales", "2026")]
    assert table.row_paths() == [(), (), ("North", "Leeds"), ("North", "York")]
    assert listed(table.to_pandas()["Region"]) == ["North", "North"]


def test_a_frame_has_levels_numbers_and_notes():
    frame = cash_flow().tables[0].to_pandas()
    assert list(frame.columns) == [("Activity", ""), ("Year ended", "2026"), ("Year ended", "2025")]
    assert frame["Year ended", "2025"].dtype == "float64"
    assert listed(frame["Year ended", "2025"]) == [None, 16977.0, None, 3.0, 16977.0]
    assert (frame.attrs["scale"], frame.attrs["captions"]) == ("millions", ["(in millions)"])


def test_rows_can_be_indexed_by_their_paths_without_totals():
    frame = cash_flow().tables[0].to_pandas(row_index=True, totals=False, exact=True)
    assert frame.shape == (4, 2) and frame.attrs["stub_headings"] == ["Activity"]
    assert frame.loc[("Operating", "Interest", "Leases"), ("Year ended", "2026")] == Decimal("-12.5")


def test_the_text_frame_is_as_printed():
    frame = cash_flow().tables[0].to_pandas(text=True)
    assert list(frame.columns) == ["(in millions) Activity", "Year ended 2026", "Year ended 2025"]
    assert frame.iloc[2].tolist() == ["Interest", "(412.0)", "—"]


@pytest.mark.parametrize(
    ("texts", "label", "values", "dtype"),
    [
        (["12", "(3)"], None, [12, -3], "int64"),
        (["1.50", "—", "n/a", "N.M.", "2.25*"], None, [1.5, None, None, None, 2.25], "float64"),
        (["—", "$ -"], None, [None, None], "float64"),
        (["1.50", "2.50", "1.2m", "waived"], None, [1.5, 2.5, "1.2m", "waived"], "object"),
        (["12.5%", "3.4", "100.0 %"], None, [12.5, 3.4, 100], "float64"),
        (["1,204.50", "12%"], None, [1204.5, "12%"], "object"),
        (["10%", "5.00"], "discount", ["10%", 5], "object"),
        (["4711", "4712", "00471"], None, ["4711", "4712", "00471"], "text"),
        (["4711", "4006381333931"], None, ["4711", "4006381333931"], "text"),
        (["Rope", "Fender", "2024", "-"], None, ["Rope", "Fender", "2024", "-"], "text"),
        (["1,234,567,890,123,456.78"], "amount", [Decimal("1234567890123456.78")], "object"),
        (["25.12.2025", "-"], "date", [pd.Timestamp("2025-12-25"), None], "datetime64[s]"),
        (["2025-12-25", "03/04/2026"], "date", [date(2025, 12, 25), "03/04/2026"], "object"),
    ],
)
def test_a_column_is_numeric_only_where_nothing_is_lost(texts, label, values, dtype):
    series = column(*texts, label=label)
    assert listed(series) == values
    assert series.dtype == (pd.Series(["a"]).dtype if dtype == "text" else dtype)


def test_a_spanning_figure_counts_once():
    rows = [
        ["", "A", "B"],
        ["Both", ("5", {"col_span": 2}), ""],
        ["Two", ("7", {"row_span": 2}), "1"],
        ["Rows", "", "2"],
    ]
    table = valued_table(rows)
    assert table.to_pandas()[["A", "B"]].sum().tolist() == [12, 3]
    assert to_long(table)[["row_path", "column_path", "value"]].values.tolist()[:2] == [
        ["Both", "A / B", 5],
        ["Two / Rows", "A", 7],
    ]


def test_each_name_selects_one_column():
    frame = valued_table([["", "Net", "Net", "Net (2)"], ["Rent", "1", "2", "3"]]).to_pandas()
    assert list(frame.columns) == ["column 0", "Net", "Net (3)", "Net (2)"]


def test_a_table_with_no_header_or_no_body_gives_a_frame():
    assert valued_table([["Rent", "4"]], roles=[]).to_pandas().to_dict("list") == {0: ["Rent"], 1: [4]}
    assert valued_table([["Name", "Sum"]]).to_pandas().to_dict("list") == {"Name": [], "Sum": []}


def test_labels_and_captions_among_figures_move_to_a_column_of_text():
    rows = [
        [("", COLUMN), ("2026", COLUMN)],
        ["", ("Assets", ROW)],
        ["", ("(in percent)", CAPTION)],
        [("Cash", ROW | {"parent": "Assets"}), "4"],
    ]
    frame = valued_table(rows, kind="content").to_pandas()
    assert [listed(frame[name]) for name in frame] == [["Assets", "(in percent)", "Cash"], [None, None, 4]]
    assert listed(invoice().tables[0].to_pandas()["Description"]) == ["Rope", "Returned crate", "Total"]


def test_the_long_form_says_what_a_figure_may_be_added_to():
    long = to_long(cash_flow()).set_index(["row_path", "column_path"])
    assert len(long) == 8
    names = ["value", "page", "row_role", "has_children", "scale", "currency", "caption", "row_heading"]
    leases = long.loc[("Operating > Interest > Leases", "Year ended > 2026"), names]
    assert leases.tolist() == [-12.5, 2, "item", False, "millions", "USD", "(in millions)", "Activity"]
    assert long.loc[("Operating > Interest", "Year ended > 2026"), "has_children"]


def test_the_long_form_keeps_headers_with_no_figures_and_scales_no_percentage():
    table = valued_table(
        [["", "2026", "Notes"], ["Margin", "12%", ""], ["Tax", "3.4", ""], ["Other", "", ""]], scale="millions"
    )
    long = to_long(table)
    assert long[["text", "kind", "is_percent"]].values.tolist() == [
        ["Notes", "column_header", False],
        ["12%", "content", True],
        ["3.4", "content", False],
        ["Other", "row_header", False],
    ]
    assert long["scale"].isna().all()


def test_a_header_down_in_the_body_heads_the_figures_under_it():
    rows = [["", ("2026", COLUMN)], [("Rent", ROW), "4"], ["", ("2025", COLUMN)], [("Rent", ROW), "3"]]
    long = to_long(make_document(make_table(rows, kind="content")))
    assert long[["column_path", "value"]].values.tolist() == [["2026", 4], ["2025", 3]]


def test_a_batch_has_a_row_for_each_document_and_each_line_item():
    batch = [invoice(), invoice("b.pdf", "A-2", "03/04/2026").to_dict(), cash_flow()]
    summary, items = to_summary(batch), to_line_items(batch, exact=True)
    assert listed(summary["total_amount"]) == [1436.4, 1436.4, None]
    assert listed(summary["invoice_date"]) == [date(2026, 9, 14), "03/04/2026", None]
    assert listed(summary["ambiguous"]) == [None, "invoice_date", None]
    assert items[["document_number", "item_code", "amount", "failed_checks"]].values.tolist()[3] == [
        "A-2",
        "4711",
        Decimal("-7.60"),
        "quantity x price = amount",
    ]


def random_table(chance):
    """Any mix of spans, kinds and roles. Each text is printed once, and none is part of another."""
    rows, taken = [[""] * 4 for _ in range(6)], set()
    for row, col in ((row, col) for row in range(6) for col in range(4)):
        spans = {"row_span": chance.choice([1, 1, 1, 2]), "col_span": chance.choice([1, 1, 1, 2])}
        places = {(row + down, col + right) for down in range(spans["row_span"]) for right in range(spans["col_span"])}
        if chance.random() < 0.8 and all(r < 6 and c < 4 and (r, c) not in taken for r, c in places):
            taken |= places
            kind = chance.choice([None, "content", "content", "row_header", "column_header", "caption"])
            is_figure = kind in (None, "content") and chance.random() < 0.7
            rows[row][col] = (f"{row + 1}{col}.5" if is_figure else f"w{row}{col}w", spans | {"kind": kind})
    head = chance.randrange(3)
    return valued_table(rows, roles=["header"] * head + chance.choices([None, "section", "total"], k=6 - head))


@pytest.mark.parametrize("seed", range(60))
def test_no_cell_of_any_table_is_lost_and_no_figure_counts_twice(seed):
    table = random_table(random.Random(seed))
    frames = [table.to_pandas(), table.to_pandas(row_index=True), to_long(table)]
    for shown in (*(frame.to_csv() + str(frame.attrs) for frame in frames), to_html(table), to_markdown(table)):
        assert [cell.text for cell in table.cells if cell.text not in shown] == []
    figures = [value for value in frames[0].to_numpy().ravel() if isinstance(value, float) and not pd.isna(value)]
    assert len(figures) == len(set(figures))
    assert frames[2]["value"].dropna().is_unique
