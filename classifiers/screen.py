"""One frame of a pane: its rows as plain text, and the style of their characters."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

_ESCAPE = re.compile(  # one that opens with a set of characters is searched for far faster
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    r"(?:(?<=\x1b)(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]))?"
)
_SGR = re.compile(r"\x1b\[([0-9;:]*)m")
_INVISIBLE = re.compile("[\u200b\ufe0e\ufe0f]")
_COLOUR = re.compile("(?:([39])|4|10)[0-8](?::.*)?")
_SWITCHES: dict[str, dict[str, Any]] = {
    "2": {"dim": True},
    "1": {"bold": True},
    "22": {"dim": False, "bold": False},
    "7": {"inverse": True},
    "27": {"inverse": False},
    "39": {"tint": ""},
    "49": {"shade": ""},
}


class Style(NamedTuple):
    dim: bool = False
    bold: bool = False
    inverse: bool = False
    tint: str = ""  # the colour of the text, if it is not the terminal's own
    shade: str = ""  # the same for the background

    @property
    def ground(self) -> tuple[bool, str]:
        return self.inverse, self.shade


def plain(text: str) -> str:
    """`text` without escape sequences, and without control characters but newline and tab."""
    return _ESCAPE.sub("", text)


def colours_only(text: str) -> str:
    """`plain`, but with the sequences that set a style."""
    return _ESCAPE.sub(lambda found: found[0] if _SGR.fullmatch(found[0]) else "", text)


class Screen:
    """What `tmux capture-pane -p`, with or without `-e`, prints.

    The cursor's row and column are given only while the cursor is visible.
    """

    __slots__ = ("cursor_column", "cursor_row", "raw", "rows", "text", "title", "width")

    def __init__(
        self,
        raw: str,
        title: str = "",
        cursor_row: int | None = None,
        width: int | None = None,
        cursor_column: int | None = None,
    ) -> None:
        self.raw = raw
        self.title = title.strip()
        self.cursor_row, self.cursor_column = cursor_row, cursor_column
        # `text` keeps the odd spaces that give an agent away; rules see ordinary ones.
        self.text = plain(raw).rstrip()
        spaced = _INVISIBLE.sub("", self.text).replace("\xa0", " ").expandtabs()
        self.rows = [row.rstrip() for row in spaced.split("\n")]
        self.width = width or max(map(len, spaced.split("\n")))

    @property
    def coloured(self) -> bool:
        return "\x1b[" in self.raw

    def is_dim(self, row: int, start: int, stop: int) -> bool:
        """Whether those columns hold dim text only, apart from a drawn cursor at their head."""
        styles = self._styles(row, start, stop)
        if styles and styles[0].inverse:
            del styles[0]
        return bool(styles) and all(style.dim for style in styles)

    def is_tinted(self, row: int, start: int, stop: int) -> bool:
        """Whether they hold a drawn cursor, and after it only text that has a colour."""
        head, *rest = self._styles(row, start, stop) or [Style()]
        return bool(any(head.ground) and rest) and all(style.tint for style in rest)

    def is_muted(self, row: int, start: int, stop: int) -> bool:
        """Whether they hold only text that is dim or grey."""
        styles = self._styles(row, start, stop)
        return bool(styles) and all(s.dim or _is_grey(s.tint) for s in styles[len(styles) > 1 :])

    def styles(self, row: int) -> list[Style]:
        """One for each character of the row."""
        return [style for _, style in self._cells(row)]

    def _styles(self, row: int, start: int, stop: int) -> list[Style]:
        return [style for char, style in list(self._cells(row))[start:stop] if not char.isspace()]

    def _cells(self, row: int) -> Iterator[tuple[str, Style]]:
        *above, line = self.raw.split("\n", row + 1)[: row + 1]
        style = Style()
        # tmux carries a style over from one row to the next.
        for codes in _SGR.findall("".join(above).rpartition("\x1b[0m")[2]):
            style = _restyled(style, codes)
        for index, piece in enumerate(_SGR.split(line)):
            if index % 2:
                style = _restyled(style, piece)
            else:
                yield from ((character, style) for character in _INVISIBLE.sub("", plain(piece)))


def _is_grey(tint: str) -> bool:
    match [int(part) for part in re.findall(r"\d{1,3}", tint)]:
        case [38, _, _, _] as colour:
            return max(colour[1:]) - min(colour[1:]) < 40 and 60 < max(colour[1:]) < 175
        case [38, number]:
            return number in (8, 59, 60, 66, 102, 103, 145) or 238 <= number <= 248
    return tint == "90"


@lru_cache(4096)
def _restyled(style: Style, sequence: str) -> Style:
    codes = iter(sequence.split(";"))
    for code in codes:
        colour = _COLOUR.fullmatch(code)
        if code in ("38", "48", "58"):  # a colour, whose own numbers are not attributes
            code += "".join(
                f";{next(codes, '')}" for _ in range(3 if next(codes, "") == "2" else 1)
            )
        if colour:
            style = style._replace(tint=code) if colour[1] else style._replace(shade=code)
        elif not code.strip("0"):
            style = Style()
        else:
            style = style._replace(**_SWITCHES.get(code, {}))
    return style
