import pytest

from check_samples import Sheet

RULE = "child rows add up to their total"
HEADER = "|2025|2024"
ASSETS = [
    "Current assets",
    " Cash|1,204|988",
    " Receivables|3,417|3,052",
    " Total current assets|4,621|4,040",
    "Fixed assets",
    " Plant|7,733|7,519",
    " Land|2,150|2,148",
    " Total fixed assets|9,883|9,667",
    "Total assets|14,504|13,707",
]


def report(*rows, header=HEADER):
    return Sheet("other").table(header, *rows)


def edited(rows, old, new):
    return [row.replace(old, new) for row in rows]


@pytest.mark.parametrize("rows", [ASSETS, [row.strip() for row in ASSETS]])
def test_nested_totals_hold_with_a_tree_or_without(rows):
    assert [(check["passed"], check["message"]) for check in report(*rows).checks()] == [(True, "Holds in 6 places.")]


@pytest.mark.parametrize(
    ("old", "new", "blamed"),
    [("3,417", "3,477", ["1,204", "3,477"]), ("4,621", "4,821", ["4,821"]), ("14,504", "14,604", ["14,604"])],
)
def test_a_failure_leaves_out_the_figures_that_another_total_confirms(old, new, blamed):
    assert report(*edited(ASSETS, old, new)).blamed() == [blamed]


def test_a_failure_says_what_was_expected_and_found():
    failed = report(*edited(ASSETS, "14,504", "14,604")).checks()[0]
    assert (failed["rule"], failed["message"]) == (RULE, '2 rows come to 14504, but "Total assets" is 14,604.')


@pytest.mark.parametrize(
    "rows",
    [
        ["Europe|5,310|4,977", " France|2,104|1,950", " Spain|3,206|3,027", "Asia|880|790"],
        ["All regions|5,310|4,977", "France|2,104|1,950", "Spain|3,206|3,027"],
        ["France|2,104|1,950", "of which Paris|700|650", "Spain|3,206|3,027", "Total|5,310|4,977"],
        ["France|2,104|1,950", " Paris|700|650", "Spain|3,206|3,027", "Total|5,310|4,977"],
        ["France|2,104|1,950", "Growth|8%|3%", "Spain|3,206|3,027", "Italy|—|—", "total:Group|5,310|4,977"],
        ["France|2,104|1,950", "Spain|3,206|3,027", "|5,310|4,977"],
    ],
)
def test_a_total_is_found_wherever_it_stands(rows):
    assert report(*rows).passed() == [RULE]
    (blamed,) = report(*edited(rows, "3,206", "3,806")).blamed()
    assert {"2,104", "3,806", "5,310"} <= {*blamed}


def test_a_total_column_narrows_a_failure_to_one_cell():
    rows = ["A|1,104|2,950|4,054", "B|3,806|1,027|4,233", "C|517|608|1,125", "Total|4,827|4,585|9,412"]
    assert report(*rows, header="|North|South|Total").blamed() == [["3,806"]]


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("Average price", "10.10 20.30 30.90"),
        ("Earnings per share", "1.10 2.30 3.90"),
        ("Share", "41% 52% 100%"),
        ("Change", "8 (3) 2"),
        ("Countries", "12 17 17"),
        ("Staff", "x 17 40"),
    ],
)
def test_a_column_that_is_not_meant_to_add_up_does_not_fail(name, figures):
    rows = ["France|2,104|1,950", "Spain|3,206|3,027", "Total|5,310|4,977"]
    rows = [f"{row}|{text}" for row, text in zip(rows, figures.split(), strict=True)]
    assert report(*rows, header=f"{HEADER}|{name}").passed() == [RULE]


def test_a_list_that_is_not_exhaustive_is_not_checked():
    assert report("France|2,104|1,950", "Spain|3,206|3,027", "Total|9,871|8,412").checks() == []
    assert report("Europe|9,871|8,412", " France|2,104|1,950", " Spain|3,206|3,027").checks() == []


def test_a_deduction_printed_without_a_minus_is_no_fault():
    assert report("Sales|2,104|1,950", "Fees|3,206|3,027", "Less: returns|—|200", "Total|5,310|4,777").passed() == [
        RULE
    ]


def test_the_allowance_grows_with_the_terms_and_the_printed_precision():
    six = [f"Part {name}|101.4|77.7" for name in "ABCDEF"]
    assert report(*six, "Total|608.7|466.2").passed() == [RULE]
    assert len(report(*six[:2], "Total|203.1|155.4").blamed()) == 1
    assert report("A|12,300|977", "B|45,600|813", "C|7,800|404", "Total|65,800|2,194").passed() == [RULE]


def test_a_lone_column_fails_only_by_one_wrong_digit():
    assert report("A|20,500", "B|2,053", "Total|22,953", header="|2025").blamed() == [["20,500", "2,053", "22,953"]]
    assert report("A|20,500", "B|2,053", "Total|31,877", header="|2025").checks() == []
