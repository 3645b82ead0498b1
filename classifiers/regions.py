"""Divides a screen into the regions that rules look at."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from classifiers.menus import Menu, find_buttons, find_keyed, find_menu, unboxed
from classifiers.panels import overlay, without_sidebar
from classifiers.profile import InputBox, Layout, RegionName, pattern
from classifiers.screen import Screen

_ASKING_ROWS = 12


class Region:
    """Some rows of a screen, without the blank ones, and their row numbers."""

    def __init__(self, rows: Iterable[tuple[int, str]]) -> None:
        self.numbers: list[int] = []
        self.rows: list[str] = []
        for number, text in rows:
            if text:
                self.numbers.append(number)
                self.rows.append(text)
        self.text = "\n".join(self.rows)

    def tail(self, count: int) -> "Region":
        if count >= len(self.rows):
            return self
        return Region(zip(self.numbers[-count:], self.rows[-count:], strict=True))

    def since(self, row: int) -> "Region":
        return Region(pair for pair in zip(self.numbers, self.rows, strict=True) if pair[0] >= row)

    def until(self, row: int) -> "Region":
        return Region(pair for pair in zip(self.numbers, self.rows, strict=True) if pair[0] < row)

    @cached_property
    def phrases(self) -> list[str]:
        """Each row's words, without borders."""
        return [" ".join(unboxed(row).split()).replace("’", "'") for row in self.rows]

    @cached_property
    def prose(self) -> str:
        """The rows as one line, so that wrapping makes no difference."""
        return " ".join(filter(None, self.phrases))


class Box(Struct, frozen=True):
    """A live input box. Rows `start` to `stop` include its borders."""

    form: InputBox
    start: int
    prompt: int
    text_stop: int
    stop: int


def takes_messages(screen: Screen, box: Box, layout: Layout) -> bool:
    """False for a view, and for a box that would run its text in a shell."""
    marked = (
        _last(layout.other_mode, screen.rows, at, at + 1)
        for at in (box.prompt, min(box.text_stop, box.stop - 1))
    )
    return not box.form.read_only and all(row is None for row in marked)


def marks_box(source: str | None, screen: Screen, box: Box | None) -> bool:
    """Whether the pattern fits the box's first row, or one below the box."""
    rows = [screen.rows[box.prompt], *screen.rows[box.stop :]] if box else []
    return _last(source, rows, 0, len(rows)) is not None


class Division(Struct, frozen=True):
    regions: dict[RegionName, Region]  # a region that is not on screen is absent
    transcript: Region
    rows: list[str]  # without a sidebar, a scrollbar or what surrounds an overlay
    box: Box | None
    menu: Menu | None
    top: int | None  # the row that may be the top of a dialog


def divide(screen: Screen, layout: Layout) -> Division:
    rows = screen.rows
    regions: dict[RegionName, Region] = {
        "screen": _span(rows, 0, len(rows)),
        "title": Region([(-1, screen.title)]),
    }
    if (at := screen.cursor_row) is not None:
        regions["cursor"] = _span(rows, at, at + 1)
    menu = top = None
    box = find_box(screen, layout)
    if (
        window := overlay(screen, layout.overlay, (box.start, box.stop) if box else None)
    ) is not None:
        rows, box = window, None
    elif (
        box and _last(layout.asking, rows, max(box.start - _ASKING_ROWS, 0), box.start) is not None
    ):
        rows, box = rows[: box.start], None
    rows = without_sidebar(rows, layout.sidebar, box.start if box else len(rows))
    if box:
        regions["footer"] = _span(rows, box.prompt if box.form.read_only else box.stop, len(rows))
        if box.form.crop:  # a sidebar shares these rows
            rows = [row[: len(rows[box.stop - 1])].rstrip() for row in rows]
        regions |= _input_regions(screen, rows, box, layout)
        above = _trimmed(rows[: box.start], layout)
    else:
        rows = _trimmed(rows, layout)
        menu = find_menu(rows, layout, screen.width)
        if menu and not menu.numbered and _continues_below(rows, menu.stop, layout):
            menu = None  # a past prompt of several rows
        menu = _menu_in_a_row(screen, rows, layout) or menu
        top = _last(layout.dialog, rows, 0, menu.start if menu else len(rows))
        regions["dialog"] = _span(rows, top or 0, len(rows))
        if menu:
            regions["menu"] = _span(rows, menu.start, menu.stop)
        above = rows[:top]
    if layout.noise:
        is_noise = pattern(layout.noise).match
        above = ["" if row and is_noise(row) else row for row in above]
    stop = len(above)
    status = _last(layout.status, above, 0, stop)
    if status is not None and _last(layout.entry, above, status + 1, stop) is None:
        regions["status"] = _span(above, status, stop)
        stop = status
    while stop and not above[stop - 1]:
        stop -= 1
    start = _last(layout.turn, above, 0, stop) or 0
    regions["turn"] = _span(above, start, stop)
    last = _last(layout.item or layout.entry, above, start, stop)
    regions["last"] = _span(above, start if last is None else last, stop)
    return Division(regions, _span(above, 0, stop), rows, box, menu, top)


def find_box(screen: Screen, layout: Layout) -> Box | None:
    """The input box, unless something drawn below it shows that it is history."""
    rows = screen.rows
    for form in layout.input:
        box = _lowest_box(rows, form)
        if box is None:
            continue
        if form.cursor:
            if screen.cursor_row is not None and box.prompt <= screen.cursor_row < box.stop:
                return box
            continue
        footer = _span(rows, box.stop, len(rows))
        if (
            len(footer.rows) <= form.footer_rows
            and _last(layout.covered, rows, box.stop, len(rows)) is None
            and (form.footer is None or pattern(form.footer).search(footer.text))
        ):
            return box
    return None


def _lowest_box(rows: list[str], form: InputBox) -> Box | None:
    is_prompt = pattern(form.prompt).match
    # With no prompt sign, the row below its lower edge would pass for a box.
    edge = _last(form.bottom, rows, 0, len(rows)) if is_prompt("") and form.bottom else None
    for prompt in reversed(range(edge or len(rows))):
        if is_prompt(rows[prompt]) and (
            form.top is None or (prompt > 0 and pattern(form.top).match(rows[prompt - 1]))
        ):
            break
    else:
        return None
    start = prompt if form.top is None else prompt - 1
    closes = pattern(form.bottom or "$").match
    end = next((at for at in range(prompt + 1, len(rows)) if closes(rows[at])), len(rows))
    if form.bottom is None:
        if form.footer:  # a known footer is the last paragraph, so a draft may hold blank rows
            end = _last("$", rows, end, len(rows)) or end
        return Box(form, start, prompt, end, end)
    return Box(form, start, prompt, end - form.label_rows, end + 1) if end < len(rows) else None


def _input_regions(
    screen: Screen, rows: list[str], box: Box, layout: Layout
) -> dict[RegionName, Region]:
    prompt = pattern(box.form.prompt).match(screen.rows[box.prompt])
    if box.form.read_only or prompt is None:
        return {"input": Region(())}
    column = prompt.end()
    border = "│" if rows[box.prompt].endswith("│") else ""
    typed = Region(
        (at, rows[at][column:].removesuffix(border).rstrip())
        for at in range(box.prompt, box.text_stop)
    )
    if not typed.rows:
        return {"input": typed}
    first_row = typed.numbers[0], column, column + len(typed.rows[0])
    if layout.placeholder_style == "dim" and screen.coloured:
        ghost = screen.is_dim(*first_row)
    else:
        ghost = bool(layout.placeholder and pattern(layout.placeholder).fullmatch(typed.prose))
        ghost = ghost or (layout.placeholder_style == "tinted" and screen.is_tinted(*first_row))
        if layout.placeholder_style == "grey" and screen.cursor_column == column:
            ghost = ghost or screen.is_muted(*first_row)  # a theme can make typed text grey too
    return {"input": typed, "placeholder" if ghost else "draft": typed}


def _menu_in_a_row(screen: Screen, rows: list[str], layout: Layout) -> Menu | None:
    """Near the end of a screen: buttons, or options that name their keys."""
    if not (layout.buttons or layout.keyed):
        return None
    filled = [at for at, row in enumerate(rows) if row.strip(" │┃")]
    end = {at: rows[at] for at in filled[-7:]}
    keyed = {at: row for at, row in end.items() if screen.cursor_row in (None, at, at + 1)}
    return (find_buttons(screen, end, layout.buttons) if layout.buttons else None) or (
        find_keyed(keyed, layout.keyed) if layout.keyed else None
    )


def _continues_below(rows: list[str], start: int, layout: Layout) -> bool:
    below = _last(layout.status, rows, start, len(rows)) or _last(
        layout.entry, rows, start, len(rows)
    )
    return below is not None and _last(layout.dialog, rows, below, below + 1) is None


def _trimmed(rows: list[str], layout: Layout) -> list[str]:
    return [pattern(layout.trim).sub("", row).rstrip() for row in rows] if layout.trim else rows


def _span(rows: list[str], start: int, stop: int) -> Region:
    return Region(enumerate(rows[start:stop], start))


def _last(source: str | None, rows: list[str], start: int, stop: int) -> int | None:
    if source is None:
        return None
    matches = pattern(source).match
    for at in range(stop - 1, start - 1, -1):
        if matches(rows[at]):
            return at
    return None
