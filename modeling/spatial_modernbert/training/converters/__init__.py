"""Public sets and users' own pages, from their formats to page records."""

from typing import NamedTuple

PRINTED_FORMATS = ("html", "grids", "business")  # their `find_samples` takes a Printing too
# Each is a module here that has `find_samples`.
FORMATS = ("pubtables", "fintabnet", "pubtabnet", "cord", "funsd", "tagged_pdf", *PRINTED_FORMATS)


class Printing(NamedTuple):
    seed: int = 0
    prints: int = 2  # looks that each table is printed in, at most
    pages: int | None = None  # kept at most, of each HTML file or of a whole split of grids or business documents
    dev_pages: int | None = None  # the same outside the train split

    def most_pages(self, split: str) -> int | None:
        return self.pages if split == "train" else self.dev_pages or self.pages
