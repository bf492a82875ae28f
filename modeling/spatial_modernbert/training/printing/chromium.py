"""The machine's own Chromium, started so that it reaches no host."""

import os
import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")
# Without these, Chromium keeps trying to reach its maker's hosts.
QUIET_FLAGS = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
    --disable-sync
""".split()
OFFLINE_FLAGS = [*QUIET_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND"]
HAS_SANDBOX = not hasattr(os, "geteuid") or os.geteuid() != 0  # as root, Chromium starts only without it


def find_chromium() -> str:
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        raise FileNotFoundError("This needs chromium on PATH. On Debian, run: apt-get install chromium")
    return path
