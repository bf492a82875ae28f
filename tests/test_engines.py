"""The graphs, PyTorch and its batches give the same answers, and each is chosen where it should be."""

import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch

from conftest import ROOT
from spatial_modernbert import SpatialModernBertConfig, SpatialModernBertForTableExtraction, extract, load
from spatial_modernbert.inference.cell_features import N_CELL_FEATURES, N_PAIR_FEATURES
from spatial_modernbert.inference.encoding import WordTokenizer
from spatial_modernbert.inference.extraction import Extractor
from spatial_modernbert.inference.graphs import GRAPHS, OWN_GRAPHS, GraphNetwork, has_runtime
from spatial_modernbert.inference.onnx_runtime import onnxruntime
from spatial_modernbert.inference.page_reading import Reader
from spatial_modernbert.inference.torch_network import (
    ONE_TORCH_THREAD,
    TorchNetwork,
    batches_by_length,
    quickest_network,
)
from spatial_modernbert.loading import CHECKPOINT, cached_extractor
from spatial_modernbert.training.generator import draw_pdf, generate_page

INVOICE = ROOT / "examples" / "invoice.pdf"
STALE = "the graphs are not of this code. Run: python scripts/export_graphs.py"


@cache
def canvases():
    return [generate_page(f"engines {seed}", business_share=seed % 2) for seed in range(6)]


def on_torch(model, processor, **options):
    return Extractor(Reader(TorchNetwork(model, processor, **options), processor.tokenizer.backend_tokenizer))


def texts(document):
    return [table.to_rows() for table in document.tables], {label: own.text for label, own in document.fields.items()}


def assert_near(found, expected, share):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert np.linalg.norm(found[name] - values) < share * np.linalg.norm(values), f"{name}: {STALE}"


@pytest.fixture(scope="module")
def other_weights():
    """Of the shipped shape, with labels of its own and no weight at zero."""
    torch.manual_seed(0)
    config = SpatialModernBertConfig.from_preset("compact", labels=["plate", "berth"], field_spellings=True)
    model = SpatialModernBertForTableExtraction(config).eval()
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.02 * torch.randn_like(weight)
    return model


@pytest.mark.parametrize(("words", "cells"), [(1, 1), (2, 2), (None, 40)])
def test_every_pass_of_the_graphs_is_that_of_the_model(other_weights, processor, words, cells):
    graphs, plain = quickest_network(other_weights, processor), TorchNetwork(other_weights, processor)
    assert isinstance(graphs, GraphNetwork), STALE
    page, rng = canvases()[1].annotated().page, np.random.default_rng(0)
    inputs = processor.encode(page.select(np.arange(len(page.words))[:words]))
    [output] = plain.encode([inputs])
    assert_near(graphs.encode([inputs])[0], output, 0.06)
    hidden = output["last_hidden_state"]
    passes = {
        "fields": {"hidden": hidden, "anchors": inputs["anchors"], "spellings": inputs["spellings"]},
        "kinds": {
            "hidden": hidden,
            "ids": rng.integers(-1, cells, len(hidden)),
            "groups": rng.integers(0, cells, (cells, 4)),
            "features": rng.random((cells, N_CELL_FEATURES), np.float32),
        },
        "parents": {
            "cells": rng.random((cells, 96), np.float32),
            "pairs": rng.integers(0, cells, (cells, 2)),
            "features": rng.random((cells, N_PAIR_FEATURES), np.float32),
        },
    }
    for name, own in passes.items():
        assert_near(graphs.run(name, **own), plain.run(name, **own), 0.06 if name == "fields" else 1e-4)


def test_a_table_with_no_headers_has_no_pairs_to_score(shipped):
    nothing = {"pairs": np.zeros((0, 2), np.int64), "features": np.zeros((0, N_PAIR_FEATURES), np.float32)}
    output = shipped.reader.network.run("parents", cells=np.zeros((3, 96), np.float32), **nothing)
    assert output["parent_logits"].shape == (0,)


@pytest.mark.parametrize("in_bf16", [False, True])
def test_pytorch_reads_the_invoice_as_the_graphs_do(shipped, in_bf16):
    document = on_torch(shipped.model, shipped.processor, batch_size=8, in_bf16=in_bf16).extract(INVOICE)
    assert document.fields["total_amount"].text == "£1,996.80"
    assert texts(document) == texts(extract(INVOICE))


@pytest.mark.parametrize("batch_size", [2, 64])
def test_batching_changes_nothing(shipped, batch_size):
    """Among the pages are a blank one, and one that is read in windows."""
    pages = [canvas.annotated().page for canvas in canvases()]
    given = [{"words": page.words, "boxes": page.boxes} for page in pages]
    tall = [[x, 14 * row, x + 40, 14 * row + 9] for row in range(120) for x in (50, 300)]
    given[2:2] = {"words": [], "boxes": []}, {"words": ["Rent", "412.00"] * 120, "boxes": tall}
    alone, batched = (
        on_torch(shipped.model, shipped.processor, batch_size=size).extract({"pages": given})
        for size in (1, batch_size)
    )
    assert len(alone.tables) > 5
    assert texts(batched) == texts(alone)
    assert [span.confidence for span in batched.spans()] == pytest.approx(
        [span.confidence for span in alone.spans()], abs=2e-3
    )


def test_a_batch_of_token_positions_is_cut_back_to_each_page(tiny_model, processor):
    network = TorchNetwork(tiny_model("paper"), processor)
    page = canvases()[0].annotated().page
    encodings = [processor.encode(page.select(np.arange(count))) for count in (57, 60)]
    for batched, encoding in zip(network.encode(encodings), encodings, strict=True):
        assert_near(batched, network.encode([encoding])[0], 1e-4)


def test_batches_hold_pages_of_like_length_and_bounded_size():
    assert list(batches_by_length([100, 400, 90, 380, 10])) == [[1, 3], [0, 2], [4]]
    assert list(map(len, batches_by_length([12_000] * 7))) == [5, 2]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_gpu_reads_as_the_cpu_does():
    assert texts(extract(INVOICE, device="cuda")) == texts(extract(INVOICE))


def test_the_pipeline_and_extract_give_one_result(shipped):
    pdf = draw_pdf(canvases())
    assert shipped(pdf) == extract(pdf).to_dict()
    assert pickle.loads(pickle.dumps(shipped))(INVOICE) == extract(INVOICE).to_dict()


def test_extract_imports_neither_pytorch_nor_transformers():
    code = "import sys, spatial_modernbert as s; print(s.extract(sys.argv[1]).document_type, *sys.modules)"
    kind, *modules = subprocess.check_output([sys.executable, "-c", code, INVOICE], text=True).split()
    assert kind == "invoice"
    assert {"torch", "transformers", "pandas"}.isdisjoint(modules)


@pytest.mark.parametrize("counted", [True, False])
def test_weights_that_change_in_memory_are_used_at_once(counted):
    pipeline = load()
    assert pipeline(INVOICE)["tables"]
    with torch.no_grad():
        bias = pipeline.model.flag_head[-1].bias
        (bias if counted else bias.data).fill_(-1000)
    assert pipeline(INVOICE)["tables"] == []


def test_a_model_of_another_shape_runs_on_pytorch(tiny_model, processor, tmp_path):
    assert isinstance(quickest_network(tiny_model("compact"), processor), TorchNetwork)
    shutil.copytree(CHECKPOINT, tmp_path, dirs_exist_ok=True)
    settings = json.loads((CHECKPOINT / "config.json").read_bytes())
    (tmp_path / "config.json").write_text(json.dumps(settings | {"hidden_activation": "gelu"}))
    assert isinstance(cached_extractor(tmp_path, None).reader.network, TorchNetwork)


def test_an_onnx_runtime_that_is_too_old_for_the_graphs_is_passed_over(shipped, monkeypatch):
    monkeypatch.setattr(onnxruntime, "__version__", "1.20.1")
    has_runtime.cache_clear()
    network = shipped.reader.network
    has_runtime.cache_clear()
    assert isinstance(network, TorchNetwork)


def test_a_saved_model_has_the_graphs_for_its_code_and_the_package_never_runs_them(shipped, tmp_path):
    shipped.save_pretrained(tmp_path)
    assert (tmp_path / GRAPHS).read_bytes() == OWN_GRAPHS.read_bytes()
    (tmp_path / GRAPHS).write_bytes(b"someone else's")
    assert extract(INVOICE, model=tmp_path).to_dict() == load(tmp_path)(INVOICE) == extract(INVOICE).to_dict()


def test_words_tokenized_once_get_the_tokens_of_transformers(processor):
    words = ["Rent", "[SEP]", "1,204.50", "Rent", "Größe", "請求書", "a  b", "|||IP_ADDRESS|||"]
    expected = processor.tokenizer([" " + word for word in words], is_split_into_words=True, split_special_tokens=True)
    processor.tokenizer("Someone else's call", truncation=True, max_length=3)
    tokenize = WordTokenizer(processor.tokenizer.backend_tokenizer)
    tokenize(words[2:5])
    ids, owners = tokenize(words)
    assert ids.tolist() == expected["input_ids"]
    assert owners.tolist() == [-1 if word is None else word for word in expected.word_ids()]


def test_a_thread_that_leaves_while_another_is_inside_gets_its_setting_back():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    with ThreadPoolExecutor(1) as other:
        with ONE_TORCH_THREAD:
            other.submit(ONE_TORCH_THREAD.__enter__).result()
        after = torch.get_num_threads()
        other.submit(ONE_TORCH_THREAD.__exit__).result()
    torch.set_num_threads(before)
    assert after == 3
