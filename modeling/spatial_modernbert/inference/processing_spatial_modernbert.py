"""Words and boxes to model inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from transformers import BatchFeature, PreTrainedTokenizerFast, ProcessorMixin

from .cell_targets import TITLE_TAGS, cells_to_targets, titles_to_targets
from .encoding import BOX_SCALE, is_for_tokens, page_to_encoding
from .field_targets import fields_to_targets, label_index
from .layout import page_to_layout
from .names import DOCUMENT_TYPES, LABELS
from .page import Array, InputError, Page
from .repo_saving import FollowsConfig
from .targets import (
    COLUMN_TAGS,
    IGNORE,
    INSIDE,
    ROW_TAGS,
    Annotation,
    split_tags,
    tables_to_targets,
    tag_names,
)
from .words_reader import words_to_page

Encoding = dict[str, Array]

TAG_INPUTS = ("labels", "column_labels", "row_labels", "title_labels")
FLOAT_INPUTS = ("anchors", "gaps", "traits", "looks", "clues", "cell_features", "cell_pair_features")
OWN_LENGTH = ("page_labels", "cell_groups", "cell_features", "cell_labels", "cell_pairs", "cell_pair_features")
PADDING = dict.fromkeys(("word_ids", "neighbours", "cell_ids", "cell_groups", "cell_pairs"), -1) | dict.fromkeys(
    (*TAG_INPUTS, "grid_labels", "pair_labels", "page_labels", "cell_labels"), IGNORE
)
ANNOTATIONS = ("tables", "key_values", "line_items", "document_type", "known_labels")


def spread_tags(word_tags: Array, word_ids: Array) -> Array:
    """A word's first token takes its tag, and the others go on from it with I."""
    tags = np.append(word_tags, IGNORE)[word_ids]
    following = np.append(False, word_ids[1:] == word_ids[:-1]) & (tags > 0)
    return np.where(following, tags - split_tags(tags)[1] + INSIDE, tags)


def count_words(encoding: Mapping[str, Any]) -> int:
    return int(encoding["word_ids"].max(initial=-1)) + 1


def as_encoding(item: Mapping[str, Any]) -> Encoding:
    """A dataset's item may hold lists or tensors, may be a batch of one page, and may have been padded."""
    arrays = {name: np.asarray(value, np.float32 if name in FLOAT_INPUTS else np.int64) for name, value in item.items()}
    arrays = {name: value[0] for name, value in arrays.items()} if arrays["input_ids"].ndim == 2 else arrays
    tokens, words = int(arrays["attention_mask"].sum()), max(1, count_words(arrays))
    return {
        name: value if name in OWN_LENGTH else value[: tokens if is_for_tokens(name, value) else words]
        for name, value in arrays.items()
    }


class SpatialModernBertProcessor(FollowsConfig, ProcessorMixin):
    """Tokenizes a page's words in reading order, and aligns boxes and labels to the tokens. No page is ever cut.

    For each token it gives `input_ids`, `attention_mask`, `bbox` (0-1000), `word_ids` (-1 for special tokens) and,
    with annotations, the tags `labels`, `column_labels` and `row_labels`. For each word, in the order given, it gives
    the inputs of `features.py` and `clues.py` and, with annotations, `grid_labels` and `pair_labels`, from which links
    follow, and `label_hints`. `page_labels` holds the document's type and whether the page has fields. Tables whose
    cells have kinds give the `cell_` inputs of `cell_targets.py`, and those with `title_words` give `title_labels`.

    Args:
        labels: the classes of the label head; the same as in the model's config.
        document_types: likewise, those of the page head.
        word_features: whether to compute the geometry, which only a model with `positions="words"` reads.
    """

    tokenizer: Any

    def __init__(
        self,
        tokenizer: Any = None,
        labels: Sequence[str] = tuple(LABELS),
        word_features: bool = True,
        document_types: Sequence[str] = tuple(DOCUMENT_TYPES),
        **kwargs: Any,
    ) -> None:
        self.labels, self.word_features, self.document_types = list(labels), word_features, list(document_types)
        super().__init__(tokenizer, **kwargs)

    @classmethod
    def _load_tokenizer_from_pretrained(
        cls, sub_processor_type: str, pretrained_model_name_or_path: Any, subfolder: str = "", **options: Any
    ) -> Any:
        """`AutoTokenizer` would open the model's config, and stop to ask whether it may run the folder's code."""
        return PreTrainedTokenizerFast.from_pretrained(pretrained_model_name_or_path, subfolder=subfolder, **options)

    def __call__(
        self,
        words: Sequence[str] | Sequence[Sequence[str]],
        boxes: Any,
        *,
        return_tensors: str | None = "pt",
        padding: bool | str = True,
        **per_page: Any,
    ) -> BatchFeature:
        """Encode one page, or a batch given as lists with an entry for each page.

        Args:
            words, boxes: in any order; boxes are (x0, y0, x1, y1) from the top left.
            width, height: the page's size in the boxes' unit. The default is 1000, or the boxes' extent if larger.
            rules: ruling lines as boxes. bold: a truth value for each word. looks: as in a Document's page.
            tables, key_values, line_items, document_type: annotations as in a Document with word indices. None is "not
                labelled"; [] is "none". `line_items` count only beside `key_values`.
            known_labels: if only some labels were annotated, those; the other words are then not taught as unlabelled.
            labels, column_labels, row_labels: a B-I-IB tag for each word, by name or number, in place of annotations.
            padding: accepted as by other processors; a batch is always padded to its longest page.
        """
        if not len(words) or isinstance(words[0], str):
            return self.collate([self.encode_words(words, boxes, **per_page)], return_tensors)
        for name, values in {"boxes": boxes, **per_page}.items():
            if values is not None and not np.isscalar(values) and len(values) != len(words):
                raise InputError(f"the batch has {len(words)} pages of words but {len(values)} of {name}")
        encodings = []
        for index, page_words in enumerate(words):
            options: dict[str, Any] = {
                name: value if value is None or np.isscalar(value) else value[index] for name, value in per_page.items()
            }
            encodings.append(self.encode_words(page_words, boxes[index], **options))
        return self.collate(encodings, return_tensors)

    def encode_words(
        self,
        words: Any,
        boxes: Any,
        *,
        width: float | None = None,
        height: float | None = None,
        rules: Any = None,
        bold: Any = None,
        looks: Any = None,
        **tags: Any,
    ) -> Encoding:
        page = words_to_page(words, boxes, width, height, least_size=BOX_SCALE)
        if rules is not None:
            page = replace(page, rules=np.asarray(rules, float).reshape(-1, 4))
        if bold is not None:
            page = replace(page, bold=np.asarray(bold, bool).reshape(len(page.words)))
        if looks is not None:
            page = replace(page, looks=np.asarray(looks, int).reshape(len(page.words), 3))
        encoding = self.encode(page, **{name: tags.pop(name, None) for name in ANNOTATIONS})
        names = dict(zip(TAG_INPUTS, (tag_names(self.labels), COLUMN_TAGS, ROW_TAGS, TITLE_TAGS), strict=True))
        for head, word_tags in tags.items():
            if head not in names:
                raise TypeError(f"SpatialModernBertProcessor has no argument {head!r}")
            if word_tags is not None:
                encoding[head] = spread_tags(
                    tags_to_ids(head, word_tags, names[head], len(page.words)), encoding["word_ids"]
                )
        return encoding

    def encode(
        self,
        page: Page,
        tables: Sequence[Annotation] | None = None,
        key_values: Sequence[Annotation] | None = None,
        line_items: Sequence[Annotation] | None = None,
        document_type: str | None = None,
        known_labels: Sequence[str] | None = None,
    ) -> Encoding:
        """One upright page, unpadded."""
        layout = page_to_layout(page)
        encoding = page_to_encoding(page, layout, self.tokenizer.backend_tokenizer, word_features=self.word_features)
        targets = {} if tables is None else tables_to_targets(tables, layout)
        if tables is not None:
            targets |= titles_to_targets(tables, layout) | cells_to_targets(tables, targets["grid_labels"], page)
        if key_values is not None:
            targets |= fields_to_targets(layout, self.labels, tables or [], key_values, line_items or [], known_labels)
        if key_values is not None or document_type:
            has_spans = 1 if key_values or line_items else 0 if key_values == [] and known_labels is None else IGNORE
            kind = label_index(document_type, self.document_types) if document_type else IGNORE
            targets["page_labels"] = np.array([kind, has_spans])
        word_ids = encoding["word_ids"]
        return encoding | {
            name: spread_tags(value, word_ids) if name in TAG_INPUTS else value for name, value in targets.items()
        }

    def collate(
        self, encodings: Sequence[Mapping[str, Any]], return_tensors: str | None = "pt", pad_to_multiple_of: int = 1
    ) -> BatchFeature:
        """Pad pages into a batch; a `Trainer`'s `data_collator`. Labels that a page lacks are padding throughout."""
        encodings = list(map(as_encoding, encodings))
        fills = PADDING | {"input_ids": self.tokenizer.pad_token_id}
        tokens = max(len(encoding["input_ids"]) for encoding in encodings)
        words = max(1, *map(count_words, encodings))
        tokens, words = (length + -length % pad_to_multiple_of for length in (tokens, words))
        batch: dict[str, Array] = {}
        for index, encoding in enumerate(encodings):
            for name, value in encoding.items():
                if name not in batch:
                    length = tokens if is_for_tokens(name, value) else words
                    if name in OWN_LENGTH:
                        length = max(1, *(len(other.get(name, ())) for other in encodings))
                    batch[name] = np.full((len(encodings), length, *value.shape[1:]), fills.get(name, 0), value.dtype)
                batch[name][index, : len(value)] = value
        # A `Trainer` evaluates a batch only if it has every input whose name says "label".
        shapes = dict.fromkeys(TAG_INPUTS, (tokens,)) | {"page_labels": (2,), "cell_labels": (1, 2)}
        shapes |= {"grid_labels": (words, 6), "pair_labels": (words, 5), "label_hints": (words, len(self.labels))}
        for name in shapes.keys() - batch.keys() if shapes.keys() & batch.keys() else ():
            batch[name] = np.full((len(encodings), *shapes[name]), fills.get(name, 0), np.int64)
        return BatchFeature(batch, tensor_type=return_tensors)


def tags_to_ids(head: str, tags: Sequence[Any], names: Sequence[str], count: int) -> Array:
    if len(tags) != count:
        raise InputError(f"there are {count} words but {len(tags)} {head}")
    ids: dict[Any, int] = {key: index for index, name in enumerate(names) for key in (name, index)} | {IGNORE: IGNORE}
    try:
        return np.array([ids[tag] for tag in np.asarray(tags, object).tolist()], np.int64)
    except KeyError as error:
        raise InputError(f"{error} is not one of the {head}, which are {', '.join(names[:5])} and so on") from None


SpatialModernBertProcessor.register_for_auto_class()
