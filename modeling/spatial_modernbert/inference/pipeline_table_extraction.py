"""The `table-extraction` pipeline: a file in, a Document out."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from transformers import Pipeline

from .configuration_spatial_modernbert import TASK
from .document import Document
from .extraction import Extractor
from .page import InputError
from .page_errors import UnreadableInputWarning, warn_of_page_errors
from .page_reading import Reader
from .reading import Source, parse_pages, source_name
from .repo_saving import ReplacesWeights
from .torch_network import quickest_network

OPTIONS = ("pages", "join", "words", "password")


class TableExtractionPipeline(ReplacesWeights, Pipeline, Extractor):
    """Takes a PDF, a picture, words or an OCR file, or a list of those, and gives `Document.to_dict()`.

    In a list, a file that cannot be read gives a Document with no pages and an `error`, and the others are done.
    """

    _load_processor: Any = True
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    model: Any
    processor: Any

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(options.keys() - {*OPTIONS}):
            raise TypeError(f"{TASK} has no option {unknown[0]!r}; its options are {', '.join(OPTIONS)}")
        return options, {}, {}

    def __call__(self, inputs: Any, *args: Any, **options: Any) -> Any:
        if isinstance(inputs, list | tuple):
            return super().__call__(list(inputs), *args, **options) if inputs else []
        return super().__call__(inputs, *args, **options)

    def run_single(self, inputs: Source, options: dict[str, Any], *_: Any) -> dict[str, Any]:
        return self.postprocess(self._forward(self.preprocess(inputs, **options)))

    def get_iterator(
        self, inputs: Any, num_workers: int, batch_size: int, options: dict[str, Any], *_: Any
    ) -> Iterator[dict[str, Any]]:
        parse_pages(options.get("pages"))  # a bad option is the caller's fault, not each file's
        for source in inputs:
            try:
                yield self.run_single(source, options)
            except InputError as error:
                warnings.warn(str(error), UnreadableInputWarning, stacklevel=2)
                yield Document(source=source_name(source), pages=[], tables=[], error=str(error)).to_dict()

    @property
    def reader(self) -> Reader:
        return Reader(quickest_network(self.model, self.processor), self.processor.tokenizer.backend_tokenizer)

    def preprocess(self, source: Source, **options: Any) -> Callable[[], Document]:  # type: ignore[override]
        """Reading a file's pages and running the model on them take turns, so both wait for `_forward`."""
        return partial(self.extract, source, **options)

    def _forward(self, job: Callable[[], Document]) -> Document:  # type: ignore[override]
        return job()

    def postprocess(self, document: Document) -> dict[str, Any]:  # type: ignore[override]
        return warn_of_page_errors(document).to_dict()

    def save_pretrained(self, save_directory: Any, **options: Any) -> None:
        """The base class would leave the processor out."""
        self.model.save_pretrained(save_directory, processor=self.processor, **options)
