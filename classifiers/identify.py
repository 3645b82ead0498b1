"""Tells which agent drew a screen, for when no process says so."""

from classifiers.catalog import GENERIC, Catalog
from classifiers.profile import Profile, pattern
from classifiers.regions import find_box
from classifiers.screen import Screen


def identify(screen: Screen, catalog: Catalog) -> Profile:
    """The agent whose signs reach lowest: a live interface is below whatever it quotes."""
    ranked = [
        (rank, profile)
        for profile in catalog.profiles.values()
        if (rank := _rank(screen, profile)) is not None
    ]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else catalog.named(GENERIC)


def _rank(screen: Screen, profile: Profile) -> tuple[int, bool, int, int] | None:
    titled = bool(profile.title and pattern(profile.title).search(screen.title))
    signed = _signed_rows(screen, profile)
    if not signed and not titled:
        return None
    box = find_box(screen, profile.layout)
    if box:
        signed = [row for row in signed if not box.prompt < row < box.text_stop]  # not a draft's
    if not signed and not (titled and box):
        return None
    lowest = max(signed, default=-1)
    # An input box owns its footer, where several agents print the same hints.
    reach = len(screen.rows) if box and len(screen.rows) - box.stop <= 4 else box.stop if box else 0
    return max(lowest, reach), titled, box.stop if box else 0, lowest  # a box holds what it quotes


def _signed_rows(screen: Screen, profile: Profile) -> list[int]:
    if not profile.signs:
        return []
    rows, row, offset = [], 0, 0
    for found in pattern("|".join(profile.signs)).finditer(screen.text):
        row += screen.text.count("\n", offset, found.end())
        offset = found.end()
        rows.append(row)
    return rows
