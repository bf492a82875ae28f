"""A user's annotations, read once: checked, put on a shelf, and some held out to score on."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..exports.csv_text import defused, rows_to_csv
from ..inference.names import LABELS
from ..inference.page import InputError
from ..inference.pipeline_table_extraction import TableExtractionPipeline
from .annotated import AnnotatedPage
from .evaluation import predict, score_mapped
from .labels import check_label_names, unknown_label_error
from .sets import NO_MAPPING, Example

TABLE_MEASURES = ("exact_tables", "adjacency_f1", "kind_macro_f1", "parent_f1", "title_accuracy")
PAIR_KEYS = ("key_values", "fields", "line_items", "entities", "links")
SHOWN_UNFOUND, FIRST_RECORDS = 5, 20


@dataclass
class OwnSet:
    """What the records say, gathered as their pages pass."""

    pipeline: TableExtractionPipeline  # of the model to start from
    declared: list[str]  # its new labels
    learns_tables: bool | None = None  # None until a record corrects a table
    documents: int = 0
    digest: str = ""  # of all that they teach
    first_with: dict[str, str] = field(default_factory=dict)  # for each label, the first record that has it
    taught: Counter[str] = field(default_factory=Counter)  # for each label, the pages that show it
    own_keys: set[str] = field(default_factory=set)
    unfound: list[tuple[str, str, str, str]] = field(default_factory=list)  # record, label, value, reason
    first: list[Example] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def known_labels(self) -> Sequence[str]:
        return self.pipeline.model.config.labels

    def corrects_tables(self, example: Example) -> bool:
        if not example.truths or (tables := example.record.get("tables")) is None:
            return False
        said = predict(self.pipeline, example.pages, join=any(len(table.get("regions", ())) > 1 for table in tables))
        truth = {key: value for key, value in example.record.items() if key not in PAIR_KEYS}
        try:
            scores = score_mapped([said], [truth], NO_MAPPING, with_teds=False)
        except InputError as error:
            raise InputError(f"{example.name}: {error}") from error
        titles = [[table.get("title") for table in own] for own in (tables, said["tables"])]
        lost_title = all("title" in table for table in tables) and titles[0].count(None) != titles[1].count(None)
        return lost_title or any(scores.get(measure, 1) < 1 for measure in TABLE_MEASURES)

    def note_labels(self, example: Example) -> None:
        if not isinstance(listed := example.record.get("new_labels", []), list):
            raise InputError(f'{example.name}: "new_labels" must be a list of names')
        check_label_names(listed)
        self.declared += [label for label in listed if label not in self.declared and label in example.labels]
        for label in sorted(example.labels):
            self.first_with.setdefault(label, example.name)

    def pages(self, examples: Iterable[Example]) -> Iterator[AnnotatedPage]:
        for example in examples:
            self.note_labels(example)
            if self.learns_tables is None and self.corrects_tables(example):
                self.learns_tables = True
            self.documents += bool(example.truths)
            self.first += [example] * bool(example.truths and len(self.first) < FIRST_RECORDS)
            fields = example.record.get("fields") or {}
            self.unfound += [(example.name, label, str(fields[label]), why) for label, why in example.unfound.items()]
            self.unread += [f"{example.name}, page {page.number}: {page.error}" for page in example.pages if page.error]
            for truth in example.truths:
                self.digest = hashlib.sha256(
                    json.dumps([self.digest, truth.page.words, truth.truth]).encode()
                ).hexdigest()
                self.taught.update(truth.labels())
                self.own_keys |= truth.keys(truth.labels() - {*LABELS})
                yield truth

    def new_labels(self, source: str) -> list[str]:
        """Once all records have passed. A misspelt label would teach a field that nobody asks for."""
        labels = dict.fromkeys([*self.known_labels, *self.declared])
        if unknown := {label: place for label, place in self.first_with.items() if label not in labels}:
            wanted = ",".join([*self.declared, *unknown])
            remedy = f"To add to them, give --labels {wanted}. To change or ignore one, --rename OLD=NEW or OLD="
            raise unknown_label_error(unknown, labels, remedy)
        if not self.documents:
            raise InputError(f"{source}: none of its pages has words")
        if not self.taught and self.unfound:
            raise InputError(f"{source}: none of its values is on its document's pages. {self.unfound_lines()[0]}")
        new = [label for label in labels if label not in self.known_labels]
        for label in (label for label in new if not self.taught[label]):
            reason = "none of its values was found" if label in self.first_with else "no annotation has it"
            raise InputError(f"{source}: the label {label!r} cannot be learnt, as {reason}")
        return new

    def unfound_lines(self) -> list[str]:
        return [f"{name}: {label} {value!r}: {why}" for name, label, value, why in self.unfound[:SHOWN_UNFOUND]]

    def report_unfound(self, path: Path) -> list[str]:
        """Writes them all, and returns the lines to show."""
        path.unlink(missing_ok=True)
        if not self.unfound:
            return []
        rows = [("record", "label", "value", "reason"), *(map(defused, row) for row in self.unfound)]
        path.write_text(rows_to_csv(rows), encoding="utf-8-sig", newline="")
        return [f"Values not found on their pages, which teach nothing: {len(self.unfound)}, listed in {path}"] + [
            f"  {line}" for line in self.unfound_lines()
        ]
