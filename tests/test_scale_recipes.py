"""The code of docs/scale.md, run as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from labelling_samples import write_order
from test_docs import blocks

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the page's commands are for a POSIX shell")

# Runs in each Python process. It notes each loading of the model, crashes on one file, and keeps to this machine.
SITE = """
import faulthandler, os, sys

def note(name, text):
    with open(os.path.join(os.environ["HOME"], name), "a") as file:
        print(text, file=file)

def watch(event, given):
    if event == "open" and str(given[0]).endswith("checkpoint/config.json"):
        note("loads", os.getppid())
    if event == "open" and str(given[0]).endswith("crash.pdf"):
        faulthandler._sigsegv()
    if event in ("socket.connect", "socket.bind", "socket.getaddrinfo"):
        host = given[0] if event == "socket.getaddrinfo" else given[1][0] if isinstance(given[1], tuple) else None
        if host not in (None, "127.0.0.1", "localhost", "::1"):
            note("strays", f"{event} {host!r}")
            raise OSError("not on this machine")

sys.addaudithook(watch)
"""
LISTENERS = """
    import psutil

    links = [link for process in psutil.Process().children(recursive=True) for link in process.net_connections()]
    Path("listeners").write_text(" ".join({link.laddr.ip.removeprefix("::ffff:") for link in links}))
"""
PRODUCTS = [f"Rivet {number}" for number in range(40)]


@pytest.fixture(autouse=True)
def invoices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, product in enumerate(PRODUCTS):
        write_order(f"invoices/{number:02}.pdf", 1, product)
    write_order("invoices/crash.pdf")
    Path("sitecustomize.py").write_text(SITE)


def shell(command):
    environment = os.environ | {
        "HOME": str(Path.cwd()),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": ":".join(filter(None, [str(Path.cwd()), os.environ.get("PYTHONPATH")])),
    }
    return subprocess.run(["sh", "-ec", command], env=environment, capture_output=True, text=True, timeout=400)


def products(texts):
    return [json.loads(text)["tables"][0]["cells"][4]["text"] for text in texts]


def check_rows(rows):
    *good, bad = rows
    assert products(row["document"] for row in good) == PRODUCTS
    assert {row["error"] for row in good} == {None}
    assert "crash.pdf: it crashed the process reading it" in bad["error"]
    assert not Path("strays").exists()
    assert len(Path("loads").read_text().split()) <= len(set(Path("loads").read_text().split())) + 1  # for the crash


def test_the_folder_run():
    assert shell(blocks("docs/scale.md", "sh")[0]).returncode == 1
    assert products(Path("invoices.jsonl").read_text().splitlines()) == PRODUCTS


def test_the_python_example_needs_no_main_guard():
    Path("script.py").write_text(blocks("docs/scale.md", "python")[0])
    assert shell("python script.py").stdout.splitlines()[:2] == ["invoices/00.pdf 1", "invoices/01.pdf 1"]


def test_the_datasets_recipe():
    Path("script.py").write_text(blocks("docs/scale.md", "python")[1])
    done = shell("python script.py")
    assert done.returncode == 0, done.stderr
    check_rows(pq.read_table("results.parquet").to_pylist())


def test_the_ray_recipe_loads_a_model_once_an_actor_and_stays_on_loopback():
    Path("on_ray.py").write_text(blocks("docs/scale.md", "python")[2] + LISTENERS)
    done = shell(blocks("docs/scale.md", "sh")[1])
    assert done.returncode == 0, done.stderr
    check_rows(pq.read_table("results").sort_by("path").to_pylist())
    assert Path("listeners").read_text() == "127.0.0.1"
