"""Tells which agent drew a screen, for when no process says so."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classifiers.catalog import GENERIC, Catalog
from classifiers.profile import Marks, Profile, pattern
from classifiers.regions import find_box
from classifiers.screen import Screen

_SPECIAL = re.compile(r"[\\^$.|?*+()[{]")


class _Rank(NamedTuple):
    reach: int
    titled: bool
    owns_box: bool
    box_stop: int  # a box holds what it quotes
    signed: bool  # by more than a likeness
    lowest: int


def identify(screen: Screen, catalog: Catalog) -> tuple[Profile, bool]:
    """The agent whose signs reach lowest, for a live interface is below whatever it quotes.

    Also whether the screen is surely that agent's, and does not just resemble it.
    """
    ranked = [
        (rank, marks.name)
        for marks in catalog.marks.values()
        if (rank := _rank(screen, marks, catalog)) is not None
    ]
    if not ranked:
        return catalog.named(GENERIC), True
    rank, name = max(ranked, key=lambda pair: pair[0])
    return catalog.named(name), rank.titled or rank.signed


def _rank(screen: Screen, marks: Marks, catalog: Catalog) -> _Rank | None:
    titled = bool(marks.title and screen.title and any(_ends(marks.title, screen.title)))
    signed, alike = (_rows(screen, signs) for signs in (marks.signs, marks.likeness))
    if not signed and not alike and not titled:
        return None
    box = find_box(screen, catalog.named(marks.name).layout)
    if box:  # not a draft's
        signed, alike = (
            [r for r in rows if not box.prompt < r < box.text_stop] for rows in (signed, alike)
        )
    if not signed and not alike and not (titled and box):
        return None
    lowest = max((*signed, *alike), default=-1)
    # An input box owns its footer, where several agents print the same hints.
    reach = len(screen.rows) if box and len(screen.rows) - box.stop <= 4 else box.stop if box else 0
    owns = box is not None and any(row >= box.start for row in signed)
    return _Rank(max(lowest, reach), titled, owns, box.stop if box else 0, bool(signed), lowest)


def _rows(screen: Screen, signs: Sequence[str]) -> list[int]:
    patterns = "|".join(sign for sign in signs if _SPECIAL.search(sign))
    sources = [*filter(None, [patterns]), *(sign for sign in signs if not _SPECIAL.search(sign))]
    rows = []
    for source in sources:
        row = offset = 0
        for end in _ends(source, screen.text):
            row += screen.text.count("\n", offset, end)
            offset = end
            rows.append(row)
    return rows


def _ends(source: str, text: str) -> Iterator[int]:
    """Plain words are compiled only for a text that has them."""
    if _SPECIAL.search(source) or source in text:
        yield from (found.end() for found in pattern(source).finditer(text))
