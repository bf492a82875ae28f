"""What the app takes, and for how long. The page, `docs/space.md` and the Space's card state these."""

from spatial_modernbert.inference.page import InputError

MOST_MEGABYTES = 50  # of a file
MOST_BYTES = MOST_MEGABYTES * 1_000_000
MOST_JSON_BYTES = 2_000_000  # of any other request
MOST_PAGES = 200  # that are read of a file
MOST_FILES = 100  # that one visitor has open
KEEP_MINUTES = 60  # after a visitor's last request
MOST_HELD_BYTES = 6_000_000_000  # for all visitors; a free Space has 16 GB
READERS = 8  # files that are read at once, so that a long one holds up no short one
PAGES_AT_ONCE = 4  # of all those files; OCR can take a gigabyte for one


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it is larger than {MOST_MEGABYTES} MB, which is the limit")


def check_pages(count: int) -> None:
    if count > MOST_PAGES:
        raise InputError(
            f"it has {count:,} pages to read, and the limit is {MOST_PAGES}. Choose some, such as 1-{MOST_PAGES}"
        )
