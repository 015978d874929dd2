"""Matching the names that people type, and naming rows in messages."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


def tidy(cell: Any) -> str:
    """A cell as text, with single spaces and one spelling for each accent."""
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(text.replace("\0", "").split())


def folded(name: Any) -> str:
    return tidy(name).casefold().replace("_", " ")


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column of that name, in whatever letter case."""
    if name in (columns := list(columns)):
        return name
    alike = [column for column in columns if folded(column) == folded(name)]
    if len(alike) > 1:
        raise ValueError(f"{name!r} could be any of the columns {alike}. Spell it exactly.")
    if not alike:
        raise ValueError(no_such("column", name, columns))
    return alike[0]


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    by_fold = {folded(each): each for each in known}
    close = get_close_matches(folded(name), by_fold, n=1)
    close = close or [each for each in by_fold if folded(name) in each]
    guess = f" Did you mean {by_fold[close[0]]!r}?" if close else ""
    found = some([repr(each[:40]) for each in by_fold.values()], 20)
    return f"There is no {kind} {name!r}.{guess} Found: {found or 'none'}."


def numbered(rows: Iterable[int]) -> str:
    numbers = [str(row) for row in rows]
    return f"row{'s' if numbers[1:] else ''} {some(numbers, 5)}"


def some(words: list[str], most: int) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if words[most:] else "")
