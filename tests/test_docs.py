import re
import shutil

import pytest

from conftest import ROOT
from spatial_modernbert.training.recipe import read_recipe
from test_cli import run


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def beside_the_example(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_the_readme_shows_what_its_command_prints():
    assert run("extract", "examples/invoice.jpg").stdout.strip() == blocks("README.md", "text")[0].strip()


@pytest.mark.parametrize(
    ("page", "check"),
    [
        ("README.md", lambda names: names["document"].tables[0].n_rows == 4),
        ("docs/usage.md", lambda names: names["table"].cells[0].words),
        ("docs/output.md", lambda names: str(names["document"].fields["total_amount"].value) == "1996.80"),
        ("docs/output.md", lambda names: names["table"].scale == "thousands"),
        ("docs/exports.md", lambda names: names["again"] == names["document"]),
        ("docs/model.md", lambda names: "grid_labels" in names["inputs"]),
        ("docs/training.md", lambda names: names["pdf"].startswith(b"%PDF")),
    ],
)
def test_a_pages_first_python_example_runs(page, check):
    names = {}
    exec(blocks(page, "python")[0], names)
    assert check(names)


def test_the_example_recipe_needs_no_data(tmp_path):
    (tmp_path / "recipe.toml").write_text(blocks("docs/training.md", "toml")[0])
    assert not read_recipe(tmp_path / "recipe.toml").sets
