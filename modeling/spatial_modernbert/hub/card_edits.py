"""A generated card ends in a checksum of itself, so that one which its owner has edited is known, and kept."""

from __future__ import annotations

import hashlib
import json
import logging
import re
from typing import Any

import yaml
from huggingface_hub import CardData, RepoCard

from ..inference.repo_files import EMPTY_SECTION, WEIGHTS_SECTION

SEAL = re.compile(r"\s*<!-- generated card (\w+) -->")
FIGURES = "model-index"
NEW_SPACE = "Check out the configuration reference at"  # all that the Hub's own card for a new Space says
# A Space does not start if these disagree with its files.
RUNTIME_KEYS = ("sdk", "sdk_version", "python_version", "app_file")

logger = logging.getLogger(__name__)


def split_card(content: str) -> tuple[dict[str, Any], str]:
    if not content.lstrip().startswith("---"):
        return {}, content
    try:
        card = RepoCard(content)
    except (ValueError, TypeError, yaml.YAMLError):
        return {}, content
    return card.data.to_dict(), card.text


def join_card(data: dict[str, Any], text: str) -> str:
    return f"---\n{CardData(**data).to_yaml()}\n---\n{text}" if data else text


def checksum(content: str) -> str:
    """Of all but what is rewritten with the weights. It survives a library's loading and saving of the card."""
    data, text = split_card(content)
    data.pop(FIGURES, None)
    words = SEAL.sub("", WEIGHTS_SECTION.sub("", text)).split()
    return hashlib.sha256(json.dumps([data, words], sort_keys=True, default=str).encode()).hexdigest()[:16]


def seal(content: str) -> str:
    return f"{SEAL.sub('', content).rstrip()}\n\n<!-- generated card {checksum(content)} -->\n"


def is_untouched(content: str) -> bool:
    return SEAL.findall(content) == [checksum(content)]


def updated_card(old: str | None, new: str, place: object) -> str:
    """`new`, unless `old` is its owner's work: that gets only what would be wrong for the new files."""
    if old is None or old == new or is_untouched(old):
        return new
    (data, text), (new_data, new_text) = split_card(old), split_card(new)
    if not text.strip():  # the Hub's form for a new repo writes a licence and no more
        return join_card(new_data | data, new_text)
    if text.strip().startswith(NEW_SPACE) and len(text.strip().splitlines()) == 1:
        return new
    logger.warning("%s: its README.md has been edited, and is kept. Delete it to get a generated one", place)
    fresh = data | {key: new_data[key] for key in RUNTIME_KEYS if key in new_data}
    if WEIGHTS_SECTION.search(text):
        section = WEIGHTS_SECTION.search(new_text)
        text = WEIGHTS_SECTION.sub(lambda _: section[0] if section else EMPTY_SECTION, text)
        fresh.pop(FIGURES, None)
        fresh |= {FIGURES: new_data[FIGURES]} if FIGURES in new_data else {}
    elif fresh == data:
        return old
    return join_card(fresh, text)
