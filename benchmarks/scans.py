"""Table accuracy and speed on simulated scans: python benchmarks/scans.py DATA [--model M] [--pages N]"""

import argparse
import random
import time
from io import BytesIO
from pathlib import Path

import pypdfium2
from markdown_rows import f1_and_exact, print_head, print_row
from PIL import Image

import spatial_modernbert
from spatial_modernbert.inference.pipeline_table_extraction import TableExtractionPipeline
from spatial_modernbert.metric import letters_and_digits, score_tables
from spatial_modernbert.training.annotated import Record
from spatial_modernbert.training.sources import read_records

DPI, MOST_SKEW, JPEG_QUALITY = 200, 1.5, 75  # the skew in degrees, either way


def record_to_scan(record: Record, folder: Path) -> bytes:
    """A JPEG of the page. Its skew is seeded by its id, so a sample has the same scans as the whole set."""
    with pypdfium2.PdfDocument(folder / record["pdf"]) as document:
        picture = document[record.get("page", 1) - 1].render(DPI / 72).to_pil().convert("RGB")
    skew, file = random.Random(record["id"]).uniform(-MOST_SKEW, MOST_SKEW), BytesIO()
    picture.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(
        file, "JPEG", quality=JPEG_QUALITY
    )
    return file.getvalue()


def predict_scans(
    pipeline: TableExtractionPipeline, folder: Path, pages: int | None = None
) -> tuple[list[Record], list[Record], float]:
    """Predictions and references for a set's dev pages, or a sample of them, and the mean wall seconds a page."""
    records = list(read_records(folder, "dev"))
    records = random.Random(0).sample(records, pages) if pages and pages < len(records) else records
    predictions, seconds = [], 0.0
    for record in records:
        scan, start = record_to_scan(record, folder), time.perf_counter()
        try:
            predictions.append(pipeline.extract(scan).to_dict())
        except spatial_modernbert.InputError as error:
            predictions.append({"tables": [], "error": f"record {record['id']}: {error}"})
        seconds += time.perf_counter() - start
    return predictions, records, seconds / len(records)


def print_table(data: Path, model: str | None, name: str = "tagged_reports", pages: int | None = None) -> None:
    predictions, records, seconds = predict_scans(spatial_modernbert.load(model), data / name, pages)
    print_head("set", "pages", "letters and digits: F1 / exact", "as printed: F1 / exact", "seconds a page")
    loose = score_tables(predictions, records, normalise=letters_and_digits, with_teds=False)
    strict = score_tables(predictions, records, with_teds=False)
    print_row(f"`{name}`", len(records), f1_and_exact(loose), f1_and_exact(strict), f"{seconds:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="tagged_reports")
    parser.add_argument("--model")
    parser.add_argument("--pages", type=int, help="a seeded sample of this many pages")
    arguments = parser.parse_args()
    print_table(arguments.data, arguments.model, arguments.set, arguments.pages)


if __name__ == "__main__":
    main()
