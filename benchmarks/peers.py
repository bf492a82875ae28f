"""The table in docs/peers.md: python benchmarks/peers.py DATA [--model M] [--peer-python PYTHON] [--cache FOLDER]

PYTHON is an interpreter that has peer-requirements.txt. What a peer finds on a page is kept in FOLDER, so a later run
reads the pages only with our model, and needs no PYTHON. Empty FOLDER after changing a setting in peer_runner.py.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import peer_runner
import peer_tables
from markdown_rows import f1_and_exact, print_head, print_row

import spatial_modernbert
from spatial_modernbert.metric import letters_and_digits, score_tables
from spatial_modernbert.training.annotated import Record
from spatial_modernbert.training.evaluation import predict_set
from spatial_modernbert.training.sources import read_records

SETS = ("icdar2013", "tagged_reports", "fintabnet_sample")
CACHE = Path("runs/peers")
REQUIREMENTS = Path(__file__).with_name("peer-requirements.txt")
# Each with its name in the table.
PEERS: dict[str, tuple[str, Callable[[Any], list[Record]]]] = {
    "pymupdf4llm": ("pymupdf4llm {}, HTML tables", peer_tables.pymupdf4llm_to_cells),
    "camelot-ml": ("camelot {}, `ml`", peer_tables.camelot_to_cells),
    "gmft": ("gmft {}", peer_tables.gmft_to_cells),
    "camelot-network": ("camelot {}, `network`", peer_tables.camelot_to_cells),
    "pdfplumber": ("pdfplumber {}, lines", peer_tables.pdfplumber_to_cells),
}

PdfPage = tuple[str, str, int]  # key in the cache, file, page number


def pinned_version(peer: str) -> str:
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", REQUIREMENTS.read_text(), re.MULTILINE))
    return pins[peer_runner.READERS[peer][0]]


def pdf_page(folder: Path, record: Record) -> PdfPage:
    file = folder / record["pdf"]
    return f"{sha256(file.read_bytes()).hexdigest()}#{record['page']}", str(file), record["page"]


def read_cache(file: Path) -> dict[str, Record]:
    return {page["key"]: page for page in map(json.loads, file.read_text().splitlines())} if file.exists() else {}


def run_peer(peer: str, pages: list[PdfPage], peer_python: str | None, cache: Path) -> dict[str, Record]:
    """What the peer finds, by each page's key. Pages are kept as they come, so a stopped run goes on where it was."""
    version = pinned_version(peer)
    file = cache / f"{peer}-{version}.jsonl"
    known = read_cache(file)
    if not (missing := [page for page in pages if page[0] not in known]):
        return known
    if not peer_python:
        raise SystemExit(f"{file} lacks {len(missing)} pages. Give --peer-python, a Python that has {REQUIREMENTS}")
    cache.mkdir(parents=True, exist_ok=True)
    with file.open("a") as results:
        command = [peer_python, peer_runner.__file__, peer, version]
        if subprocess.run(command, input=json.dumps(missing), stdout=results, text=True).returncode:
            raise SystemExit(f"{peer} failed under {peer_python}, as said above. It needs {REQUIREMENTS}")
    return read_cache(file)


def predict_peer(
    peer: str, pages: dict[str, list[PdfPage]], peer_python: str | None, cache: Path
) -> list[list[Record]]:
    """For each set, a prediction a page. A page on which the peer raised is named, and counts as having no table."""
    every_page = [page for own in pages.values() for page in own]
    found, to_cells = run_peer(peer, every_page, peer_python, cache), PEERS[peer][1]
    for key, file, number in every_page:
        if "error" in found[key]:
            print(f"{file}, page {number}: {peer} raised {found[key]['error']}", file=sys.stderr)
    return [
        [{"tables": [{"cells": to_cells(table)} for table in found[key]["tables"]]} for key, _, _ in own]
        for own in pages.values()
    ]


def print_table(data: Path, model: str | None, peer_python: str | None = None, cache: Path = CACHE) -> None:
    pipeline = spatial_modernbert.load(model)
    records = {name: list(read_records(data / name, "dev")) for name in SETS}
    pages = {name: [pdf_page(data / name, record) for record in records[name]] for name in SETS}
    peers = {
        label.format(pinned_version(peer)): predict_peer(peer, pages, peer_python, cache)
        for peer, (label, _) in PEERS.items()
    }
    ours = [predict_set(pipeline, data / name)[0] for name in SETS]
    heads = (f"`{name}`, {sum(len(record['tables']) for record in records[name])} tables" for name in SETS)
    print_head("extractor", *heads)
    for label, predictions in ({"Spatial ModernBERT": ours} | peers).items():
        scores = (
            score_tables(said, records[name], normalise=letters_and_digits, with_teds=False)
            for name, said in zip(SETS, predictions, strict=True)
        )
        print_row(label, *map(f1_and_exact, scores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--peer-python")
    parser.add_argument("--cache", type=Path, default=CACHE)
    arguments = parser.parse_args()
    print_table(arguments.data, arguments.model, arguments.peer_python, arguments.cache)
