"""`extract()` from several threads, in a new process, so that the first imports and the first load race too."""

import json
import subprocess
import sys

from PIL import Image, ImageDraw, ImageFont

from samples import ORDER_ROWS, REPORT_ROWS, draw_rows, make_pdf, rows_to_words

SCRIPT = """
import json, sys, threading
from concurrent.futures import ThreadPoolExecutor
from PIL import Image
import spatial_modernbert

picture = Image.open(sys.argv[1])  # not yet decoded, and given to two threads
sources = [picture, picture, *sys.argv[2:] * 2]
start = threading.Barrier(len(sources))

def extract(source):
    return spatial_modernbert.extract(source, words=True).to_dict()

def race(source):
    start.wait()
    return extract(source)

sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(len(sources)) as pool:
    first = list(pool.map(race, sources))
    second = list(pool.map(race, sources))
print(json.dumps([first, second, list(map(extract, sources))]))
"""


def order_picture():
    picture, font = Image.new("L", (640, 220), 255), ImageFont.load_default(20)
    for row, texts in enumerate(ORDER_ROWS):
        for x, anchor, text in zip((20, 320, 460, 620), ("la", "ra", "ra", "ra"), texts, strict=True):
            ImageDraw.Draw(picture).text((x, 25 + 34 * row), text, 0, font, anchor)
    return picture


def texts(document):
    return [cell["text"] for table in document["tables"] for cell in table["cells"]]


def test_threads_give_the_results_of_one_thread(tmp_path, report_pdf):
    order_picture().save(tmp_path / "order.png")
    (tmp_path / "order.pdf").write_bytes(make_pdf(draw_rows))
    (tmp_path / "order.json").write_text(json.dumps(rows_to_words(ORDER_ROWS)))
    invoice = report_pdf.with_name("invoice.pdf")
    files = [tmp_path / "order.png", tmp_path / "order.pdf", tmp_path / "order.json", report_pdf, invoice]
    run = subprocess.run([sys.executable, "-c", SCRIPT, *files], capture_output=True, text=True, timeout=600)
    assert (run.returncode, run.stderr) == (0, "")
    first, second, alone = json.loads(run.stdout)
    assert first == alone and second == alone
    order, report = ([text for row in rows for text in row if text] for rows in (ORDER_ROWS, REPORT_ROWS))
    assert list(map(texts, alone[1:5])) == [order, order, order, report]
    assert alone[5]["fields"]["total_amount"]["value"] == "1996.80"
