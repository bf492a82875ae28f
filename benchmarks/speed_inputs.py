"""Writes the generated files that speed.py times: python benchmarks/speed_inputs.py FOLDER"""

import json
import sys
from pathlib import Path
from random import Random

import pypdfium2

from spatial_modernbert.publishing import publish
from spatial_modernbert.training.generator import draw_pdf, generate_page
from spatial_modernbert.training.generator.long_documents import long_statement


def one_table(count: int, columns: int) -> str:
    rng, corners = Random(0), [(60 * (index % columns), 12 * (index // columns)) for index in range(count)]
    words = [f"{rng.uniform(1e3, 1e4):,.2f}" for _ in corners]
    return json.dumps({"words": words, "boxes": [[x, y, x + 35, y + 9] for x, y in corners]})


def write_inputs(folder: Path) -> None:
    publish(folder)
    reports = [generate_page(f"speed-{number}") for number in range(200)]
    bills = [generate_page(f"speed-{number}", business_share=1) for number in range(200)]
    files = {
        "warm-up": [generate_page("warm-up", business_share=1)],
        "report": reports[:1],
        "bill": bills[:1],
        "reports": reports,
        "2000": reports * 10,
        "bills": bills,
        "statement": long_statement(0, 200).canvases,
    }
    for name, canvases in files.items():
        (folder / f"{name}.pdf").write_bytes(draw_pdf(canvases))
    first, *others = (page.render(200 / 72).to_pil() for page in pypdfium2.PdfDocument(draw_pdf(bills[:5])))
    first.save(folder / "scan.tiff", compression="tiff_lzw")
    first.save(folder / "scans.tiff", compression="tiff_lzw", save_all=True, append_images=others)
    for name, count, columns in (("small", 1000, 15), ("tall", 10_000, 15), ("wide", 10_000, 130)):
        (folder / f"{name}.json").write_text(one_table(count, columns))


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]))
