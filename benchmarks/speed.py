"""Time and memory from file to result: python benchmarks/speed.py SET [--peer-python PYTHON] [--parts ...]

Each line is measured in a process of its own. PYTHON is an interpreter with peer-requirements.txt installed. It needs
Linux, for the unit of peak memory.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from markdown_rows import print_head, print_row
from peer_runner import READERS, load_camelot, pymupdf4llm_json

Job = dict[str, list[int]]  # file to page numbers

COMMAND = [sys.executable, "-m", "spatial_modernbert"]
OURS = ("extract()", "pipeline", "command")
OTHER_PEERS = {name: load for name, (_, load) in READERS.items() if name != "pymupdf4llm"} | {
    f"camelot-{flavor}": partial(load_camelot, flavor=flavor) for flavor in ("lattice", "stream", "hybrid")
}
SAMPLE_STEP = 6  # the slower peers read every sixth real page
GENERATED = [  # what, file, pages, interfaces
    ("a report page", "report.pdf", 1, OURS),
    ("an invoice", "bill.pdf", 1, OURS),
    ("200 report pages", "reports.pdf", 200, OURS),
    ("2,000 report pages", "2000.pdf", 2000, OURS[:1]),
    ("200 business pages", "bills.pdf", 200, OURS),
    ("a statement of 200 pages", "statement.pdf", 200, OURS),
    ("a scan at 200 dpi", "scan.tiff", 1, OURS[2:]),
    ("5 scans", "scans.tiff", 5, OURS[:2]),
    ("a table of 1,000 words", "small.json", 1, OURS[:1]),
    ("10,000 words, 15 wide", "tall.json", 1, OURS[:1]),
    ("10,000 words, 130 wide", "wide.json", 1, OURS[:1]),
]


def make_extractor(interface: str, folder: Path) -> Callable[[str, list[int]], Any]:
    if interface == "pymupdf4llm":
        return pymupdf4llm_json
    if interface in OTHER_PEERS:
        read = OTHER_PEERS[interface]()
        return lambda file, pages: [read(file, page) for page in pages]
    if interface == "pipeline":
        from transformers import pipeline

        extractor = pipeline("table-extraction", model=str(folder / "model"), trust_remote_code=True)  # type: ignore[call-overload]
        return lambda file, pages: extractor(file, pages=pages)
    import spatial_modernbert

    return lambda file, pages: spatial_modernbert.extract(file, pages=pages).to_dict()


def work(interface: str, folder: str, job_text: str) -> None:
    extract = make_extractor(interface, Path(folder))
    extract(f"{folder}/warm-up.pdf", [1])
    cpu, wall = time.process_time(), time.perf_counter()
    for file, pages in json.loads(job_text).items():
        extract(file, pages)
    print("\n" + json.dumps([time.process_time() - cpu, time.perf_counter() - wall]))


def measure(command: list[str], *, whole_process: bool) -> tuple[float, float, float]:
    """CPU seconds, wall seconds, and the peak megabytes of its largest process."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[:4]} failed")
    if whole_process:
        return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024
    cpu, wall = json.loads(output.splitlines()[-1])
    return cpu, wall, usage.ru_maxrss / 1024


@dataclass
class Bench:
    folder: Path
    peer_python: str | None

    def line(self, name: str, interface: str, job: Job) -> float:
        if interface == "command":
            command = [*COMMAND, "extract", *job, "--format", "json"]
        else:
            python = sys.executable if interface in OURS else str(self.peer_python)
            command = [python, __file__, "--work", interface, str(self.folder), json.dumps(job)]
        cpu, wall, memory = measure(command, whole_process=interface == "command")
        pages = sum(map(len, job.values()))
        print_row(name, interface, *(f"{figure:,.0f}" for figure in (1000 * cpu / pages, 1000 * wall / pages, memory)))
        return cpu

    def real(self, pages: list[tuple[str, int]], interfaces: list[str]) -> dict[str, float]:
        job: Job = defaultdict(list)
        for file, page in pages:
            job[file].append(page)
        chosen = [interface for interface in interfaces if interface in OURS or self.peer_python]
        return {interface: self.line(f"{len(pages)} real pages", interface, job) for interface in chosen}


def report(bench: Bench, pages: list[tuple[str, int]], parts: list[str]) -> None:
    print_head("input", "through", "CPU ms a page", "wall ms a page", "peak MB")
    cpu = bench.real(pages, ["pymupdf4llm", *OURS[:2]]) if "real" in parts else {}
    if "peers" in parts:
        bench.real(pages[::SAMPLE_STEP], [OURS[0], *sorted(OTHER_PEERS)])
    for name, file, count, interfaces in GENERATED if "generated" in parts else ():
        for interface in interfaces:
            bench.line(name, interface, {str(bench.folder / file): list(range(1, count + 1))})
    print(f"\n--help takes {measure([*COMMAND, '--help'], whole_process=True)[1]:.2f} s.")
    if "pymupdf4llm" in cpu:
        print(f"extract() reads {cpu['pymupdf4llm'] / cpu[OURS[0]]:.1f} times the pages per CPU second of pymupdf4llm.")


def main() -> None:
    parts = ["real", "peers", "generated"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--peer-python")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with gzip.open(arguments.set / "dev.jsonl.gz") as lines:
        pages = [(str(arguments.set / record["pdf"]), record["page"]) for record in map(json.loads, lines)]
    with TemporaryDirectory() as folder:
        # In a child, as a process inherits its parent's peak memory.
        subprocess.run([sys.executable, Path(__file__).with_name("speed_inputs.py"), folder], check=True)
        report(Bench(Path(folder), arguments.peer_python), pages, arguments.parts)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(*sys.argv[2:])
    else:
        main()
