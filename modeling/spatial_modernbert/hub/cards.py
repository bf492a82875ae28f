"""A model's card, and the `scores.json` beside its weights that the card is written from."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..inference.configuration_spatial_modernbert import TASK
from ..inference.repo_files import CARD, CONFIG, weights_digest
from ..loading import CHECKPOINT, REPO_NAME
from .card_edits import is_untouched, seal, updated_card

SCORES = "scores.json"
THIS_FOLDER = "path/to/this/folder"  # a push puts the repo's name in its place
TAGS = [TASK, "key-value-extraction", "document-understanding", "modernbert", "custom_code"]
SHIPPED_METADATA = {
    "license": "apache-2.0",
    "language": ["en", "de", "fr", "es", "nl", "it"],
    "base_model": "ibm-granite/granite-embedding-small-english-r2",
    "tags": [*TAGS, "invoices"],
}

Record = Mapping[str, Any]


def is_local(name: str) -> bool:
    return Path(name).exists() or not REPO_NAME.fullmatch(name)


def write_scores(folder: Path, results: Sequence[Record], facts: Record | None = None) -> None:
    """Record what the weights in `folder` scored and how they came about, with no local path.

    Args:
        results: each has `dataset`, `split` and `scores`, a map of shares from 0 to 1; counts are left out. It may have
            `input` (what the model read) and `size` ("55 tables").
        facts: of a fine-tune: `start` ("shipped", a repo or None), `documents`, `steps` and `new_labels`.
    """
    kept = []
    for result in results:
        name, scores = result["dataset"], result["scores"].items()
        shares = {key: round(value, 6) for key, value in scores if isinstance(value, float) and math.isfinite(value)}
        kept.append({**result, "dataset": Path(name).name or "dev" if is_local(name) else name, "scores": shares})
    if facts and (start := facts.get("start")) and start != "shipped" and is_local(start):
        facts = {**facts, "start": None}
    record = {"weights": weights_digest(folder), "facts": facts, "results": kept}
    (folder / SCORES).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def read_scores(folder: Path, digest: str | None = None) -> Record | None:
    """The folder's record, if it is of the weights beside it, or of those with this digest."""
    try:
        record = json.loads((folder / SCORES).read_bytes())
        return record if record["weights"] == (digest or weights_digest(folder)) else None
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def measure_name(key: str) -> str:
    return " ".join(word.upper() if word in ("f1", "teds") else word for word in key.split("_"))


def code(text: str) -> str:
    """A name of the user's choosing stays text, in a table too."""
    return "`" + " ".join(text.split()).replace("`", "'").replace("|", r"\|").replace("<!--", "<!-") + "`"


def eval_results(results: Sequence[Record]) -> list[EvalResult]:
    return [
        EvalResult(
            task_type=TASK,
            task_name="Table and field extraction",
            dataset_type=re.sub(r"[^\w./-]", "-", result["dataset"], flags=re.ASCII),
            dataset_name=result["dataset"],
            dataset_config=result.get("input"),
            dataset_split=result["split"],
            metric_type=key,
            metric_name=measure_name(key),
            metric_value=round(100 * share, 1),
        )
        for result in results
        for key, share in result["scores"].items()
    ]


def model_card(folder: Path, metric: str | None = None) -> str:
    """`metric` is the evaluate module's repo or folder, where there is one."""
    digest = weights_digest(folder)
    shipped = digest == weights_digest(CHECKPOINT)
    record = read_scores(CHECKPOINT if shipped else folder, digest) or {}
    facts, results = record.get("facts") or {}, [result for result in record.get("results", []) if result["scores"]]
    title = "Spatial ModernBERT" + ", fine-tuned" * bool(facts)
    start = None if facts.get("start") == "shipped" else facts.get("start")
    data = ModelCardData(
        library_name="transformers",
        # Ours is not on the Hub's list, and for a task of transformers the Hub shows a snippet that would fail.
        pipeline_tag="other",
        model_name=title if results else None,
        eval_results=eval_results(results) or None,
        **SHIPPED_METADATA if shipped else {"base_model": start, "tags": TAGS},
    )
    template = (files("spatial_modernbert.hub_card") / "model.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {"title": title, "repo": THIS_FOLDER, "metric": metric, "digest": digest}
    names |= {"recorded": bool(record), "facts": facts, "results": results, "code": code, "measure": measure_name}
    names |= {"shipped": shipped, "config": json.loads((folder / CONFIG).read_bytes())}
    return seal(ModelCard.from_template(data, template_str=template, **names).content)


def read_card(folder: Path) -> str | None:
    return (folder / CARD).read_text(encoding="utf-8") if (folder / CARD).is_file() else None


def write_card(folder: Path, card: str, old: str | None) -> None:
    (folder / CARD).write_text(updated_card(old, card, folder), encoding="utf-8")


def write_model_card(folder: Path) -> None:
    """A card that its owner has edited is kept, but for its section on the weights."""
    write_card(folder, model_card(folder), read_card(folder))


def card_for_repo(card: str, repo: str) -> str:
    named = card.replace(THIS_FOLDER, repo)
    return seal(named) if is_untouched(card) else named
