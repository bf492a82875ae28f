"""The product away from its checkout: as a Hub folder, a wheel and a git URL."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT
from samples import REPORT_ROWS
from spatial_modernbert import SpatialModernBertProcessor, extract
from test_cli import run

WITHOUT_OUR_PACKAGE = """
import json, sys
sys.modules["spatial_modernbert"] = None
from transformers import AutoModel, AutoProcessor, pipeline

folder, pdf, *copies = sys.argv[1:]
model = AutoModel.from_pretrained(folder, trust_remote_code=True)
processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
shape = model(**processor(["Total", "4.10"], boxes=[[0, 0, 30, 9], [90, 0, 110, 9]])).column_logits.shape
extract = pipeline("table-extraction", model=folder, trust_remote_code=True)
print(json.dumps([type(model).__name__, type(processor).__name__, str(model.dtype), list(shape), extract(pdf)]))
if copies:
    model.save_pretrained(copies[0])
    processor.save_pretrained(copies[0])
    extract.save_pretrained(copies[1])
"""


def python(folder, *arguments, **environment):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "hf")} | environment
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    assert run("publish", "--to", folder).exit_code == 0
    return folder / "model"


def test_the_published_model_loads_without_our_package_and_again_after_saving(published, report_pdf, tmp_path):
    expected = [
        "SpatialModernBertForTableExtraction",
        "SpatialModernBertProcessor",
        "torch.float32",
        [1, 2, 31],
        extract(str(report_pdf)).to_dict(),
    ]
    copies = [tmp_path / "saved", tmp_path / "saved-pipeline"]
    assert json.loads(python(tmp_path, "-c", WITHOUT_OUR_PACKAGE, published, report_pdf, *copies)) == expected
    for copy in copies:
        assert json.loads(python(tmp_path, "-c", WITHOUT_OUR_PACKAGE, copy, report_pdf)) == expected
        assert extract(report_pdf, model=copy).tables[0].to_rows() == REPORT_ROWS


def test_the_model_cards_example_runs(published, report_pdf, tmp_path):
    shutil.copy(report_pdf, tmp_path / "report.pdf")
    example = re.search(r"```python\n(.*?)```", (published / "README.md").read_text(), re.DOTALL)[1]
    assert "5 1 (412.0)\n" in python(tmp_path, "-c", example.replace("path/to/this/folder", str(published)))


def test_our_own_processor_class_loads_without_asking_to_run_code(published, monkeypatch):
    asked = []
    monkeypatch.setattr("builtins.input", lambda prompt: asked.append(prompt) or "n")
    assert SpatialModernBertProcessor.from_pretrained(published).word_features
    assert not asked


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of what the package is built from, as it stands in the working tree."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("modeling", "hub_card"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for command in (
        "init -q",
        "add .",
        "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm t",
    ):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_package_runs_offline_outside_the_checkout(repository, report_pdf, tmp_path, way):
    source, site = f"git+{repository.as_uri()}", tmp_path / "site"
    if way == "wheel":
        python(tmp_path, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
        assert source.stat().st_size < 40e6
    python(
        tmp_path, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, source
    )
    installed = {"PYTHONPATH": str(site)}
    assert python(tmp_path, "-c", "import spatial_modernbert as s; print(s.__file__)", **installed).startswith(
        str(site)
    )
    assert "(14,310.2)" in python(tmp_path, site / "bin" / "spatial-modernbert", "extract", report_pdf, **installed)
    assert (site / "spatial_modernbert/hub_card/model.md").is_file()
    assert (site / "spatial_modernbert/training/recipes/compact.toml").is_file()
