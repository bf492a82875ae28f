"""Every speed figure in docs/speed.md: python benchmarks/speed.py SET [--peer-python PYTHON]

Each line is measured in a process of its own, after one untimed page. PYTHON is an interpreter that has pymupdf4llm,
which is under the AGPL and so is never one of our dependencies. Linux only, for the unit of peak memory.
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
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from peer_runner import pymupdf4llm_json

Job = dict[str, list[int]]  # file to page numbers


def make_extractor(interface: str, model_folder: str) -> Callable[[str, list[int]], Any]:
    if interface == "pymupdf4llm":
        return pymupdf4llm_json
    if interface == "pipeline":
        from transformers import pipeline

        extractor = pipeline("table-extraction", model=model_folder, trust_remote_code=True)  # type: ignore[call-overload]
        return lambda file, pages: extractor(file, pages=pages)
    import spatial_modernbert

    return lambda file, pages: spatial_modernbert.extract(file, pages=pages).to_dict()


def work(interface: str, model_folder: str, warm_up: str, job_text: str) -> None:
    extract = make_extractor(interface, model_folder)
    extract(warm_up, [1])
    cpu, wall = time.process_time(), time.perf_counter()
    for file, pages in json.loads(job_text).items():
        extract(file, pages)
    print(json.dumps([time.process_time() - cpu, time.perf_counter() - wall]))


def measure(command: list[str], *, whole_process: bool) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and peak megabytes."""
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


def write_inputs(folder: Path) -> None:
    import pypdfium2

    from spatial_modernbert.publishing import publish
    from spatial_modernbert.training.generator import draw_pdf, generate_page

    publish(folder)
    canvases = [generate_page(f"speed-{number}") for number in range(500)]
    for count in (1, 50, 500):
        (folder / f"{count}.pdf").write_bytes(draw_pdf(canvases[:count]))
    bills = [generate_page(f"speed-{number}", business_share=1) for number in range(200)]
    (folder / "bills.pdf").write_bytes(draw_pdf(bills))
    first, *others = (page.render(200 / 72).to_pil() for page in pypdfium2.PdfDocument(draw_pdf(bills[:10])))
    first.save(folder / "1.tiff", compression="tiff_lzw")
    first.save(folder / "10.tiff", compression="tiff_lzw", save_all=True, append_images=others)
    rng = Random(0)
    for count in (450, 4500, 12000):
        boxes = [
            [60 * (index % 15), 12 * (index // 15), 60 * (index % 15) + 35, 12 * (index // 15) + 9]
            for index in range(count)
        ]
        (folder / f"{count}.json").write_text(
            json.dumps({"words": [f"{rng.uniform(1e3, 1e4):,.2f}" for _ in boxes], "boxes": boxes})
        )


def report(folder: Path, real: Job, peer_python: str | None) -> None:
    def line(name: str, interface: str, job: Job) -> float:
        if interface == "command":
            command = [sys.executable, "-m", "spatial_modernbert", "extract", *job, "--format", "json"]
        else:
            python = str(peer_python) if interface == "pymupdf4llm" else sys.executable
            command = [
                python,
                __file__,
                "--work",
                interface,
                str(folder / "model"),
                str(folder / "1.pdf"),
                json.dumps(job),
            ]
        cpu, wall, memory = measure(command, whole_process=interface == "command")
        pages = sum(map(len, job.values()))
        print(
            f"| {name} | {interface} | {1000 * cpu / pages:,.0f} | {1000 * wall / pages:,.0f} | {memory:,.0f} |",
            flush=True,
        )
        return cpu

    print("| input | through | CPU ms a page | wall ms a page | peak MB |\n" + "| --- " * 5 + "|")
    name = f"{sum(map(len, real.values()))} real pages"
    peer = line(name, "pymupdf4llm", real) if peer_python else None
    ours = line(name, "extract()", real)
    line(name, "pipeline", real)
    for interface, counts in (("extract()", (50, 500)), ("command", (1, 500))):
        for count in counts:
            line(f"{count} generated", interface, {str(folder / f"{count}.pdf"): list(range(1, count + 1))})
    for interface in ("extract()", "pipeline", "command"):
        line("200 generated business pages", interface, {str(folder / "bills.pdf"): list(range(1, 201))})
    for interface, count in (("command", 1), ("extract()", 10)):
        line(
            f"{count} of those scanned at 200 dpi",
            interface,
            {str(folder / f"{count}.tiff"): list(range(1, count + 1))},
        )
    for count in (450, 4500, 12000):
        line(f"one table of {count:,} words", "extract()", {str(folder / f"{count}.json"): [1]})
    if peer:
        print(f"\nextract() reads {peer / ours:.1f} times the pages per CPU second of pymupdf4llm.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--peer-python")
    arguments = parser.parse_args()
    real: Job = defaultdict(list)
    with gzip.open(arguments.set / "dev.jsonl.gz") as lines:
        for record in map(json.loads, lines):
            real[str(arguments.set / record["pdf"])].append(record["page"])
    with TemporaryDirectory() as folder:
        # In a child, as a process inherits its parent's peak memory.
        subprocess.run([sys.executable, __file__, "--inputs", folder], check=True)
        report(Path(folder), real, arguments.peer_python)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--work", *settings]:
            work(*settings)
        case ["--inputs", destination]:
            write_inputs(Path(destination))
        case _:
            main()
