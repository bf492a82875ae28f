"""The Markdown tables that the benchmarks print. It imports nothing of ours, as a peer's Python loads it too."""

from __future__ import annotations

from collections.abc import Mapping


def print_row(*texts: object) -> None:
    print("|", " | ".join(str(text).replace("|", "/") for text in texts), "|", flush=True)


def print_head(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def percent(share: float | None) -> str:
    """Empty for a measure that had nothing to judge."""
    return "" if share is None else f"{100 * share:.1f}"


def f1_and_exact(scores: Mapping[str, float]) -> str:
    return f"{percent(scores['adjacency_f1'])} / {percent(scores['exact_tables'])}"
