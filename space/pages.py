"""The page itself, its scripts and the examples: all that is the same for every visitor."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse

from spatial_modernbert.inference.names import COLUMN_LABELS, DOCUMENT_TYPES, FIELD_LABELS, LABELS

from .limits import KEEP_MINUTES, MOST_FILES, MOST_MEGABYTES, MOST_PAGES

FOLDER = Path(__file__).parent
EXAMPLES = {
    "invoice.pdf": ("Invoice", "Fields, line items and sums"),
    "purchase-order.pdf": ("Purchase order", "A ruled table with units"),
    "scanned-receipt.jpg": ("Scanned receipt", "Skewed, read by OCR"),
    "annual-report.pdf": ("Annual report", "Header trees, in millions"),
    "bank-statement.pdf": ("Bank statement", "One table over three pages"),
}
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".webp": "image/webp"}  # a system's own list may be wrong
# The browser itself then refuses any other host, and any script but ours.
POLICY = "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; form-action 'none'"
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Spatial ModernBERT</title>
<link rel="icon" href="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><path \
d='M2 2h12v12H2zM2 6h12M2 10h12M7 6v8' fill='none' stroke='%232563c9' stroke-width='1.6'/></svg>">
<link rel="stylesheet" href="app/files/frame.css">
<link rel="stylesheet" href="app/files/sheet.css">
<link rel="stylesheet" href="app/files/result.css">
<script type="module" src="app/files/main.js"></script>
</head>
<body><p class="starting">If this stays, reload the page. The app needs JavaScript. A private Space also needs its
cookie, which some browsers refuse inside a frame.</p></body>
</html>
"""


def page_router(labels: list[str]) -> APIRouter:
    """`labels` are the model's."""
    router = APIRouter(include_in_schema=False)
    paths = [*FOLDER.glob("*.js"), *FOLDER.glob("*.css"), *FOLDER.glob("examples/*")]
    files, own = {path.name: path for path in paths}, [label for label in labels if label not in LABELS]

    @router.api_route("/", methods=["GET", "HEAD"])
    def page() -> HTMLResponse:
        return HTMLResponse(PAGE, headers={"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"})

    @router.get("/app/files/{name}")
    def file(name: str) -> FileResponse:
        if name not in files:
            raise HTTPException(404)
        media_type = MEDIA_TYPES.get(files[name].suffix)
        return FileResponse(files[name], media_type=media_type, headers={"Cache-Control": "no-cache"})

    @router.get("/app/settings")
    def settings() -> dict[str, Any]:
        return {
            "limits": {"megabytes": MOST_MEGABYTES, "pages": MOST_PAGES, "files": MOST_FILES, "minutes": KEEP_MINUTES},
            "examples": [
                {"name": name, "picture": f"{Path(name).stem}.webp", "title": title, "shows": shows}
                for name, (title, shows) in EXAMPLES.items()
            ],
            "fieldLabels": FIELD_LABELS + own,
            "columnLabels": COLUMN_LABELS + own,
            "types": DOCUMENT_TYPES,
        }

    return router
