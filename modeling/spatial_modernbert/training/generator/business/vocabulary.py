"""The words of business documents, by language. `words/en.toml` explains the notation."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from importlib.resources import files
from random import Random

GROUP, REFERENCE = re.compile(r"\{([^{}]*)\}"), re.compile(r"<(\w+)>")


@cache
def terms(language: str) -> dict[str, str]:
    """A column's header is the term `column.NAME`."""
    entries = tomllib.loads((files(__package__) / "words" / f"{language}.toml").read_text(encoding="utf-8"))
    return {f"column.{name}": spellings for name, spellings in entries.pop("columns").items()} | entries


def choose(spellings: str, rng: Random) -> str:
    while "{" in spellings:
        spellings = GROUP.sub(lambda group: rng.choice(group[1].split("|")), spellings)
    return rng.choice(spellings.split("|"))


def spell(language: str, term: str, rng: Random) -> str:
    return REFERENCE.sub(lambda name: spell(language, name[1], rng), choose(terms(language)[term], rng))
