"""Reads a menu: its options, and the one that is highlighted."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from classifiers.profile import Layout, pattern
from classifiers.screen import Screen

_LEFT_BORDER = re.compile(r" *[│┃]")
_NUMBER = re.compile(r"(?:\[(.)\] )?(\d{1,2})\.(?: {1,2}\[(.)\](?: |$)| {0,2}(?=\S)|(?(1)$|(?!)))")
_OTHER_NUMBER = re.compile(r"([ │┃→▶❯]{2,16})(?:\[(\d)\]|(\d) \(([●○])\)) ")
_DECORATION = re.compile(r"[ ─▲▼]*")
_MAX_ROWS = 80  # from the highlighted option to either end of its menu
_MARGIN = 6  # agents wrap this near the edge, at most


class Option(Struct, frozen=True):
    number: int  # 0 for the button that ends a multiple choice
    label: str
    row: int
    description: str = ""
    ticked: bool | None = None  # None unless it is one of a multiple choice
    key: str = ""  # chooses it, in a menu that has no highlight

    @property
    def text(self) -> str:
        return f"{self.label} {self.description}".rstrip()


class Menu(Struct, frozen=True):
    options: tuple[Option, ...]
    selected: int | None  # an index, if the highlight can be seen
    stop: int  # the row after its last
    numbered: bool = False
    across: bool = False  # the options stand side by side
    scrolls: bool = False  # it has more options than it shows

    @property
    def start(self) -> int:
        return self.options[0].row

    @property
    def highlighted(self) -> Option | None:
        return None if self.selected is None else self.options[self.selected]

    @property
    def keyed(self) -> bool:
        return bool(self.options[0].key)

    @property
    def multiple(self) -> bool:
        return any(option.ticked is not None for option in self.options)


def unboxed(row: str) -> str:
    """The row with one border blanked on each side, so that its columns stay put."""
    border = _LEFT_BORDER.match(row)
    if border is None:
        return row
    return (" " * border.end() + row[border.end() :].removesuffix("│")).rstrip()


def wraps(row: str, following: str, width: int) -> bool:
    """Whether `following` goes on from `row`, because its first word had no room there."""
    return len(row) + 1 + len(following.split()[0]) > width - _MARGIN


def find_menu(rows: list[str], layout: Layout, width: int) -> Menu | None:
    """The menu around the lowest pointer. An earlier one is transcript, and is not looked for."""
    pointer = pattern(rf"(?: *[│┃])? {{0,12}}[{re.escape(layout.pointers)}]( {{1,4}})(?=[^\s│])")
    rows = [
        _renumbered(row, layout.pointers[0]) if "(" in row or "[" in row else row for row in rows
    ]
    for index in reversed(range(len(rows))):
        if not (found := pointer.match(rows[index])):
            continue
        row = unboxed(rows[index])
        near = _near(rows, index)
        near[index] = " " * found.end() + row[found.end() :]
        if _is_button(near[index], layout):
            above = (at for at in reversed(near) if at < index and _number(near[at]))
            if (last := next(above, None)) is not None:
                return _numbered_menu(near, last, index, layout, width)
        elif len(found[1]) > 2:
            continue
        elif _number(near[index]):
            return _numbered_menu(near, index, index, layout, width)
        elif menu := _plain_menu(near, index, width):
            return menu
        if not near.get(index - 1, "").lstrip().startswith("─"):  # else a field below the menu
            return None
    return None


def find_list(screen: Screen, rows: list[str], last: int, layout: Layout) -> Menu | None:
    """The numbered options around row `last`, of which at most a colour marks one."""
    menu = _numbered_menu(_near(rows, last), last, None, layout, screen.width)
    if menu is None:
        return None
    places = [(option.row, _indent(unboxed(rows[option.row]))) for option in menu.options]
    return Menu(menu.options, _shaded(screen, places), menu.stop, numbered=True)


def find_buttons(screen: Screen, rows: dict[int, str], labels: str) -> Menu | None:
    """Options that stand side by side, in the lowest of `rows` that has any."""
    button = pattern(rf"(?:^[ │┃▌]*|(?<=\S) {{2,}})((?:\d\. )?)({labels})(?=  |$| │)")
    for at in reversed(rows):
        found = list(button.finditer(rows[at]))
        if found[1:] and found[0].start() == 0:
            options = tuple(Option(n, each[2], at) for n, each in enumerate(found, 1))
            selected = _shaded(screen, [(at, each.start(1)) for each in found])
            return Menu(options, selected, at + 1, across=True)
    return None


def find_keyed(rows: dict[int, str], source: str) -> Menu | None:
    """Options that each name the key that chooses them."""
    found = [(at, each) for at, row in rows.items() for each in pattern(source).finditer(row)]
    options = tuple(
        Option(number, re.sub("[()]", "", each["label"]), at, key=each["key"].lower())
        for number, (at, each) in enumerate(found, 1)
    )
    return Menu(options, None, options[-1].row + 1) if options[1:] else None


def _renumbered(row: str, pointer: str) -> str:
    """`[1] Yes` and `1 (●) Yes` in the usual form."""
    if found := _OTHER_NUMBER.match(row):
        start = f"{found[1][:-2]}{pointer} " if found[4] == "●" else found[1]
        return f"{start}{found[2] or found[3]}. {row[found.end() :]}"
    return row


def _shaded(screen: Screen, places: Sequence[tuple[int, int]]) -> int | None:
    """The one place that stands out: from the others, from its surroundings, or as bold."""
    styles = {row: screen.styles(row) for row in {row for row, _ in places}}
    if any(column >= len(styles[row]) for row, column in places):
        return None
    own = [styles[row][column] for row, column in places]
    around = Counter(styles[row][max(column - 2, 0)].ground for row, column in places)
    usual, count = around.most_common(1)[0]
    grounds = [style.ground for style in own]
    for marked in (
        [len(own) > 2 and grounds.count(ground) == 1 for ground in grounds],
        [2 * count > len(own) and ground != usual for ground in grounds],
        [style.bold for style in own],
    ):
        if sum(marked) == 1:
            return marked.index(True)
    return None


def _near(rows: list[str], index: int) -> dict[int, str]:
    start = max(0, index - _MAX_ROWS)
    return {
        at: unboxed(text).replace("○", " ")
        for at, text in enumerate(rows[start : index + _MAX_ROWS], start)
    }


def _numbered_menu(
    rows: dict[int, str], anchor: int, highlighted: int | None, layout: Layout, width: int
) -> Menu | None:
    number = _number(rows[anchor])
    starts = [*reversed(_numbered(rows, anchor, -1)), anchor, *_numbered(rows, anchor, 1)]
    if len(starts) < 2 and number < 2:
        return None
    stop = _end(rows, starts[-1])
    buttons = [at for at in range(starts[0], stop + 1) if _is_button(rows.get(at, ""), layout)]
    if buttons and any("[" in rows[at] for at in starts):
        starts, stop = sorted([*starts, buttons[-1]]), max(stop, _end(rows, buttons[-1]))
    options = _options(rows, starts, stop, width, numbered=True)
    more = rows.get(stop, "").strip() == "▼" or options[0].number > 1
    selected = starts.index(highlighted) if highlighted in starts else None
    return Menu(options, selected, stop, numbered=True, scrolls=more)


def _plain_menu(rows: dict[int, str], highlighted: int, width: int) -> Menu | None:
    above, below = _aligned(rows, highlighted, -1), _aligned(rows, highlighted, 1)
    if not above and not below:
        return None
    starts = [*reversed(above), highlighted, *below]
    stop = _end(rows, starts[-1])
    return Menu(_options(rows, starts, stop, width, numbered=False), len(above), stop)


def _end(rows: dict[int, str], last: int) -> int:
    """The row after the last option, whose label may wrap, as may a description beside it."""
    column, stop = _indent(rows[last]), last + 1
    beside = re.search(r"\S {2,}(?=\S)", rows[last][column + 5 :])
    aligned = column + 5 + beside.end() if beside else None
    while column < (indent := _indent(rows.get(stop, ""))) < column + 12 or indent == aligned:
        stop += 1
    return stop


def _options(
    rows: dict[int, str], starts: list[int], stop: int, width: int, *, numbered: bool
) -> tuple[Option, ...]:
    options = []
    for place, (start, end) in enumerate(zip(starts, [*starts[1:], stop], strict=True), 1):
        first = rows[start].lstrip()
        prefix = _NUMBER.match(first) if numbered else None
        label, _, beside = first[prefix.end() if prefix else 0 :].lstrip().partition("  ")
        rest = [at for at in range(start + 1, end) if not _DECORATION.fullmatch(rows[at])]
        while rest and not beside and (not label or wraps(rows[rest[0] - 1], rows[rest[0]], width)):
            more, _, beside = rows[rest.pop(0)].lstrip().partition("  ")
            label = f"{label} {more}".lstrip()
        description = " ".join(" ".join([beside, *(rows[at] for at in rest)]).split())
        tick = prefix and (prefix[1] or prefix[3])
        number = int(prefix[2]) if prefix else 0 if numbered else place
        options.append(Option(number, label, start, description, tick != " " if tick else None))
    return tuple(options)


def _is_button(row: str, layout: Layout) -> bool:
    return bool(layout.finish and pattern(layout.finish).fullmatch(row.strip()))


def _number(row: str) -> int:
    found = _NUMBER.match(row.lstrip())
    return int(found[2]) if found else 0


def _numbered(rows: dict[int, str], at: int, step: int) -> list[int]:
    found, number = [], _number(rows[at])
    while (at := at + step) in rows and number + step > 0 and rows[at].strip() != "▲":
        if _number(rows[at]) == number + step:
            found.append(at)
            number += step
    return found


def _aligned(rows: dict[int, str], at: int, step: int) -> list[int]:
    found, column = [], _indent(rows[at])
    while _indent(rows.get(at := at + step, "")) >= column:
        if _indent(rows[at]) == column:
            found.append(at)
    return found


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip()) if row else -1
