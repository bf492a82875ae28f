"""The page of the metric's Space. `evaluate`'s own widget uses parts of Gradio that are gone."""

from __future__ import annotations

import html
import json
from pathlib import Path
from typing import Any

import evaluate
import gradio as gr
from evaluate.utils.gradio import parse_readme

SCRIPT = "hub_script.py"
FOLDER = Path(__file__).resolve().parent


def example(cost: str) -> str:
    rows = [["Item", "Cost"], ["Rent", cost]]
    cells = [{"row": row, "col": col, "text": text} for row, own in enumerate(rows) for col, text in enumerate(own)]
    return json.dumps({"tables": [{"cells": cells}]}, indent=1)


def compute(predictions: str, references: str) -> dict[str, Any]:
    """Score a record against its reference, or a list against a list, each given as JSON."""
    try:
        ours, theirs = (own if isinstance(own, list) else [own] for own in map(json.loads, (predictions, references)))
        # Loaded anew, so that nothing of one visitor's records outlasts the call.
        return evaluate.load(str(FOLDER / SCRIPT), keep_in_memory=True).compute(predictions=ours, references=theirs)
    except ValueError as error:
        raise gr.Error(html.escape(str(error)), print_exception=False) from error


def build() -> gr.Interface:
    return gr.Interface(
        compute,
        [
            gr.Code(example(cost), language="json", label=side, max_lines=16)
            for side, cost in (("predictions", "1.50"), ("references", "-1.50"))
        ],
        gr.JSON(label="scores"),
        title="Table extraction metric",
        article=parse_readme(FOLDER / "README.md"),
        api_name="compute",
        flagging_mode="never",
        analytics_enabled=False,
    )


if __name__ == "__main__":
    build().launch()
