"""A stand-in for the Hugging Face Hub on loopback. `python tests/hub_stand_in.py` serves one and prints its variables.

with HubStandIn() as hub:
    subprocess.run(command, env=os.environ | hub.environment())    # as the user "ada"; token="" is logged out
    with hub.here():                                               # or in this process
        push_folder(folder, "ada/model")
    hub.repos["model", "ada/model"].files["config.json"]
"""

import base64
import hashlib
import json
import os
import re
import shlex
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

TOKEN, READ_TOKEN, OTHER_TOKEN = "hf_stand_in_ada", "hf_stand_in_ada_reads", "hf_stand_in_bob"
ACCOUNTS = {
    TOKEN: ("ada", "write", ["acme"]),
    READ_TOKEN: ("ada", "read", ["acme"]),
    OTHER_TOKEN: ("bob", "write", []),
}
HUB_ID = re.compile(r"([\w-]+/)?[\w.-]+", re.ASCII)
API = r"/api/(model|space|dataset)s/([^/]+/[^/]+)"
SITE = r"/(?:(space|dataset)s/)?([^/]+/[^/]+)"


class Refusal(Exception):
    def __init__(self, status, message, code=None, **more):
        self.reply = status, {"error": message} | more, {"X-Error-Message": message, "X-Error-Code": code}


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=dict)  # sha: {path: bytes}, oldest first

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[os.urandom(20).hex()] = files

    def at(self, revision):
        sha = self.head if revision in (None, "main") else revision
        if sha not in self.commits:
            raise Refusal(404, "Invalid rev id", "RevisionNotFound")
        return sha, self.commits[sha]


def is_large(path):
    return path.endswith((".safetensors", ".bin", ".parquet", ".png", ".jpg", ".pdf"))


def oid(path, content):
    if is_large(path):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def metadata_faults(card, kind):
    """The rules of the Hub's card specification that a generated card could break."""
    match = re.match(r"---\r?\n(.*?)\r?\n---", card, re.DOTALL)
    data = (match and yaml.safe_load(match[1])) or {}
    ids = [data.get("base_model", "none"), *data.get("datasets", [])]
    for result in (result for entry in data.get("model-index", []) for result in entry["results"]):
        ids.append(result["dataset"].get("type", ""))
        if not (result["task"].get("type") and result["dataset"].get("name") and result.get("metrics")):
            yield "a result needs a task type, a dataset name and metrics"
    yield from (f"{name!r} is not a Hub id" for name in ids if not HUB_ID.fullmatch(name))
    if kind == "space" and len(data.get("short_description", "")) > 60:
        yield "short_description is longer than 60 characters"


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def answer(self):
        self.hub, url = self.server.hub, urlsplit(self.path)
        self.body, self.query = self.rfile.read(int(self.headers.get("Content-Length", 0))), parse_qs(url.query)
        try:
            status, content, headers = self.route(unquote(url.path))
        except Refusal as refusal:
            status, content, headers = refusal.reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_CONNECT = answer

    def route(self, path):
        if not self.path.startswith("/"):
            self.hub.strays.append(self.path)
            raise Refusal(403, "Nothing but the stand-in may be reached")
        if self.hub.broken and re.search(self.hub.broken, path):
            raise Refusal(500, "Internal Error")
        for pattern, method in (
            ("/api/whoami-v2", self.whoami),
            ("/api/repos/create", self.create),
            ("/api/validate-yaml", self.validate),
            ("/lfs/([0-9a-f]+)", self.store),
            (API + "(?:/revision/([^/]+))?", self.info),
            (API + "/tree/([^/]+)(?:/(.*))?", self.tree),
            (API + "/preupload/main", self.preupload),
            (API + "/commit/main", self.commit),
            (SITE + r"\.git/info/lfs/objects/batch", self.batch),
            (SITE + "/resolve/([^/]+)/(.+)", self.resolve),
        ):
            if match := re.fullmatch(pattern, path):
                reply = method(*match.groups())
                return reply if isinstance(reply, tuple) else (200, reply, {})
        raise Refusal(404, "The stand-in has no such route")

    def account(self, required=True):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in ACCOUNTS and (token or required):
            raise Refusal(401, "Invalid credentials in Authorization header" if token else "Invalid username")
        return ACCOUNTS.get(token, (None, None, []))

    def check_writer(self, name):
        user, role, organisations = self.account()
        if role != "write" or name.partition("/")[0] not in (user, *organisations):
            raise Refusal(403, "You don't have the rights to write under this namespace")

    def repo(self, kind, name, write=False):
        """As on the Hub, a private repo looks like a missing one to those who may not read it."""
        (user, _, organisations), repo = self.account(required=False), self.hub.repos.get((kind or "model", name))
        if not repo or (repo.private and name.partition("/")[0] not in (user, *organisations)):
            raise Refusal(404 if user else 401, "Repository not found", "RepoNotFound")
        if write:
            self.check_writer(name)
        return repo

    def address(self, kind, name):
        return f"{self.hub.url}/{'' if kind == 'model' else f'{kind}s/'}{name}"

    def whoami(self):
        user, role, organisations = self.account()
        auth = {"type": "access_token", "accessToken": {"displayName": "test", "role": role}}
        return {"type": "user", "name": user, "orgs": [{"name": name} for name in organisations], "auth": auth}

    def create(self):
        asked = json.loads(self.body)
        kind, name = asked.get("type", "model"), f"{asked['organization'] or self.account()[0]}/{asked['name']}"
        self.check_writer(name)
        if (kind, name) in self.hub.repos:
            raise Refusal(409, "You already created this repo", url=self.address(kind, name))
        repo = self.hub.repos[kind, name] = Repo(asked.get("visibility") == "private" or bool(asked.get("private")))
        card = f"---\nsdk: {asked.get('sdk')}\n---\n\nCheck out the configuration reference at the Hub's docs\n"
        repo.commit({".gitattributes": b""} | ({"README.md": card.encode()} if kind == "space" else {}))
        return {"url": self.address(kind, name)}

    def validate(self):
        asked = json.loads(self.body)
        if errors := [{"message": fault} for fault in metadata_faults(asked["content"], asked["repoType"])]:
            raise Refusal(400, "Invalid metadata", errors=errors)
        return {"errors": [], "warnings": []}

    def info(self, kind, name, revision):
        repo = self.repo(kind, name)
        sha, files = repo.at(revision)
        siblings = [{"rfilename": path} for path in files]
        return {"id": name, "sha": sha, "private": repo.private, "tags": [], "siblings": siblings}

    def tree(self, kind, name, revision, folder):
        prefix, deep, entries = f"{folder}/" if folder else "", self.query.get("recursive") in (["true"], ["True"]), {}
        for path, content in self.repo(kind, name).at(revision)[1].items():
            top, below, _ = path.removeprefix(prefix).partition("/")
            if path.startswith(prefix) and below and not deep:
                entries[top] = {"type": "directory", "path": prefix + top, "oid": "0" * 40}
            elif path.startswith(prefix):
                entries[path] = {"type": "file", "path": path, "size": len(content), "oid": oid(path, content)}
        if not entries:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        return list(entries.values())

    def preupload(self, kind, name):
        held, paths = self.repo(kind, name, write=True).files, [file["path"] for file in json.loads(self.body)["files"]]
        return {
            "files": [
                {"path": path, "uploadMode": "lfs" if is_large(path) else "regular", "shouldIgnore": False}
                | ({"oid": oid(path, held[path])} if path in held else {})
                for path in paths
            ]
        }

    def batch(self, kind, name):
        self.repo(kind, name, write=True)
        objects = json.loads(self.body)["objects"]
        for wanted in (wanted for wanted in objects if wanted["oid"] not in self.hub.blobs):
            wanted["actions"] = {"upload": {"href": f"{self.hub.url}/lfs/{wanted['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def store(self, digest):
        if hashlib.sha256(self.body).hexdigest() != digest:
            raise Refusal(400, "The content has another hash")
        self.hub.blobs[digest] = self.body
        return {}

    def commit(self, kind, name):
        repo = self.repo(kind, name, write=True)
        files = dict(repo.files)
        for key, value in ((line["key"], line["value"]) for line in map(json.loads, self.body.splitlines())):
            if key == "header" and value.get("parentCommit", repo.head) != repo.head:
                raise Refusal(412, "A commit has happened since")
            if key in ("file", "lfsFile"):
                content = base64.b64decode(value["content"]) if key == "file" else self.hub.blobs[value["oid"]]
                files[value["path"]] = content
            if key == "deletedFile" and files.pop(value["path"], None) is None:
                raise Refusal(404, "A file with this name doesn't exist", "EntryNotFound")
        repo.commit(files)
        return {"commitUrl": f"{self.address(kind, name)}/commit/{repo.head}", "commitOid": repo.head}

    def resolve(self, kind, name, revision, path):
        sha, files = self.repo(kind, name).at(revision)
        if path not in files:
            return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": sha}
        return 200, files[path], {"X-Repo-Commit": sha, "ETag": f'"{oid(path, files[path])}"'}


class HubStandIn:
    """`repos` maps (type, name) to a Repo. Requests whose path matches the pattern `broken` get an error 500.

    It is its clients' proxy too, so that a request meant for any other host ends here, in `strays`.
    """

    def __enter__(self):
        self.repos, self.blobs, self.strays, self.broken = {}, {}, [], None
        self.folder = tempfile.TemporaryDirectory()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.hub, self.url = self, f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
        self.folder.cleanup()

    def environment(self, token=TOKEN):
        """For a client with empty caches and no stored login."""
        home = Path(tempfile.mkdtemp(dir=self.folder.name))
        places = {"HF_HOME": "", "HF_HUB_CACHE": "hub", "HF_MODULES_CACHE": "modules", "HF_TOKEN_PATH": "token"}
        proxies = {"http_proxy": self.url, "https_proxy": self.url, "no_proxy": "127.0.0.1"}
        return {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": token,
            "HUGGING_FACE_HUB_TOKEN": "",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",  # Xet storage is another service
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",  # `evaluate` and `datasets` count loads at another host
            **{name: str(home / place) for name, place in places.items()},
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
        }

    @contextmanager
    def here(self, token=TOKEN):
        """Point this process's huggingface_hub and transformers at the stand-in; they read the variables only once."""
        from huggingface_hub import close_session, constants, hf_api
        from transformers.utils import hub

        variables = self.environment(token)
        settings = {name: variables[name] for name in ("HF_HOME", "HF_HUB_CACHE", "HF_TOKEN_PATH")} | {
            "ENDPOINT": self.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": self.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        with ExitStack() as stack:
            stack.callback(close_session)
            stack.enter_context(mock.patch.dict(os.environ, variables))
            stack.enter_context(mock.patch.multiple(constants, **settings))
            stack.enter_context(mock.patch.object(hf_api.api, "endpoint", self.url))
            stack.enter_context(mock.patch.object(hub, "_hf_api", None))
            close_session()
            yield self


if __name__ == "__main__":
    with HubStandIn() as stand_in, suppress(KeyboardInterrupt):
        print("export", *(f"{name}={shlex.quote(value)}" for name, value in stand_in.environment().items()), flush=True)
        threading.Event().wait()
