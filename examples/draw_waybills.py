"""Draws the sea waybills of docs/fine-tuning.md: python examples/draw_waybills.py DIR

DIR/known and DIR/new each get 20 PDFs and a values.csv. No two share a layout, and all names and figures are invented.
"""

import csv
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random
from string import ascii_uppercase

from faker import Faker
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 595, 842
LABELS = ("container_number", "vessel", "gross_weight")
KEYS = {
    "container_number": ["Container no.", "Container", "Container number", "Equipment no."],
    "vessel": ["Vessel", "Ocean vessel", "Vessel name", "Name of ship"],
    "gross_weight": ["Gross weight", "Gross weight (kg)", "Total gross weight", "Gross mass"],
    "waybill": ["Waybill no.", "B/L number", "Document no."],
    "booking": ["Booking no.", "Booking reference"],
    "seal": ["Seal no.", "Seal"],
    "voyage": ["Voyage", "Voyage no."],
    "loading": ["Port of loading", "Load port"],
    "discharge": ["Port of discharge", "Destination"],
    "net": ["Net weight", "Net weight (kg)", "Net mass"],
    "tare": ["Tare", "Tare weight"],
    "agent": ["Agent", "Master"],
    "shipped": ["Shipped on board", "Date of departure"],
}
GOODS = ["Ceramic tiles", "Roasted coffee", "Steel fittings", "Cotton towels", "Printed books", "Garden furniture"]
FONTS = [("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold"), ("Courier", "Courier-Bold")]


def invent_values(rng: Random, fake: Faker) -> dict[str, str]:
    def code(letters: int, digits: int) -> str:
        return "".join(rng.choices(ascii_uppercase, k=letters) + rng.choices("0123456789", k=digits))

    net, tare, unit = rng.uniform(3000, 24000), rng.uniform(2100, 3900), rng.choice(["", " kg"])
    weights = {"gross_weight": net + tare, "net": net, "tare": tare}
    return {name: f"{weight:,.1f}{unit}" for name, weight in weights.items()} | {
        "container_number": code(4, 7),
        "vessel": f"{rng.choice([fake.first_name(), fake.color_name()])} {rng.choice(['Star', 'Ace', 'Bay', 'II'])}",
        "waybill": code(4, 9),
        "booking": code(3, 7),
        "seal": code(2, 7),
        "voyage": code(0, 3) + rng.choice("EWNS"),
        "loading": fake.city(),
        "discharge": fake.city(),
        "agent": fake.name(),
        "shipped": f"{date(2025, 1, 1) + timedelta(rng.randrange(700)):%d %b %Y}",
    }


def draw_waybill(path: Path, seed: int) -> dict[str, str]:
    rng, fake = Random(seed), Faker("en_GB")
    fake.seed_instance(seed)
    canvas, fonts, size = Canvas(str(path), (WIDTH, HEIGHT), invariant=True), rng.choice(FONTS), rng.uniform(8, 9.5)

    def write(x: float, y: float, text: str, scale: float = 1, *, bold: bool = False, right: bool = False) -> None:
        canvas.setFont(fonts[bold], size * scale)
        for index, line in enumerate(text.split("\n")):
            (canvas.drawRightString if right else canvas.drawString)(x, HEIGHT - y - 1.3 * size * index, line)

    def particulars(y: float) -> float:
        names = rng.sample(
            [*LABELS, *rng.sample(sorted(KEYS.keys() - {*LABELS}), count := rng.randint(6, 10))], count + 3
        )
        is_above, is_boxed, is_bold, colon = *(rng.random() < 0.5 for _ in range(3)), rng.choice(["", ":"])
        across, pitch = (rng.randint(2, 4), 3.6 * size) if is_above else (rng.randint(1, 2), 2 * size)
        for place, name in enumerate(names):
            left, top, key = 45 + place % across * 505 / across, y + place // across * pitch, rng.choice(KEYS[name])
            write(left, top, key + colon, 0.85 if is_above else 1, bold=is_bold)
            write(left + 13.5 * size * (not is_above), top + 1.4 * size * is_above, values[name])
            if is_boxed:
                canvas.rect(left - 4, HEIGHT - top + 1.3 * size, 505 / across, -pitch)
        return top + pitch + 30

    def parties(y: float) -> float:
        for left, heading in ((45, "Shipper"), (310, "Consignee")):
            write(left, y, heading, bold=True)
            write(left, y + 1.4 * size, f"{fake.company()}\n{fake.address()}")
        return y + 95

    def goods(y: float) -> float:
        rows = [("Marks", "Goods", "Packages", "Volume (m3)")] + [
            (f"{rng.randint(100, 999)}/{index + 1}", name, str(rng.randint(4, 400)), f"{rng.uniform(1, 20):.2f}")
            for index, name in enumerate(rng.sample(GOODS, rng.randint(2, 5)))
        ]
        for index, row in enumerate(rows):
            for x, text in zip((45, 140, 420, 545), row, strict=True):
                write(x, y + 16 * index, text, bold=not index, right=x > 200)
        canvas.line(45, HEIGHT - y - 5, 545, HEIGHT - y - 5)
        return y + 16 * len(rows) + 30

    values, y = invent_values(rng, fake), 115.0
    write(45, 60, f"{fake.last_name()} {rng.choice(['Lines', 'Shipping', 'Maritime'])}", 1.5, bold=True)
    write(550, 60, rng.choice(["SEA WAYBILL", "Bill of Lading", "Waybill"]), 1.7, bold=True, right=True)
    for part in rng.sample([parties, particulars, goods], 3):
        y = part(y)
    write(45, y + 20, "Received in apparent good order. Weight and contents are as declared by the shipper.", 0.85)
    canvas.save()
    return {label: values[label] for label in LABELS}


def draw_folder(folder: Path, seeds: range) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "values.csv").open("w", newline="", encoding="utf-8") as file:
        sheet = csv.DictWriter(file, ["file", *LABELS])
        sheet.writeheader()
        for seed in seeds:
            sheet.writerow({"file": (name := f"waybill-{seed}.pdf")} | draw_waybill(folder / name, seed))


if __name__ == "__main__":
    draw_folder(Path(sys.argv[1], "known"), range(20))
    draw_folder(Path(sys.argv[1], "new"), range(20, 40))
