import logging

import pytest
import torch
from huggingface_hub import ModelCard

from conftest import ROOT
from hub_stand_in import OTHER_TOKEN, READ_TOKEN, HubStandIn, Repo
from samples import REPORT_ROWS
from spatial_modernbert import InputError, SpatialModernBertForTableExtraction, load
from spatial_modernbert.hub.cards import write_model_card, write_scores
from spatial_modernbert.hub.pushing import check_login, push_folder
from spatial_modernbert.training.saving import save_checkpoint
from test_cli import run

SHARDS = ["embeddings.safetensors", "layers.safetensors", "model.safetensors.index.json"]
SETTINGS = ["config.json", "processor_config.json", "tokenizer.json", "tokenizer_config.json"]
FACTS = {"start": "shipped", "documents": 20, "steps": 300, "new_labels": []}


@pytest.fixture
def hub():
    with HubStandIn() as stand_in, stand_in.here():
        yield stand_in
    assert stand_in.strays == []


@pytest.fixture
def make(tiny_model, processor, tmp_path):
    def make_folder(name="tuned", score=0.912):
        folder = tmp_path / name
        save_checkpoint(tiny_model("compact", learnt_heads=["column", "row"]), processor, folder)
        write_scores(folder, [{"dataset": str(tmp_path / "mine"), "split": "dev", "scores": {"teds": score}}], FACTS)
        write_model_card(folder)
        return folder

    return make_folder


def weights_in(names):
    return sorted(name for name in names if "safetensors" in name)


def head_of(source):
    return SpatialModernBertForTableExtraction.from_pretrained(source).row_head[0].weight


def edit(repo, name, change):
    repo.commit(repo.files | {name: change(repo.files.get(name, b""))})


@pytest.mark.parametrize(
    ("token", "name", "message"),
    [
        ("", "ada/m", "there is none. Run `hf auth login` .* or set HF_TOKEN"),
        ("hf_revoked", "ada/m", "does not accept your token. Run `hf auth login`"),
        (READ_TOKEN, "ada/m", "may only read. Run `hf auth login`"),
        (OTHER_TOKEN, "ada/m", "logged in as bob, and can push only under bob"),
        (OTHER_TOKEN, "runs/my/model", "is not a name for a Hub repo"),
    ],
)
def test_a_push_that_would_fail_is_refused_before_any_work(hub, token, name, message):
    with hub.here(token), pytest.raises(InputError, match=message):
        check_login(name)


def test_publishing_without_a_token_says_how_to_log_in(hub):
    with hub.here(""):
        result = run("publish", "--repo", "ada/m")
    assert (result.exit_code, result.stdout, result.stderr.count("\n"), hub.repos) == (1, "", 1, {})
    assert "hf auth login" in result.stderr


def test_a_name_without_an_owner_is_the_users(hub):
    assert [check_login("m"), check_login("Acme/m")] == ["ada/m", "Acme/m"]


def test_a_users_model_goes_up_privately_with_nothing_that_lay_beside_it(hub, make, tmp_path):
    folder = make()
    for name in ("invoice.json", "my_script.py", "training_args.bin", "checkpoint-5/model.safetensors", ".env"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("Confidential Ltd")
    result = run("publish", "--repo", "m", "--model", folder)
    assert result.stdout.split() == [
        f"{hub.url}/{name}" for name in ("ada/m", "spaces/ada/m-metric", "spaces/ada/m-demo")
    ]
    push_folder(folder, "ada/direct")
    assert [repo.private for repo in hub.repos.values()] == [True] * 4
    for name in ("ada/m", "ada/direct"):
        others = {name for name in hub.repos["model", name].files if not name.endswith(".py")}
        assert others == {".gitattributes", "README.md", "graphs.zip", "scores.json", *SHARDS, *SETTINGS}
    for name, content in (item for repo in hub.repos.values() for item in repo.files.items()):
        assert "__pycache__" not in name
        assert not any(str(secret).encode() in content for secret in ("Confidential Ltd", tmp_path, ROOT)), name
    assert b"license" not in hub.repos["space", "ada/m-demo"].files["README.md"]
    assert "m-metric.py" in hub.repos["space", "ada/m-metric"].files
    assert b"app_file: app.py" in hub.repos["space", "ada/m-demo"].files["README.md"]


def test_the_shipped_model_is_public_and_extracts_by_name_without_a_token(hub, report_pdf):
    assert run("publish", "--repo", "ada/tables").exit_code == 0
    assert [repo.private for repo in hub.repos.values()] == [False] * 3
    with hub.here(""):
        assert load("ada/tables").extract(report_pdf).tables[0].to_rows() == REPORT_ROWS


@pytest.mark.parametrize("taken", [("model", "ada/m"), ("space", "ada/m-demo")])
def test_private_weights_do_not_go_into_a_repo_that_is_already_public(hub, make, taken):
    repo = hub.repos[taken] = Repo(private=False)
    repo.commit({})
    result = run("publish", "--repo", "ada/m", "--model", make())
    assert (result.exit_code, list(hub.repos), repo.files, hub.blobs) == (1, [taken], {}, {})
    assert result.stderr.startswith(f"{taken[1]} is a public repo, and this push is private.")


def test_a_private_repo_is_never_opened_by_a_push(hub, make, caplog):
    push_folder(folder := make(), "ada/m")
    push_folder(folder, "ada/m", private=False)
    assert hub.repos["model", "ada/m"].private
    assert "ada/m stays private" in caplog.text


def test_a_failure_half_way_says_what_was_pushed_and_the_same_command_finishes(hub, make):
    command, hub.broken = ("publish", "--repo", "ada/m", "--model", make()), "m-demo/commit"
    result = run(*command)
    assert result.exit_code == 1
    assert "answered 500, Internal Error. Pushed: ada/m, ada/m-metric. Not pushed: ada/m-demo." in result.stderr
    hub.broken = None
    assert run(*command).exit_code == 0
    assert b"app_file: app.py" in hub.repos["space", "ada/m-demo"].files["README.md"]


def test_the_metrics_name_has_no_dot_as_evaluate_could_not_import_it(hub, make):
    run("publish", "--repo", "ada/m-1.5", "--model", make())
    assert [name for _, name in hub.repos] == ["ada/m-1.5", "ada/m-1-5-metric", "ada/m-1.5-demo"]
    assert b'evaluate.load("ada/m-1-5-metric")' in hub.repos["model", "ada/m-1.5"].files["README.md"]


def test_each_push_leaves_only_its_own_weights_and_figures(hub, make, tmp_path):
    first, second = make("first"), make("second")
    push_folder(first, "ada/m")
    repo, model = hub.repos["model", "ada/m"], SpatialModernBertForTableExtraction.from_pretrained(second)
    edit(repo, "onnx/model.safetensors", lambda _: b"the owner's")
    model.push_to_hub("ada/m")
    assert weights_in(repo.files) == ["model.safetensors", "onnx/model.safetensors"]
    assert torch.equal(head_of("ada/m"), head_of(second))
    assert b"91.2" not in repo.files["README.md"]

    push_folder(first, "ada/m")
    assert weights_in(repo.files) == [*SHARDS, "onnx/model.safetensors"]
    assert torch.equal(head_of("ada/m"), head_of(first))
    assert b"TEDS 91.2" in repo.files["README.md"]

    model.save_pretrained(tmp_path / "pushed", push_to_hub=True, repo_id="ada/m")
    model.save_pretrained(tmp_path / "pushed", push_to_hub=True, repo_id="ada/m", max_shard_size="5MB")
    assert weights_in(repo.files)[:3] == [f"model-0000{number}-of-00003.safetensors" for number in (1, 2, 3)]
    assert "model.safetensors" not in repo.files
    assert torch.equal(load("ada/m").model.row_head[0].weight, head_of(second))


def test_a_card_edited_on_the_hub_keeps_its_edits_and_gets_the_new_figures(hub, make, caplog):
    push_folder(make("first"), "ada/m")
    repo = hub.repos["model", "ada/m"]
    edit(repo, "README.md", lambda card: card.replace(b"---\n", b"---\nlicense: mit\n", 1) + b"\nAsk Ada.\n")
    with caplog.at_level(logging.WARNING):
        push_folder(make("second", score=0.5), "ada/m")
    card = ModelCard(repo.files["README.md"].decode())
    assert (card.data.license, [result.metric_value for result in card.data.eval_results]) == ("mit", [50.0])
    assert ["Ask Ada." in card.text, "TEDS 50.0" in card.text, "91.2" in card.text] == [True, True, False]
    assert "ada/m: its README.md has been edited, and is kept" in caplog.text


def test_a_card_of_the_owners_own_is_left_as_it_is(hub, make):
    push_folder(folder := make(), "ada/m")
    edit(repo := hub.repos["model", "ada/m"], "README.md", lambda _: b"# Mine\n")
    push_folder(folder, "ada/m")
    assert repo.files["README.md"] == b"# Mine\n"


def test_a_folder_that_is_no_whole_model_is_not_pushed(hub, make):
    ((folder := make()) / "layers.safetensors").unlink()
    with pytest.raises(InputError, match=r"it has no layers\.safetensors"):
        push_folder(folder, "ada/m")
    assert hub.repos == {}


@pytest.mark.parametrize(
    ("token", "name", "message"),
    [
        ("", "ada/m", "no such repo on the Hub that is public. For a private one, run `hf auth login` or set HF_TOKEN"),
        (OTHER_TOKEN, "ada/m", "no such repo on the Hub that your token may read"),
        (READ_TOKEN, "ada/missing", "no such folder, and no such repo on the Hub"),
        ("hf_revoked", "ada/m", "the Hub does not accept your token"),
        (READ_TOKEN, "ada/m", "it has no config of a Spatial ModernBERT"),
        (READ_TOKEN, "runs/my/model", "it is neither a folder nor a Hub repo's name"),
    ],
)
def test_a_repo_that_cannot_be_loaded_gets_one_clear_line(hub, report_pdf, token, name, message):
    hub.repos["model", "ada/m"] = Repo(private=True)
    hub.repos["model", "ada/m"].commit({"config.json": b'{"model_type": "bert"}'})
    with hub.here(token):
        result = run("extract", report_pdf, "--model", name)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"{name}: the model cannot be loaded: ")
    assert message in result.stderr
