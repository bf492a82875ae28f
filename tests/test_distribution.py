"""The product away from its checkout: as a wheel and a git URL."""

import os
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["accelerate", "datasets", "evaluate", "faker", "gradio", "pyarrow", "reportlab"]))
from spatial_modernbert.cli import main
main()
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
def repository(tmp_path_factory):
    """A git repository of what the package is built from, as it stands in the working tree."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("modeling", "hub_card", "space"):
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
    wanted = {path.relative_to(repository / "modeling") for path in (repository / "modeling").rglob("*.py")}
    assert not [path for path in wanted if not (site / path).is_file()]
    app = {path.relative_to(repository) for path in (repository / "space").rglob("*.*")}
    assert not [path for path in app if not (site / "spatial_modernbert" / path).is_file()]
    assert (site / "spatial_modernbert/training/recipes/compact.toml").is_file()
    if way == "wheel":
        python(tmp_path, "-c", WITHOUT_EXTRAS, "publish", "--to", "hub", **installed)
        assert "model-index:" in (tmp_path / "hub/model/README.md").read_text(encoding="utf-8")
        assert (tmp_path / "hub/metric/metric.py").is_file()
        assert (tmp_path / "hub/space/spatial_modernbert/space/app.py").is_file()
