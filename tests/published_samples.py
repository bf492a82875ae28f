"""Invented tables, receipts and forms in the formats that five public sets are published in."""

import json

import pyarrow
from pyarrow import parquet
from reportlab.pdfgen.canvas import Canvas

# Text, row, column, row span, column span and the box of the text, from the top left.
CELLS = [
    ("Crop", 0, 0, 2, 1, (40, 48, 62, 58)),
    ("Tonnes sold", 0, 1, 1, 2, (170, 40, 224, 50)),
    ("2023", 1, 1, 1, 1, (150, 56, 173, 66)),
    ("2024", 1, 2, 1, 1, (220, 56, 243, 66)),
    ("Orchard", 2, 0, 1, 3, (40, 72, 76, 82)),
    ("Red plums", 3, 0, 1, 1, (40, 88, 88, 98)),
    ("41", 3, 1, 1, 1, (150, 88, 162, 98)),
    ("57", 3, 2, 1, 1, (220, 88, 232, 98)),
    ("Pears", 4, 0, 1, 1, (40, 104, 67, 114)),
    ("", 4, 1, 1, 1, None),
    ("<9", 4, 2, 1, 1, (220, 104, 232, 114)),
]
OUTSIDE = ("Harvest", (40, 10, 75, 20))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def write_lines(path, records):
    return write(path, "".join((own if isinstance(own, str) else json.dumps(own)) + "\n" for own in records))


def voc(objects):
    def element(name, box):
        corners = "".join(f"<{key}>{at}</{key}>" for key, at in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
        return f"<object><name>{name}</name><pose>Frontal</pose><bndbox>{corners}</bndbox></object>"

    size = "<size><width>280</width><height>150</height><depth>3</depth></size>"
    return f'<?xml version="1.0" ?>\n<annotation>{size}{"".join(element(*own) for own in objects)}</annotation>'


def write_pubtables(folder, split="train", name="PMC1_table_0"):
    objects = [("table", (40, 38, 245, 118)), ("table column header", (40, 38, 245, 70))]
    objects += [("table spanning cell", (40, 38, 120, 70)), ("table spanning cell", (120, 38, 245, 54))]
    objects += [("table projected row header", (40, 70, 245, 86))]
    objects += [("table row", (40, top, 245, top + 16)) for top in (102, 38, 54, 70, 86)]
    objects += [("table column", (left, 38, right, 118)) for left, right in ((40, 120), (120, 196), (196, 245))]
    tokens = []
    for text, (x0, y0, x1, y1) in [(cell[0], cell[-1]) for cell in CELLS if cell[0]] + [OUTSIDE]:
        step = (x1 - x0 + 2) / len(text.split())
        for place, word in enumerate(text.split()):
            box = [x0 + place * step, y0, x0 + (place + 1) * step - 2, y1]
            tokens.append({"bbox": box, "text": word, "flags": 0, "span_num": len(tokens), "line_num": 0})
    write(folder / "words" / f"{name}_words.json", tokens)
    write(folder / split / f"{name}.xml", voc(objects))
    return folder


def html(place_box, *, has_head):
    tags, cells = ["<thead>"] if has_head else ["<table>"], []
    for row in range(5):
        tags += ["</thead>", "<tbody>", "<tr>"] if has_head and row == 2 else ["<tr>"]
        for text, _, _, down, across, box in (cell for cell in CELLS if cell[1] == row):
            spans = [f' {name}="{span}"' for name, span in (("colspan", across), ("rowspan", down)) if span > 1]
            tags += ["<td", *spans, ">", "</td>"] if spans else ["<td>", "</td>"]
            tokens = ["<b>", *text, "</b>"] if row < 2 else [*text]
            cells.append({"tokens": tokens} | ({"bbox": place_box(*box)} if box else {}))
        tags.append("</tr>")
    return {"structure": {"tokens": [*tags, "</tbody>" if has_head else "</table>"]}, "cells": cells}


def pubtabnet_line(split="train", name="PMC2_003_00.png"):
    return {"filename": name, "split": split, "imgid": 0, "html": html(lambda *box: [*box], has_head=True)}


def write_pubtabnet(folder):
    write_lines(folder / "PubTabNet_2.0.0.jsonl", [pubtabnet_line(), pubtabnet_line("val", "PMC3_001_00.png")])
    return folder


def fintabnet_line(folder, page, table_id, drop=0, crop=None):
    """Draws its PDF too, with the same table at the top and 200 points further down."""
    (path := folder / "pdf" / "ACME" / "2024" / f"{page}.pdf").parent.mkdir(parents=True, exist_ok=True)
    canvas = Canvas(str(path), (300, 400), cropBox=crop)
    canvas.setFont("Helvetica", 10)
    texts = [(cell[0], cell[-1], down) for cell in CELLS if cell[0] for down in (0, 200)]
    for text, (x0, _, _, y1), down in [*texts, (*OUTSIDE, 0)]:
        canvas.drawString(x0, 400 - y1 - down + 2, text)
    canvas.line(40, 331, 245, 331)
    canvas.save()
    table = html(lambda x0, y0, x1, y1: [x0, 400 - y1 - drop, x1, 400 - y0 - drop], has_head=False)
    return {"table_id": table_id, "html": table, "split": "train", "filename": f"ACME/2024/{page}.pdf"}


def write_fintabnet(folder, crop=None):
    """Both tables of page 1 are annotated, and one of page 2."""
    first, second = (fintabnet_line(folder, "page_1", number, drop, crop) for number, drop in ((7, 0), (8, 200)))
    lines = [first, fintabnet_line(folder, "page_2", 9, 200), second]
    write_lines(folder / "FinTabNet_1.0.0_cell_train.jsonl", lines)
    write_lines(folder / "FinTabNet_1.0.0_table_train.jsonl", [second, first])
    return folder


def receipt():
    def line(category, group, y, *words):
        def word(text, x, is_key=0):
            quad = {"x1": x, "y1": y, "x2": x + 40, "y2": y + 1, "x3": x + 39, "y3": y + 15, "x4": x - 1, "y4": y + 14}
            return {"quad": quad, "is_key": is_key, "row_id": y, "text": text}

        return {"words": [word(*own) for own in words], "category": category, "group_id": group}

    lines = [
        line("total.total_price", 4, 90, ("TOTAL", 20, 1), ("18.000", 200)),
        line("menu.price", 3, 50, ("18.000", 200)),
        line("menu.nm", 3, 50, ("Es", 20), ("", 60), ("Jeruk", 65)),
        line("menu.etc", 3, 70, ("", 20)),
    ]
    meta = {"version": "1.0.0", "split": "train", "image_id": 0, "image_size": {"width": 300, "height": 200}}
    return {"valid_line": lines, "meta": meta, "roi": {}, "repeating_symbol": [], "dontcare": []}


def write_cord(folder):
    for split in ("train", "dev"):
        write(folder / split / "json" / "receipt_00000.json", receipt())
    return folder


def write_cord_parquet(path, texts):
    path.parent.mkdir(parents=True, exist_ok=True)
    images = [{"bytes": b"picture", "path": None}] * len(texts)
    parquet.write_table(pyarrow.table({"image": images, "ground_truth": texts}), path)


def write_funsd(folder):
    def entity(number, label, links, *words):
        listed = [{"text": text, "box": [x, y, x + 35, y + 12]} for text, x, y in words]
        text = " ".join(word["text"] for word in listed)
        return {"id": number, "label": label, "linking": links, "words": listed, "text": text, "box": listed[0]["box"]}

    form = [
        entity(5, "answer", [[2, 5]], ("Quince", 100, 50), ("Lane", 100, 64)),
        entity(2, "question", [[2, 5], [0, 2]], ("Street:", 20, 50)),
        entity(0, "header", [[0, 2]], ("ORDER", 20, 10)),
        entity(3, "question", [[3, 4]], ("Fax:", 200, 50)),
        entity(4, "answer", [[3, 4]], ("", 240, 50)),
        entity(1, "other", [], ("8812", 200, 180)),
    ]
    for split in ("training_data", "testing_data"):
        write(folder / split / "annotations" / "0001.json", {"form": form})
    return folder


WRITERS = {
    "pubtables": write_pubtables,
    "fintabnet": write_fintabnet,
    "pubtabnet": write_pubtabnet,
    "cord": write_cord,
    "funsd": write_funsd,
}
