"""Running text is skipped by the network only where no table or field needs it."""

import numpy as np
import pytest

from spatial_modernbert import extract, load
from spatial_modernbert.inference import skimming
from spatial_modernbert.inference.graphs import GraphNetwork
from spatial_modernbert.inference.layout import page_to_layout
from spatial_modernbert.inference.words_reader import words_to_page

PROSE = "The harbour was dredged in spring and the new berths were opened to larger vessels before the storms came."
RENTS = [["Berth", "2025", "2026"], ["North quay", "412", "437"], ["South quay", "96", "104"], ["Total", "508", "541"]]


def typeset(rows, lefts=(50, 300, 400)):
    placed = []
    for line, row in enumerate(rows):
        for text, x in zip(row, lefts, strict=False):
            for word in text.split():
                placed.append((word, [x, 40 + 14 * line, x + 4.4 * len(word), 49 + 14 * line]))
                x += 4.4 * len(word) + 2.5
    return {"words": [word for word, _ in placed], "boxes": [box for _, box in placed]}


@pytest.fixture
def shown(monkeypatch):
    """The number of words in each run of the encoder."""
    counts, encode = [], GraphNetwork.encode
    monkeypatch.setattr(
        GraphNetwork, "encode", lambda own, pages: counts.append(len(pages[0]["anchors"])) or encode(own, pages)
    )
    return counts


def test_only_the_midst_of_a_paragraphs_lines_is_skipped_and_never_a_figure(monkeypatch):
    monkeypatch.setattr(skimming, "LEAST_SHARE", 0)
    paragraph = [["We paid the firm Ames 412.00 for (steel) berths, in May"], ["So it was 5% 6% 7% 8% 9% more so"]]
    page = words_to_page(
        **typeset([*paragraph, ["a short line"], [PROSE], [PROSE, "412"]], (50, 600)), width=700, height=792
    )
    skipped = skimming.skippable(page, page_to_layout(page))
    assert np.array(page.words)[skipped].tolist() == ["the", "firm", "Ames", "for", "(steel)", "berths,", "was"]


def test_a_report_is_read_once_without_most_of_its_prose(shown):
    page = typeset([*[[PROSE]] * 8, [], [], *RENTS, [], [], *[[PROSE]] * 8])
    document = extract(page, words=True)
    assert [table.to_rows() for table in document.tables] == [RENTS]
    assert len(document.pages[0].words) == 318
    assert shown == [78]


def test_prose_in_a_cell_is_read_after_all(shown):
    rows = [["Code", "Hours", "Work"], *([f"B-{row}", f"{50 + row}.00", PROSE] for row in range(5))]
    page = typeset(rows, lefts=(50, 110, 180))
    assert [table.to_rows() for table in extract(page).tables] == [rows]
    assert shown == [33, 108]


def test_a_page_with_fields_is_read_whole(shown):
    head = [["INVOICE"], ["Invoice number:", "A-17"], ["Invoice date:", "14 May 2026"], ["Total due:", "$412.00"]]
    page = typeset([*head, [], [], [PROSE], [PROSE]], lefts=(50, 150))
    assert extract(page).fields["invoice_number"].text == "A-17"
    assert shown == [20, len(page["words"])]


def test_a_model_with_labels_of_its_own_is_shown_every_word(shown):
    pipeline = load()
    pipeline.model.set_labels([*pipeline.model.config.labels, "berth"])
    pipeline(typeset([[PROSE]] * 8))
    assert shown == [152]
