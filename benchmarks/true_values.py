"""How many true values are found on their pages, and how many certain places are right.

python benchmarks/true_values.py [SET_FOLDER...]
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from spatial_modernbert.inference.page import Page
from spatial_modernbert.inference.value_dates import text_to_date
from spatial_modernbert.inference.value_evidence import Evidence
from spatial_modernbert.inference.value_glyphs import fold_glyphs
from spatial_modernbert.inference.value_numbers import CURRENCY, find_number, text_to_figure
from spatial_modernbert.inference.value_types import DATE_LABELS, NUMBER_LABELS
from spatial_modernbert.inference.words_reader import record_to_page
from spatial_modernbert.training.generator import generate_page
from spatial_modernbert.training.sources import read_records
from spatial_modernbert.training.value_search import Placed, place_values

SEEDS = range(10_000, 10_600)
OUR_LABELS = {
    "company": "vendor_name",
    "address": "vendor_address",
    "date": "invoice_date",
    "total": "total_amount",
    "contract_number": "po_number",
    "gross_amount": "total_amount",
    "flight_from": "period_start",
    "flight_to": "period_end",
}


def ledger_spelling(label: str, text: str, evidence: Evidence) -> str:
    """An ISO date or a plain decimal. An open date takes the document's order, or else the day first."""
    text = fold_glyphs(text)
    if label in NUMBER_LABELS and (span := find_number(text)) and (figure := text_to_figure(text[slice(*span)])):
        size = max(figure.readings.values()).normalize()
        return "-" * (figure.sign in ("-", "()")) + f"{size:f}" + "%" * figure.is_percent
    if label in DATE_LABELS and (printed := text_to_date(text)) and (readings := printed.readings()):
        orders = evidence.tally.day_month_orders(printed.separator)
        return max(readings, key=lambda reading: orders.get(reading[0], 0))[1].isoformat()
    return text


def place(pages: Sequence[Page], texts: Mapping[str, str], counts: Counter[str]) -> Placed:
    evidence = Evidence()
    for page in pages:
        evidence.observe(page.words)
    placed = place_values(pages, {label: ledger_spelling(label, text, evidence) for label, text in texts.items()})
    certain = {pair["label"] for pairs in placed.pairs for pair in pairs if not pair["candidate"]}
    counts.update(values=len(texts), found=len(texts) - len(placed.unfound), certain=len(certain))
    return placed


def without_signs(page: Page, words: list[int]) -> set[int]:
    return {word for word in words if not re.fullmatch(rf"{CURRENCY}|\W+", page.words[word])} or set(words)


def count_generated() -> Counter[str]:
    counts = Counter[str]()
    for seed in SEEDS:
        truth = generate_page(seed, business_share=1).annotated()
        labelled = [pair for pair in truth.key_values or [] if pair.get("label")]
        right = [(pair["label"], without_signs(truth.page, pair["words"])) for pair in labelled]
        for pair in place([truth.page], {pair["label"]: pair["text"] for pair in labelled[::-1]}, counts).pairs[0]:
            if not pair["candidate"]:
                counts.update(places=1, right=int((pair["label"], without_signs(truth.page, pair["words"])) in right))
    return counts


def count_set(folder: Path) -> Counter[str]:
    counts = Counter[str]()
    for record in read_records(folder, "train"):
        texts = {OUR_LABELS.get(name, name): str(value) for name, value in record["fields"].items() if value}
        place([record_to_page(page).upright() for page in record.get("pages", [record])], texts, counts)
    return counts


def report(name: str, counts: Counter[str]) -> None:
    shares = [("found", "values"), ("certain", "values"), *[("right", "places")] * bool(counts["places"])]
    print(
        name, *(f"{part} {counts[part] / counts[whole]:.1%} of {counts[whole]:,}" for part, whole in shares), sep="\t"
    )


if __name__ == "__main__":
    report("generated", count_generated())
    for folder in map(Path, sys.argv[1:]):
        report(folder.name, count_set(folder))
