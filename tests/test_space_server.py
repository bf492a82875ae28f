"""The app's API, its limits and its privacy, on a server of the tests' own."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
import yaml
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from packaging.requirements import Requirement
from space_browser import free_port
from spatial_modernbert.space import limits
from spatial_modernbert.space.app import default_host
from spatial_modernbert.space.folder import write_space
from spatial_modernbert.space.shelf import Shelf
from spatial_modernbert.space.uploads import Upload

from conftest import ROOT
from samples import draw_nothing, draw_rows, make_pdf
from space_samples import EXAMPLES, invoice_pdf, serving
from spatial_modernbert import InputError, extract
from spatial_modernbert.inference.word_records import spelling
from spatial_modernbert.loading import CHECKPOINT
from test_docs import blocks

PATIENCE = 120  # seconds, for a loaded machine


@pytest.fixture(scope="module")
def served(shipped):
    with serving(shipped) as both:
        yield both


@pytest.fixture(scope="module")
def client(served):
    client = Client(served[1], analytics_enabled=False, verbose=False)
    yield client
    client.close()


class Visitor:
    def __init__(self, address):
        self.http = httpx.Client(base_url=address, headers={"X-Visitor": os.urandom(24).hex()}, timeout=PATIENCE)

    def send(self, content, name="invoice.pdf", **options):
        particulars = quote(json.dumps({"name": name, **options}))
        return self.http.post("app/documents", content=content, headers={"X-Particulars": particulars})

    def read(self, content, name="invoice.pdf", **options):
        key = self.send(content, name, **options).json()["id"]
        while (view := self.http.get(f"app/documents/{key}").json())["state"] == "reading":
            pass
        return view


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_manuals_snippet_gives_what_extract_gives(served, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    names = {}
    exec(blocks("docs/space.md", "python")[0].replace("http://127.0.0.1:7860/", served[1]), names)
    names["client"].close()
    assert names["result"]["fields"]["total_amount"]["value"] == "1364.28"
    assert names["result"] == extract("invoice.pdf").to_dict()


def test_the_api_takes_options_and_names_a_bad_file(client, tmp_path):
    (tmp_path / "notes.pdf").write_text("not a PDF")
    with pytest.raises(AppError, match=r"^notes\.pdf: it is damaged, or not a PDF$"):
        client.predict(handle_file(tmp_path / "notes.pdf"), api_name="/extract")
    result = client.predict(handle_file(EXAMPLES / "bank-statement.pdf"), pages="2-3", join=False, api_name="/extract")
    assert [[region["page"] for region in table["regions"]] for table in result["tables"]] == [[2], [3]]


def test_eight_users_at_once_each_get_their_own_result(served, client, tmp_path):
    def in_the_app(number):
        visitor = Visitor(served[1])
        view = visitor.read(invoice_pdf(number))
        assert visitor.http.get(f"app/documents/{view['id']}/pages/1").content.startswith(b"\xff\xd8")
        assert [own["id"] for own in visitor.http.get("app/documents").json()] == [view["id"]]
        return visitor.http.post("app/downloads/json", json=[view["id"]]).json()

    def through_the_api(number):
        (path := tmp_path / number / "invoice.pdf").parent.mkdir()
        path.write_bytes(invoice_pdf(number))
        return client.predict(handle_file(path), api_name="/extract")

    numbers = [f"A-100{user}" for user in range(8)]
    with ThreadPoolExecutor(8) as users:
        for way in (in_the_app, through_the_api):
            assert [own["fields"]["invoice_number"]["text"] for own in users.map(way, numbers)] == numbers


def test_one_visitor_gets_nothing_of_anothers_even_with_its_address(served):
    owner, other = Visitor(served[1]), Visitor(served[1])
    key = owner.read(invoice_pdf())["id"]
    other.read(invoice_pdf())  # the same file
    other.http.delete(f"app/documents/{key}")
    for path in (f"app/documents/{key}{rest}" for rest in ("", "/file", "/pages/1", "/pages/1/tags/label")):
        assert [own.get(path).status_code for own in (owner.http, other.http)] == [200, 404]
        assert httpx.get(served[1] + path).status_code == 422
    assert other.http.post("app/downloads/xlsx", json=[key]).status_code == 404
    assert other.http.post(f"app/documents/{key}/corrections", json={"revision": 1, "keep": 0}).status_code == 404


def call(address, file):
    return httpx.post(f"{address}gradio_api/call/extract", json={"data": [file, None, True, False, None]})


def answer(address, started):
    return httpx.get(f"{address}gradio_api/call/extract/{started.json()['event_id']}", timeout=PATIENCE).text


def test_an_api_upload_is_on_no_disk_cannot_be_fetched_and_serves_one_call(served):
    address, form = served[1], {"files": ("invoice.pdf", invoice_pdf("B-77"))}
    (path,), (again,) = (httpx.post(f"{address}gradio_api/upload", files=form).json() for _ in range(2))
    assert path != again and not Path(path).exists()
    assert httpx.get(f"{address}gradio_api/file={path}").status_code == 403
    file = {"path": path, "meta": {"_type": "gradio.FileData"}}
    assert "B-77" in answer(address, call(address, file))
    assert call(address, file).status_code == 400


def test_the_api_reads_no_path_on_the_server_and_no_url(served, tmp_path):
    address, path = served[1], tmp_path / "private.pdf"
    path.write_bytes(invoice_pdf("B-78"))
    for given in (str(path), f"{address}app/files/invoice.pdf"):
        refused = call(address, {"path": given, "meta": {"_type": "gradio.FileData"}})
        assert (refused.status_code, "Only an uploaded file" in refused.text) == (400, True)
        for bare in (given, {"path": given}):
            assert answer(address, call(address, bare)).startswith("event: error")


def test_a_files_name_never_stands_for_a_file_of_the_servers(served, monkeypatch):
    monkeypatch.chdir(EXAMPLES)  # whose invoice.pdf has another page size, and so could not be drawn on
    visitor = Visitor(served[1])
    view = visitor.read(invoice_pdf(), "../examples/invoice.pdf")
    assert view["name"] == "invoice.pdf"
    assert visitor.http.post("app/downloads/overlay", json=[view["id"]]).content.startswith(b"\x89PNG")


def test_files_and_results_are_deleted_after_the_stated_time(served, client, monkeypatch):
    (app, address), visitor = served, Visitor(served[1])
    key = visitor.read(invoice_pdf())["id"]
    httpx.post(f"{address}gradio_api/upload", files={"files": ("unused.pdf", invoice_pdf())})
    client.predict(handle_file(EXAMPLES / "invoice.pdf"), api_name="/extract")
    shelves = [app.desk.shelf, app.endpoint.shelf]
    assert all(shelf.compartments for shelf in shelves)
    spelling("GB33BUKB")
    for shelf in shelves:
        monkeypatch.setattr(shelf, "clock", lambda: time.time() + 60 * 60)
    until(lambda: not any([*(shelf.compartments for shelf in shelves), app.server.state_holder.session_data]))
    until(lambda: spelling.cache_info().currsize == 0)
    assert visitor.http.get(f"app/documents/{key}").status_code == 404


def test_use_keeps_a_visitors_files_and_a_full_shelf_costs_whoever_holds_most():
    minutes = [0]
    shelf = Shelf(most_bytes=10, clock=lambda: 60 * minutes[0])
    for owner, name, size in [("ada", "a", 2), ("bo", "b", 4), ("bo", "c", 4), ("cy", "d", 2)]:
        shelf.put(owner, Upload(name, bytes(size)))
    minutes[0] = 59
    assert [upload.name for upload in shelf.owned("bo").values()] == ["c"]
    shelf.sweep()
    assert list(shelf.compartments) == ["ada", "bo", "cy"]
    minutes[0] = 60
    shelf.sweep()
    assert list(shelf.compartments) == ["bo"]


def test_too_many_pages_are_refused_and_some_of_them_can_be_chosen(served):
    visitor, long = Visitor(served[1]), make_pdf(*[draw_nothing] * 200, draw_rows)
    assert visitor.read(long, "long.pdf")["error"] == (
        "long.pdf: it has 201 pages to read, and the limit is 200. Choose some, such as 1-200"
    )
    assert visitor.read(long, pages="201")["document"]["tables"][0]["cells"][0]["text"] == "Description"


def test_a_large_file_is_refused_whether_or_not_it_declares_its_size(served, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    for content in (bytes(1001), iter([bytes(600), bytes(600)])):
        refused = Visitor(served[1]).send(content, "scan.tif")
        assert refused.json() == {"detail": "scan.tif: it is larger than 50 MB, which is the limit"}
    assert httpx.post(f"{served[1]}gradio_api/upload", files={"files": bytes(20_000)}).status_code == 413
    assert Visitor(served[1]).http.post("app/downloads/csv", json=["0" * 3_000_000]).status_code == 413


def test_a_correction_of_an_outdated_view_is_refused(served):
    visitor = Visitor(served[1])
    view = visitor.read(invoice_pdf())
    change = {"revision": view["revision"], "corrections": [{"kind": "remove pair", "pair": 0}]}
    statuses = [visitor.http.post(f"app/documents/{view['id']}/corrections", json=change).status_code for _ in "12"]
    assert statuses == [200, 409]


def test_it_listens_on_this_machine_only_unless_it_is_a_space(served, monkeypatch):
    assert served[0].server.get_blocks().server.servers[0].sockets[0].getsockname()[0] == "127.0.0.1"
    monkeypatch.setenv("SPACE_ID", "ada/demo")
    assert default_host() == "0.0.0.0"


def test_the_manual_and_the_card_state_the_limits():
    for page in ("docs/space.md", "hub_card/space.md"):
        text = (ROOT / page).read_text(encoding="utf-8")
        assert f"{limits.MOST_MEGABYTES} MB" in text and f"{limits.KEEP_MINUTES} minutes" in text
        assert f" {limits.MOST_PAGES}" in text


# Runs app.py as a Space would: without our package or the training extra. It notes and refuses any other host.
AS_A_SPACE = """
import os, runpy, sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "spatial_modernbert" not in repr(finder)]
sys.path[:] = [os.getcwd(), *(path for path in sys.path if not path.endswith("modeling"))]
sys.modules.update(dict.fromkeys(["accelerate", "datasets", "evaluate", "faker", "reportlab"]))

def refuse_other_hosts(event, arguments):
    host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0] if event == "socket.connect" else None
    if host not in (None, "127.0.0.1"):
        print("contacted", host, flush=True)
        raise OSError("refused by the test")

sys.addaudithook(refuse_other_hosts)
import spatial_modernbert.space
print(spatial_modernbert.__file__, spatial_modernbert.space.__file__, flush=True)
runpy.run_path("app.py", run_name="__main__")
"""


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    return write_space(tmp_path_factory.mktemp("space"), CHECKPOINT).resolve()


def test_the_space_folder_serves_by_itself_and_contacts_no_other_host(space):
    environment = {name: value for name, value in os.environ.items() if not re.search("(?i)proxy|gradio", name)}
    environment |= {"GRADIO_SERVER_PORT": str(free_port()), "GRADIO_SERVER_NAME": "127.0.0.1"}
    environment |= {"SYSTEM": "spaces", "SPACE_ID": "ada/demo", "GRADIO_SSR_MODE": "true"}
    command = [sys.executable, "-c", AS_A_SPACE]
    with subprocess.Popen(command, cwd=space, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert [Path(path).is_relative_to(space) for path in server.stdout.readline().split()] == [True, True]
            word, address, *_ = next(line for line in server.stdout if "GRADIO_HOT_RELOAD" not in line).split()
            assert word == "Open"
            visitor = Visitor(address)
            assert visitor.http.get("app/files/main.js").headers["content-type"].startswith("text/javascript")
            view = visitor.read(visitor.http.get("app/files/scanned-receipt.jpg").content, "receipt.jpg")
            change = {"kind": "pair", "label": "cash", "text": "40.00"}
            changes = {"revision": view["revision"], "corrections": [change]}
            visitor.http.post(f"app/documents/{view['id']}/corrections", json=changes).raise_for_status()
            fields = visitor.http.post("app/downloads/training", json=[view["id"]]).json()["fields"]
            assert (fields["total_amount"]["value"], fields["cash"]["key"]) == ("38.83", "CASH")
            client = Client(address, analytics_enabled=False, verbose=False)
            result = client.predict(handle_file(EXAMPLES / "invoice.pdf"), api_name="/extract")
            client.close()
            assert result["fields"]["total_amount"]["value"] == "1364.28"
        finally:
            server.terminate()
        assert server.stdout.read() == ""


def test_the_space_installs_only_other_packages_in_the_versions_that_are_tested(space):
    card = yaml.safe_load((space / "README.md").read_text(encoding="utf-8").split("---")[1])
    assert (card["sdk"], card["app_file"], card["python_version"]) == ("gradio", "app.py", "3.11")
    assert len(card["short_description"]) <= 60
    index, *lines = (space / "requirements.txt").read_text().splitlines()
    assert index == "--extra-index-url https://download.pytorch.org/whl/cpu"
    names = {Requirement(line).name for line in lines}
    assert {"torch", "rapidocr", "opencv-python-headless"} <= names
    assert names.isdisjoint(("spatial-modernbert", "gradio", "datasets"))
    pins = {line.removesuffix("+cpu") for line in lines if "==" in line} | {f"gradio=={card['sdk_version']}"}
    assert pins <= set((ROOT / "constraints.txt").read_text().splitlines())


def test_a_space_is_not_written_over_its_own_model(space):
    with pytest.raises(InputError, match="Choose another folder"):
        write_space(space, space / "model")
    assert (space / "model" / "config.json").exists()
