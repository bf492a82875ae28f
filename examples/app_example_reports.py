"""The annual-report page and the bank statement among the app's examples."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

from app_example_pen import GREY, Pen, money

# Each business's revenue and operating profit, for this year and the last.
SEGMENTS = {
    "Ferries": {"Passengers": (412.6, 388.1, 51.3, 44.9), "Freight": (268.4, 271.9, 30.2, 33.6)},
    "Ports": {
        "Container terminals": (194.0, 170.5, 42.7, 35.1),
        "Bulk and storage": (88.3, 91.2, 9.8, 11.4),
        "Marinas": (21.7, 19.6, -1.2, -2.5),
    },
}
CORPORATE = (6.1, 5.4, -18.9, -17.3)
PAYEES = [
    "Card payment Northgate Fuel",
    "Direct debit Severn Water",
    "Card payment Holloway Timber",
    "Transfer to J Whitlock wages",
    "Direct debit Brightline Telecom",
    "Card payment Fixings Direct",
    "Standing order Yard rent",
]
PAYERS = ["Transfer from Ashby Homes", "Transfer from M Castellano", "Card takings", "Cheque paid in"]
ROWS_A_PAGE = 30


def draw_annual_report() -> bytes:
    pen, columns = Pen(595, 842, "Times-Roman"), [-330, -395, -475, -540]
    pen.write(55, 50, "Norhaven Group plc   Annual Report 2026", 8, colour=GREY)
    pen.write(55, 100, "Financial review", 22, bold=True, colour="#7a2e2e")
    pen.write(
        55,
        130,
        "Revenue grew in both divisions. Passenger numbers passed their earlier peak in the summer, and the second\n"
        "berth at the container terminal was in use for its first full year. Freight was held back by the refit of\n"
        "two vessels, which returned to service in November.",
        10.5,
    )
    pen.write(55, 200, "Results by segment", 12, bold=True)
    pen.write(357, 222, "Year ended 31 December", bold=True)
    pen.rule(280, 540, 227)
    pen.write(319, 240, "Revenue", bold=True)
    pen.write(447, 240, "Operating profit", bold=True)
    pen.rule(280, 395, 245)
    pen.rule(425, 540, 245)
    pen.write(55, 258, "(in millions of euros)")
    pen.row(columns, 258, ["2026", "2025"] * 2, bold=True)
    pen.rule(55, 540, 264)
    rows: list[tuple[str, int, tuple[float, ...]]] = []
    for segment, parts in SEGMENTS.items():
        sums = tuple(map(sum, zip(*parts.values(), strict=True)))
        rows += [(segment, 0, ()), *((name, 1, own) for name, own in parts.items()), (f"Total {segment}", 0, sums)]
    totals = [figures for name, _, figures in rows if name.startswith("Total")]
    rows += [("Corporate", 0, CORPORATE), ("Total Group", 0, tuple(map(sum, zip(*totals, CORPORATE, strict=True))))]
    for number, (name, depth, figures) in enumerate(rows):
        y, is_total = 280 + 18 * number, name.startswith("Total")
        pen.write(55 + 14 * depth, y, name, bold=is_total or not figures)
        texts = [f"{figure:,.1f}" if figure >= 0 else f"({-figure:,.1f})" for figure in figures]
        pen.row(columns[: len(texts)], y, texts, bold=is_total)
        if is_total:
            pen.rule(280, 540, y - 12)
    pen.rule(55, 540, y + 7)
    pen.write(
        55,
        y + 40,
        "Corporate costs rose with the new booking system. The Board expects the marinas to break even next year, and\n"
        "proposes to keep the dividend unchanged.",
        10.5,
    )
    pen.write(540, 800, "23", 9, right=True)
    return pen.finish()


def draw_statement(pages: int = 3) -> bytes:
    pen, random, columns = Pen(595, 842), Random(4), [50, 120, -400, -470, -545]
    first, balance, count = date(2026, 1, 1), Decimal("8412.55"), ROWS_A_PAGE * pages - 14
    days = sorted(first + timedelta(random.randrange(90)) for _ in range(count))
    moves = [
        Decimal(random.randrange(*((30000, 190000) if random.random() < 0.3 else (-70000, -900)))) / 100 for _ in days
    ]
    pen.write(50, 120, "Whitlock Joinery Ltd\n3 Mill Lane\nHereford HR4 9DP")
    summary = {"Account number": "40718265", "Statement period": "01/01/2026 to 31/03/2026"}
    summary |= {"Opening balance": f"£{money(balance)}", "Closing balance": f"£{money(balance + sum(moves))}"}
    pen.pairs(320, 545, 120, summary)
    lines = list(zip(days, moves, strict=True))
    for page in range(pages):
        pen.write(50, 62, "Wyeside Bank", 18, bold=True, colour="#50307a")
        pen.write(545, 62, "Business account statement", 12, right=True)
        pen.write(545, 805, f"Page {page + 1} of {pages}", 8, right=True, colour=GREY)
        y, room = (110, ROWS_A_PAGE) if page else (225, ROWS_A_PAGE - 4)
        pen.band(44, y - 14, 551, y + 7, "#ece6f4")
        pen.row(columns, y, ["Date", "Description", "Paid out", "Paid in", "Balance"], 9, bold=True)
        pen.row(columns, y := y + 22, ["", "Balance brought forward", "", "", money(balance)], 9)
        for day, move in lines[:room]:
            balance += move
            sides = ["", money(move)] if move > 0 else [money(-move), ""]
            name = random.choice(PAYERS if move > 0 else PAYEES)
            pen.row(columns, y := y + 19, [f"{day:%d/%m/%Y}", name, *sides, money(balance)], 9)
        lines = lines[room:]
        pen.rule(44, 551, y + 8)
        pen.row(columns, y + 21, ["", "Balance carried forward", "", "", money(balance)], 9, bold=True)
        pen.canvas.showPage()
    return pen.finish()
