"""Cuts a screen down to the panel that matters, and leaves each character in its place."""

from unicodedata import east_asian_width

from classifiers.profile import pattern
from classifiers.screen import Screen


def without_sidebar(rows: list[str], heading: str | None, stop: int) -> list[str]:
    """The first `stop` rows end where a row of the sidebar fits `heading`."""
    for row in rows[:stop] if heading else ():
        if found := pattern(heading or "").search(row):
            edge = _cells(row[: found.start()]) - 1
            return [*(each[: _index(each, edge)].rstrip() for each in rows[:stop]), *rows[stop:]]
    return rows


def overlay(screen: Screen, heading: str | None, box: tuple[int, int] | None) -> list[str] | None:
    """The window whose left border starts `heading`, unless the input `box` has the cursor."""
    cursor = screen.cursor_row
    if heading is None or (box and cursor is not None and box[0] <= cursor < box[1]):
        return None
    for at, row in enumerate(screen.rows):
        if (found := pattern(heading).search(row)) and (end := row.find("│", found.end())) > 0:
            left, right = _cells(row[: found.start()]), _cells(row[: end + 1])
            inside = [_between(each, left, right) for each in screen.rows]
            top = max((n for n in range(at) if inside[n].lstrip().startswith("╭")), default=0)
            ends = (n for n in range(at, len(inside)) if inside[n].lstrip().startswith("╰"))
            return [""] * top + inside[top : next(ends, len(inside)) + 1]
    return None


def _between(row: str, left: int, right: int) -> str:
    start = _index(row, left)
    return (" " * start + row[start : _index(row, right)]).rstrip()


def _cells(text: str) -> int:
    return len(text) + sum(east_asian_width(each) in "WF" for each in text)


def _index(row: str, cell: int) -> int:
    for index, character in enumerate(row):
        if cell <= 0:
            return index
        cell -= 1 + (east_asian_width(character) in "WF")
    return len(row)
