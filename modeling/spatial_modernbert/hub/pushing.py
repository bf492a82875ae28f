"""Uploads to the Hub: one commit a repo, of the folder's own files, and private unless asked otherwise."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import httpx, validate_repo_id
from transformers.dynamic_module_utils import get_relative_import_files

from ..inference.graphs import GRAPHS
from ..inference.page import InputError
from ..inference.repo_files import CARD, CONFIG, PROCESSOR_FILES, drop_stale_figures, stale_weights, weight_files
from .card_edits import updated_card
from .cards import SCORES, card_for_repo, model_card, read_card, read_scores

LOG_IN = "Run `hf auth login` with a write token from https://huggingface.co/settings/tokens, or set HF_TOKEN to one"
CODE = "configuration_spatial_modernbert.py"  # it imports all the rest

logger = logging.getLogger(__name__)


@contextmanager
def hub_errors(subject: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except HfHubHTTPError as error:
        status, reason = error.response.status_code, error.server_message or error.response.reason_phrase
        if status == 401:
            raise InputError(f"{subject}: the Hub does not accept your token. {LOG_IN}") from error
        remedy = f". {LOG_IN}" if status == 403 else ""
        raise InputError(f"{subject}: the Hub answered {status}, {reason.rstrip('.')}{remedy}") from error
    except (httpx.HTTPError, ConnectionError) as error:
        raise InputError(f"{subject}: the Hub cannot be reached: {error}") from error
    except (RuntimeError, ValueError) as error:  # a large file's upload, or a card that the Hub refuses
        raise InputError(f"{subject}: {' '.join(str(error).split())}") from error


def check_name_and_token(repo: str | None) -> None:
    try:
        validate_repo_id(repo)
    except HFValidationError as error:
        raise InputError(f"{repo!r} is not a name for a Hub repo, such as user/name. {error}") from error
    if not get_token():
        raise InputError(f"Pushing needs a Hugging Face token, and there is none. {LOG_IN}")


def held_files(repo: str, repo_type: str, private: bool) -> list[str]:
    """The files of the repo, if it exists. Creating it again would not make it private, so that is refused."""
    with hub_errors(repo):
        try:
            info: Any = HfApi().repo_info(repo, repo_type=repo_type)
        except RepositoryNotFoundError:
            return []
    if private and not info.private:
        raise InputError(
            f"{repo} is a public repo, and this push is private. Choose another name, make the repo private in its"
            " settings, or let everyone have the model with --public"
        )
    return [file.rfilename for file in info.siblings or []]


def check_login(repo: str | None = None, repo_type: str = "model", private: bool = True) -> str:
    """Raises InputError now where a push would fail later. Returns the repo's full name, or else the user's."""
    check_name_and_token(repo)
    with hub_errors(repo or "whoami"):
        account = HfApi().whoami()
    user, role = account["name"], account.get("auth", {}).get("accessToken", {}).get("role")
    if role == "read":
        raise InputError(f"The token of {user} may only read. {LOG_IN}")
    if repo is None:
        return user
    repo = repo if "/" in repo else f"{user}/{repo}"
    owners = [user, *(organisation["name"] for organisation in account.get("orgs", []))]
    # A fine-grained token does not list all that it may write to.
    if role == "write" and repo.partition("/")[0].lower() not in map(str.lower, owners):
        raise InputError(f"{repo}: you are logged in as {user}, and can push only under {', '.join(owners)}")
    held_files(repo, repo_type, private)
    return repo


def model_files(folder: Path) -> list[str]:
    """Named one by one, as checkpoints, annotations and the user's own scripts may lie beside them."""
    names = [CONFIG, CODE, *PROCESSOR_FILES, *weight_files(folder)]
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise InputError(f"{folder}: it is not a whole model, as it has no {missing[0]}")
    names += {Path(path).name for path in get_relative_import_files(folder / CODE)} - {CODE}
    return names + [GRAPHS] * (folder / GRAPHS).is_file() + [SCORES] * bool(read_scores(folder))


def visible_files(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [path.as_posix() for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]


def push_folder(folder: Path, repo: str, repo_type: str = "model", private: bool = True) -> str:
    """Create or update a repo, and return its address. Of what it held, only an earlier model's files are removed."""
    folder, api, is_model = Path(folder), HfApi(), repo_type == "model"
    check_name_and_token(repo)
    names = model_files(folder) if is_model else visible_files(folder)
    repo = repo if "/" in repo else check_login(repo, repo_type, private)  # the Hub allows few calls of whoami
    held = held_files(repo, repo_type, private)
    contents: dict[str, Path | bytes] = {name: folder / name for name in sorted(names)}
    drop_stale_figures(folder)
    card = read_card(folder) or (model_card(folder) if is_model else None)
    with hub_errors(repo):
        if card is not None:
            old = None
            if CARD in held:
                old = Path(api.hf_hub_download(repo, CARD, repo_type=repo_type)).read_text(encoding="utf-8")
            contents[CARD] = updated_card(old, card_for_repo(card, repo), repo).encode()
        sdk = "gradio" if repo_type == "space" else None
        url = api.create_repo(repo, repo_type=repo_type, private=private, space_sdk=sdk, exist_ok=True)
        stale = stale_weights(held, names) + [SCORES] * (is_model and SCORES in held and SCORES not in names)
        operations: list[CommitOperation] = [CommitOperationDelete(name) for name in stale]
        operations += (CommitOperationAdd(name, content) for name, content in contents.items())
        api.create_commit(repo, operations, commit_message="Upload with spatial-modernbert", repo_type=repo_type)
        if not private and held and api.repo_info(repo, repo_type=repo_type).private:
            logger.warning("%s stays private, as its history may be. You can open it in its settings", repo)
    return str(url)
