"""The check digits of an IBAN (ISO 13616)."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .check_outcomes import Outcome
from .document import KeyValue

RULE = "the IBAN's check digits are right"
# A misread check digit may be a letter, but an account number that is no IBAN starts with no country.
IBAN = re.compile(r"[A-Z]{2}(?:\d[A-Z\d]|[A-Z]\d)[A-Z\d]{1,40}")
SHORTEST = 15  # Norway's
MASK = re.compile(r"[*•●·…#_?]|X{3}|\bXX\b|^[A-Z]{2}XX|\.\.")


def remainder(iban: str) -> int:
    """1 for a valid one. A letter counts as two digits, from A = 10."""
    return int("".join(str(int(mark, 36)) for mark in iban[4:] + iban[:4])) % 97


def check_ibans(pairs: Sequence[KeyValue]) -> list[Outcome]:
    """One outcome for each IBAN, however often it is printed."""
    printed: dict[str, list[KeyValue]] = {}
    for pair in pairs:
        if pair.label == "iban" and not MASK.search(text := pair.text.upper()):
            iban = re.sub(r"[^A-Z\d]", "", text, flags=re.ASCII).removeprefix("IBAN")
            if IBAN.fullmatch(iban) and (len(iban) >= SHORTEST or "IBAN" in (pair.key or "").upper()):
                printed.setdefault(iban, []).append(pair)
    outcomes = []
    for iban, copies in printed.items():
        passed, expected = remainder(iban) == 1, 98 - remainder(f"{iban[:2]}00{iban[4:]}")
        verdict = "is valid" if passed else f"has the check digits {iban[2:4]}, but the rest of it gives {expected:02}"
        outcomes.append(Outcome(RULE, passed, copies, f"{copies[0].text} {verdict}."))
    return outcomes
