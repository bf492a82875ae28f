"""The first paper's token measures. A side gives its tags as lists, or they follow from its spans."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from .entity_scores import annotated_parts, is_judged
from .record_format import HEADS, Record
from .record_pairs import Pair
from .tag_scores import score_tags
from .word_tags import SEGMENTS, Layout, Tags, page_to_layout, segments_to_tags, tells_headers

TAG = re.compile(r"O|(B|I|IB)-.+")


def given_tags(record: Record, head: str) -> Tags | None:
    lists = [page.get(f"{head}_tags") for page in record["pages"]]
    return lists if any(own is not None for own in lists) else None


def true_tags(pair: Pair, head: str, layouts: list[Layout]) -> Tags | None:
    if given := given_tags(pair.theirs, head):
        return given
    is_annotated = annotated_parts(pair.theirs) if head == "label" else "tables" in pair.theirs
    return segments_to_tags(SEGMENTS[head](pair.theirs, pair.theirs), layouts) if is_annotated else None


def predicted_tags(pair: Pair, head: str, layouts: list[Layout]) -> Tags | None:
    ours, theirs, pages, name = pair
    if given := given_tags(ours, head):
        for own, page in zip(ours["pages"], pages, strict=False):
            if "words" in own and own["words"] != page.get("words"):
                raise ValueError(f'{name}: its prediction\'s {head}_tags are of other "words", and cannot be compared')
        return given
    if not (listed := given_tags(theirs, head)):
        return segments_to_tags(SEGMENTS[head](ours, theirs), layouts)
    # A list has a say on all that the prediction labels.
    segments = SEGMENTS[head](ours, {"entities": [], "tables": ours.get("tables", [])})
    tags = segments_to_tags(segments, layouts) if segments else [["O"] * len(own or ()) for own in listed]
    if tags is None:
        raise ValueError(f'{name}: to judge {head}_tags, its prediction needs them too, or spans on the same "words"')
    return tags


def like_spans(tags: list[Any], pair: Pair, head: str) -> list[Any]:
    """A list that is set against spans, without the distinctions that those cannot make."""
    if odd := {tag for tag in tags if tag and not TAG.fullmatch(tag)}:
        raise ValueError(f"{pair.name}: against spans, {head}_tags are O, B-name, I-name or IB-name, not {min(odd)!r}")
    changes = {} if any(page.get("boxes") for page in pair.pages) else {"^IB-": "I-"}
    if not given_tags(pair.theirs, head):
        if head == "row" and not tells_headers(pair.theirs):
            changes["-header_row$"] = "-row"
        if head == "label":
            tags = [tag if tag and is_judged(tag.partition("-")[2], pair.theirs) else "O" for tag in tags]
    for old, new in changes.items():
        tags = [tag and re.sub(old, new, tag) for tag in tags]
    return tags


def judge_head(pairs: Sequence[Pair], head: str, layouts: list[list[Layout]]) -> dict[str, float] | None:
    """None if a prediction has no comparable words: to go on without it would favour those that found nothing."""
    said, wanted = [], []
    for pair, layout in zip(pairs, layouts, strict=True):
        if (true := true_tags(pair, head, layout)) is None:
            continue
        if (predicted := predicted_tags(pair, head, layout)) is None:
            return None
        is_mixed = bool(given_tags(pair.ours, head)) != bool(given_tags(pair.theirs, head))
        for ours, theirs in zip(predicted, true, strict=True):
            if not theirs:
                continue
            if ours and len(ours) != len(theirs):
                raise ValueError(f"{pair.name}: it has {len(theirs)} words, but its prediction {len(ours)} {head}_tags")
            ours = [tag or "O" for tag in ours or [None] * len(theirs)]
            said.append(like_spans(ours, pair, head) if is_mixed else ours)
            wanted.append(like_spans(theirs, pair, head) if is_mixed else theirs)
    return score_tags(said, wanted) if any(tag not in ("O", None) for tags in wanted for tag in tags) else None


def judge_heads(pairs: Sequence[Pair]) -> dict[str, dict[str, float]]:
    layouts = [list(map(page_to_layout, pair.pages)) for pair in pairs]
    return {f"{head}_head": scores for head in HEADS if (scores := judge_head(pairs, head, layouts))}
