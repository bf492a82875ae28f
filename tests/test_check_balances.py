from decimal import Decimal

import pytest

from check_samples import Sheet

RUNNING = "each balance is the one before plus the movements"
CLOSING = "opening balance plus the movements equals the closing balance"
SPLIT, SIGNED = "description debit credit balance", "description amount balance"
ROWS = ["Rent|700.00||300.00", "Pay||1500.25|1800.25", "Shop|42.10||1758.15", "Fee|8.00||1750.15"]
ENDS = ["Opening|1000.00|opening_balance", "Closing|1750.15|closing_balance"]


def statement(*rows, columns=SPLIT, ends=ENDS):
    return Sheet("bank_statement").pairs(*ends).items(*rows, columns=columns)


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        (SPLIT, ROWS),
        (SPLIT, ROWS[::-1]),
        (SPLIT, ["Rent|-700.00||300.00", ROWS[1], "Shop|-42.10||1758.15", "Fee|-8.00||1750.15"]),
        (SPLIT, ["Rent|700.00||", ROWS[1], "Shop|42.10||", ROWS[3]]),
        (SPLIT, [ROWS[3], "Shop|42.10||", ROWS[1], "Rent|700.00||"]),
        (SPLIT, [*ROWS[:2], "carried:Brought forward|||1800.25", *ROWS[2:]]),
        (SIGNED, ["Rent|-1700.00|-700.00", "Pay|2450.15|1750.15"]),
        (SIGNED, ["Rent|1700.00 DR|700.00 DR", "Pay|2450.15 CR|1750.15 CR"]),
        (SIGNED, ["Rent|700.00|300.00", "Pay|1450.15|1750.15"]),
        (SIGNED, ["Shop|800.15|1800.15", "Repaid|50.00 CR|1750.15"]),
        (SPLIT, ["Shop|800.15||1800.15", "Repaid||50.00|1750.15"]),
    ],
)
def test_balances_run_under_each_convention(columns, rows):
    assert statement(*rows, columns=columns).passed() == [CLOSING, RUNNING]


@pytest.mark.parametrize(
    ("index", "row", "blamed"),
    [
        (1, "Pay||1600.25|1800.25", ["1600.25"]),
        (1, "Pay||1500.25|1300.25", ["1300.25"]),
        (0, "Rent|700.00||380.00", ["380.00"]),
        (0, "Rent|100.00||300.00", ["100.00", "opening_balance"]),
        (2, "Shop||42.10|1758.15", ["42.10"]),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_one_wrong_figure_is_one_failure_that_names_it(index, row, blamed, order):
    assert statement(*[*ROWS[:index], row, *ROWS[index + 1 :]][::order]).blamed() == [blamed]


def test_a_wrong_carried_balance_is_named():
    assert statement(*ROWS[:2], "carried:Brought forward|||1800.75", *ROWS[2:]).blamed() == [["1800.75"]]


def test_a_wrong_closing_balance_blames_no_row():
    (failed, *_) = statement(*ROWS, ends=[ENDS[0], "Closing|1756.15|closing_balance"]).checks()
    assert (failed["rule"], failed["cells"], failed["fields"]) == (CLOSING, [], ["closing_balance"])
    assert failed["message"] == "The balance 1750.15 is followed by 1756.15, with no movement between."


def test_with_no_balance_column_the_movements_lead_from_opening_to_closing():
    columns = "description amount"
    assert statement("Rent|-700.00", "Pay|1450.15", columns=columns).passed() == [CLOSING]
    assert statement("Rent|-700.00", "Pay|1458.15", columns=columns).blamed() == [
        ["-700.00", "1458.15", "opening_balance", "closing_balance"]
    ]


def test_each_account_runs_from_its_own_opening_balance():
    sheet = statement(*ROWS).page(2).pairs("Opening|50.00|opening_balance", "Closing|45.00|closing_balance")
    assert sheet.items("Fee|5.00||45.00", columns=SPLIT).passed() == [CLOSING, RUNNING]


def test_balances_run_on_over_a_page_break_but_not_over_a_missing_page():
    assert statement(ROWS[0]).page(2).items(*ROWS[2:], columns=SPLIT).blamed() == [["42.10"]]
    assert statement(ROWS[0]).page(3).items(*ROWS[2:], columns=SPLIT).passed() == [RUNNING]


def test_a_list_of_open_items_has_no_running_balance():
    rows = ["A-1|120.00|20.00", "A-2|75.50|75.50", "A-3|310.00|0.00", "A-4|48.00|48.00"]
    assert Sheet().items(*rows, columns=SIGNED).checks() == []


def test_a_long_statement_has_one_entry_for_its_passes_and_one_for_each_fault():
    rows = [f"Pay||1.25|{1000 + Decimal('1.25') * count}" for count in range(1, 2001)]
    rows[700], rows[1500] = rows[700].replace("|1.25|", "|7.25|"), rows[1500].replace("|1.25|", "|1.26|")
    checks = statement(*rows, ends=ENDS[:1]).checks()
    assert [(check["passed"], check["items"][:2]) for check in checks] == [
        (False, [700]),
        (False, [1500]),
        (True, [0, 1]),
    ]
