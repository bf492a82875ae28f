"""Fits the weights of `inference/confidence.py` to annotated records that the model has not learnt from."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..exports.files import replacing
from ..inference.confidence import Calibration, Signs, document_signs
from ..inference.document import Document
from ..inference.page import InputError
from ..inference.repo_files import CONFIG
from ..metric.field_scores import compare
from ..metric.table_scores import count_exact, letters_and_digits, table_to_cells
from .annotated import Record
from .evaluation import predict_set, with_our_fields
from .field_sets import SetMapping
from .sources import Annotations

RIDGE = 0.5  # keeps the weight of a sign that few records show near 0
FEWEST = 5  # of right ones, and of wrong ones
# Few wrong fields are named by a check, so chance alone could make a failed one count in a field's favour.
BOUNDS = {"passed_a_check": (0, None), "failed_a_check": (None, 0)}


class Trial(NamedTuple):
    sort: str  # "tables" or "fields"
    document: str
    signs: Signs
    right: bool


def is_exact(table: Record, true_tables: Sequence[Record]) -> bool:
    said, *true = (table_to_cells(own, letters_and_digits) for own in (table, *true_tables))
    return bool(count_exact([said], true)["exact"])


def record_to_trials(prediction: Record, record: Record, mapping: SetMapping) -> Iterator[Trial]:
    """What the record does not annotate is left out."""
    said, listed = with_our_fields(record, prediction, mapping)
    verdicts = [verdict for comparison in compare([said], [listed]) for verdict in comparison.fields if verdict.got]
    fields = {verdict.got["label"]: verdict.right for verdict in verdicts if verdict.got}
    tables = iter(prediction["tables"])
    name = str(record.get("doc") or record.get("id") or record.get("source"))
    for sort, judged, signs in document_signs(Document.from_dict(prediction)):
        if sort == "tables" and record.get("tables") is not None:
            yield Trial(sort, name, signs, is_exact(next(tables), record["tables"]))
        elif (label := getattr(judged, "label", None)) in fields:
            yield Trial(sort, name, signs, fields[label])


def set_to_trials(pipeline: Any, annotations: Annotations, split: str, mapping: SetMapping) -> list[Trial]:
    config = pipeline.model.config
    earlier, config.calibration = config.calibration, {}
    try:
        pairs = zip(*predict_set(pipeline, annotations, split), strict=True)
    finally:
        config.calibration = earlier
    return [trial for said, record in pairs if "error" not in said for trial in record_to_trials(said, record, mapping)]


def fit_weights(trials: Sequence[Trial]) -> dict[str, float]:
    names = list(trials[0].signs)
    signs = np.array([[trial.signs[name] for name in names] for trial in trials], float)
    right, ridge = np.array([trial.right for trial in trials]), RIDGE * (np.array(names) != "always")

    def loss(weights: Any) -> tuple[float, Any]:
        odds = signs @ weights
        total = (np.logaddexp(0, odds) - right * odds).sum() + ridge @ weights**2
        return total, signs.T @ (expit(odds) - right) + 2 * ridge * weights

    bounds = [BOUNDS.get(name, (None, None)) for name in names]
    fitted = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, tol=1e-12)
    return dict(zip(names, fitted.x.round(3).tolist(), strict=True))


def fit_calibration(trials: Sequence[Trial]) -> dict[str, dict[str, float]]:
    """Of tables, of fields, or of both: whichever has enough that are right and enough that are wrong."""
    sorts = {sort: [trial for trial in trials if trial.sort == sort] for sort in ("tables", "fields")}
    fitted = {
        sort: fit_weights(own)
        for sort, own in sorts.items()
        if FEWEST <= sum(trial.right for trial in own) <= len(own) - FEWEST
    }
    if not fitted:
        raise InputError(f"calibrating needs {FEWEST} right and {FEWEST} wrong tables or fields. Give more records")
    return fitted


def store_calibration(model: Path, fitted: Calibration) -> None:
    """Nothing else in the folder changes, and an interruption leaves the config whole."""
    config = json.loads((model / CONFIG).read_bytes())
    config["calibration"] = {**(config.get("calibration") or {}), **fitted}
    with replacing(model / CONFIG) as file:
        file.write(f"{json.dumps(config, indent=2, sort_keys=True)}\n".encode())
