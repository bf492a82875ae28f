"""pypdfium2, imported so that a Hub user who only has words can load the model without it."""

import importlib
import threading

pdfium = importlib.import_module("pypdfium2")
raw = importlib.import_module("pypdfium2.raw")

# PDFium allows one call at a time in a process. Another copy of this code (the Hub's) must share the lock.
LOCK = vars(pdfium).setdefault("_spatial_modernbert_lock", threading.RLock())
