"""Finds the lowest menu on a screen: its options, and the one that is highlighted."""

import re

from msgspec import Struct

from classifiers.profile import pattern

_LEFT_BORDER = re.compile(r" {0,4}[│┃]")
_NUMBER = re.compile(r"(\d{1,2})\. {0,2}(?=\S)")
_MAX_ROWS = 80  # from the highlighted option to either end of its menu


class Option(Struct, frozen=True):
    label: str
    row: int


class Menu(Struct, frozen=True):
    options: tuple[Option, ...]
    selected: int
    stop: int  # the row after its last
    numbered: bool

    @property
    def start(self) -> int:
        return self.options[0].row


def unboxed(row: str) -> str:
    """The row with one border blanked on each side, so that its columns stay put."""
    border = _LEFT_BORDER.match(row)
    if border is None:
        return row
    return (" " * border.end() + row[border.end() :].removesuffix("│")).rstrip()


def find_menu(rows: list[str], pointers: str) -> Menu | None:
    """The menu around the lowest pointer. An earlier one is transcript, and is not looked for."""
    pointer = pattern(rf" {{0,12}}[{re.escape(pointers)}] {{1,2}}(?=\S)")
    for index in reversed(range(len(rows))):
        row = unboxed(rows[index])
        if found := pointer.match(row):
            start = max(0, index - _MAX_ROWS)
            near = {
                at: unboxed(text).replace("○", " ")
                for at, text in enumerate(rows[start:][: 2 * _MAX_ROWS], start)
            }
            near[index] = " " * found.end() + row[found.end() :]
            return _menu_around(near, index, found.end())
    return None


def _menu_around(rows: dict[int, str], highlighted: int, column: int) -> Menu | None:
    number = _NUMBER.match(rows[highlighted], column)
    if number:
        above = _numbered(rows, highlighted, int(number[1]), -1)
        below = _numbered(rows, highlighted, int(number[1]), 1)
    else:
        above = _aligned(rows, highlighted, column, -1)
        below = _aligned(rows, highlighted, column, 1)
    starts = [*reversed(above), highlighted, *below]
    if len(starts) < 2 and not (number and int(number[1]) > 1):
        return None
    stop = starts[-1] + 1
    while column < _indent(rows.get(stop, "")) < column + 12:  # the last label, wrapped
        stop += 1
    options = []
    for start, end in zip(starts, [*starts[1:], stop], strict=True):
        label = " ".join(word for at in range(start, end) for word in rows[at].split())
        prefix = _NUMBER.match(label) if number else None
        options.append(Option(label[prefix.end() :] if prefix else label, start))
    return Menu(tuple(options), len(above), stop, number is not None)


def _numbered(rows: dict[int, str], at: int, number: int, step: int) -> list[int]:
    found = []
    while (at := at + step) in rows and number + step > 0:
        match = _NUMBER.match(rows[at].lstrip())
        if match and int(match[1]) == number + step:
            found.append(at)
            number += step
    return found


def _aligned(rows: dict[int, str], at: int, column: int, step: int) -> list[int]:
    found = []
    while _indent(rows.get(at := at + step, "")) >= column:
        if _indent(rows[at]) == column:
            found.append(at)
    return found


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip()) if row else -1
