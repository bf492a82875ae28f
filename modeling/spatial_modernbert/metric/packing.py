"""Writes the metric as a folder that `evaluate.load` reads and the Hub runs as a Space."""

from __future__ import annotations

import os
import re
from importlib.resources import files
from pathlib import Path

SCRIPT, APP = "hub_script", "hub_app"
LIBRARIES = {"numpy": "2", "rapidfuzz": "3", "scipy": "1.13"}  # that the helpers import, and their oldest versions
SIBLING = re.compile(r"(?<=^from \.)\w+", re.MULTILINE)
PLACEHOLDER = "path/to/metric"


def read_source(module: str) -> str:
    return (files(__package__) / f"{module}.py").read_text(encoding="utf-8")


def find_helpers(module: str) -> set[str]:
    direct = set(SIBLING.findall(read_source(module)))
    return direct.union(*map(find_helpers, direct))


def write_module(folder: str | os.PathLike[str], name: str) -> Path:
    """`name` is the folder's name, or that of the repository that it will be, with or without "owner/".

    Given an owner, the card's examples load the module by that name.
    """
    script = name.rpartition("/")[2]
    if not re.fullmatch(r"\w[\w-]*", script, re.ASCII) or "." in name or script in ("app", "__init__"):
        raise ValueError(
            f"{name!r} cannot name a metric: evaluate imports its script by that name. "
            'Use only letters, digits, "-" and "_", and not "app"'
        )
    renamed = {helper: f"{helper}_helper" if helper == script.lower() else helper for helper in find_helpers(SCRIPT)}
    sources = {
        new: SIBLING.sub(lambda found: renamed[found[0]], read_source(old))
        for old, new in (renamed | {SCRIPT: script}).items()
    }
    sources[script] += "\n\n# evaluate fetches only the helpers, and checks only the libraries, that this file names.\n"
    sources[script] += "".join(f"import {library}\n" for library in LIBRARIES)
    sources[script] += "".join(f"from .{helper} import __name__ as _\n" for helper in sorted(renamed.values()))
    sources["app"] = read_source(APP).replace(f'"{SCRIPT}.py"', f'"{script}.py"')
    card = (files("spatial_modernbert.hub_card") / "metric.md").read_text(encoding="utf-8")
    texts = {f"{module}.py": source for module, source in sources.items()}
    texts["README.md"] = card.replace(PLACEHOLDER, name if "/" in name else f"path/to/{name}")
    texts["requirements.txt"] = "".join(
        f"{own}>={oldest}\n" for own, oldest in ({"evaluate": "0.4.6"} | LIBRARIES).items()
    )
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    for file, text in texts.items():
        (folder / file).write_text(text, encoding="utf-8", newline="\n")
    return folder
