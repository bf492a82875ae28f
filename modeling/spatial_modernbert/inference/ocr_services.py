"""Tell the JSON of the OCR services from our own words, and from each other."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .amazon_textract import is_textract, read_textract
from .azure_documents import is_azure, read_azure
from .given_pages import PageReader, expecting
from .google_vision import is_vision, read_vision
from .service_json import check_success, has

SERVICES = (
    ("Amazon Textract JSON", is_textract, read_textract),
    ("Azure Document Intelligence JSON", is_azure, read_azure),
    ("Google Vision JSON", is_vision, read_vision),
)


def read_service(data: Any) -> tuple[str, dict[int, PageReader]] | None:
    """The format's name and its pages, from one response or a list of them; None if it is no service's."""
    responses = data if isinstance(data, list) else [data]
    if responses and has(responses[0], "blockType"):
        responses = [{"Blocks": responses}]
    for kind, recognises, read in SERVICES:
        for response in responses:
            with suppress(AttributeError, LookupError, TypeError):
                if recognises(response):
                    with expecting(kind):
                        return kind, read(responses)
    if has(data, "error") or (isinstance(data, Mapping) and "__type" in data):
        check_success(data)
    return None
