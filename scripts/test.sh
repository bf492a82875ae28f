#!/usr/bin/env bash
# Sets up .venv and Chromium, and runs every check. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

has_chromium() { command -v chromium || command -v chromium-browser || command -v google-chrome; }

install_chromium() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  command -v apt-get >/dev/null || return
  echo "Installing Debian's chromium for the browser tests." >&2
  "${as_root[@]}" apt-get update --quiet=2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --yes --no-install-recommends \
    chromium fonts-liberation
}

if ! has_chromium >/dev/null && ! install_chromium; then
  echo "The browser tests need Chromium, which could not be installed with apt-get." >&2
  echo "Install it, put it on PATH as chromium, chromium-browser or google-chrome, and run this again." >&2
  exit 1
fi

[ -x .venv/bin/python ] || python3 -m venv .venv
.venv/bin/python -m pip install --quiet -c constraints.txt -e ".[dev]"
.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy
OMP_NUM_THREADS=1 .venv/bin/python -m pytest --numprocesses 2 --dist loadfile "$@"
