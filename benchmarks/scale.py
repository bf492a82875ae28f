"""The command on a folder, with one worker and with more: python benchmarks/scale.py [--files N] [--workers N]

Times are wall seconds of the whole command, start-up included, so the machine must be otherwise idle.
"""

import argparse
import subprocess
import sys
import time
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_rows import print_head, print_row

from spatial_modernbert.training.generator import draw_pdf, generate_page

DIFFERENT_PAGES = 100
RUNS = count()


def write_inputs(folder: Path, files: int) -> dict[str, Path]:
    """The same number of pages as small files, as a few long ones and as one."""
    pages = [generate_page(f"scale-{number}") for number in range(min(DIFFERENT_PAGES, 2 * files))]
    inputs = {}
    for number in (files, 4, 1):
        size, source = max(2 * files // number, 1), cycle(pages)
        inputs[f"{number:,} x {size:,} pages"] = own = folder / f"in-{number}"
        own.mkdir(exist_ok=True)
        for index in range(number):
            (own / f"{index:06}.pdf").write_bytes(draw_pdf(list(islice(source, size))))
    return inputs


def seconds(source: Path, output: Path, form: str, workers: int) -> float:
    command = ["extract", str(source), "-o", str(output), "--format", form, "--workers", str(workers)]
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "spatial_modernbert", *command], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started


def report(folder: Path, files: int, workers: int) -> None:
    print_head("files", "output", "1 worker, s", f"{workers} workers, s", "speed-up", "run again, s")
    inputs = write_inputs(folder, files)
    many = next(iter(inputs))
    for name, form, suffix in [*((name, "json", ".jsonl") for name in inputs), (many, "json", ""), (many, "xlsx", "")]:
        first, second = (folder / f"out-{next(RUNS)}{suffix}" for _ in range(2))
        alone, together = seconds(inputs[name], first, form, 1), seconds(inputs[name], second, form, workers)
        if suffix and first.read_bytes() != second.read_bytes():
            raise SystemExit(f"{name}: the results of {workers} workers differ from those of one")
        is_resumed = len(list(inputs[name].iterdir())) > 1  # one file alone leaves no receipt
        again = f"{seconds(inputs[name], second, form, workers):.1f}" if is_resumed else ""
        output = f"{form}, {'one file' if suffix else 'a folder'}"
        print_row(name, output, f"{alone:.1f}", f"{together:.1f}", f"{alone / together:.2f}", again)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=500, help="of two pages each")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        report(Path(temporary), options.files, options.workers)
