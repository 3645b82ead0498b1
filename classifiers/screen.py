"""One frame of a pane: its rows as plain text, and the style of their characters."""

import re
from collections.abc import Iterator

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?"
    r"|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]"
)
_SGR = re.compile(r"\x1b\[([0-9;:]*)m")
_INVISIBLE = re.compile("[\u200b\ufe0e\ufe0f]")
_DIM, _INVERSE, _TINTED, _SHADED = "2", "7", "38", "48"
_ENDED_BY = {"22": _DIM, "27": _INVERSE, "39": _TINTED, "49": _SHADED}
_COLOUR = re.compile("(?:([39])|4|10)[0-8](?::.*)?")


def plain(text: str) -> str:
    """`text` without escape sequences, and without control characters but newline and tab."""
    return _ESCAPE.sub("", text)


def colours_only(text: str) -> str:
    """`plain`, but with the sequences that set a style."""
    return _ESCAPE.sub(lambda found: found[0] if _SGR.fullmatch(found[0]) else "", text)


class Screen:
    """What `tmux capture-pane -p`, with or without `-e`, prints.

    `cursor_row` is given only while the cursor is visible.
    """

    __slots__ = ("cursor_row", "raw", "rows", "text", "title")

    def __init__(self, raw: str, title: str = "", cursor_row: int | None = None) -> None:
        self.raw = raw
        self.title = title.strip()
        self.cursor_row = cursor_row
        # `text` keeps the odd spaces that give an agent away; rules see ordinary ones.
        self.text = plain(raw).rstrip()
        spaced = _INVISIBLE.sub("", self.text).replace("\xa0", " ").expandtabs()
        self.rows = [row.rstrip() for row in spaced.split("\n")]

    @property
    def coloured(self) -> bool:
        return "\x1b[" in self.raw

    def is_dim(self, row: int, start: int, stop: int) -> bool:
        """Whether those columns hold dim text only, apart from a drawn cursor at their head."""
        styles = self._styles(row, start, stop)
        if styles and _INVERSE in styles[0]:
            del styles[0]
        return bool(styles) and all(_DIM in style for style in styles)

    def is_tinted(self, row: int, start: int, stop: int) -> bool:
        """Whether they hold a drawn cursor, and after it only text that has a colour."""
        head, *rest = self._styles(row, start, stop) or [frozenset()]
        return bool(head & {_INVERSE, _SHADED} and rest) and all(_TINTED in style for style in rest)

    def _styles(self, row: int, start: int, stop: int) -> list[frozenset[str]]:
        return [style for char, style in list(self._cells(row))[start:stop] if not char.isspace()]

    def _cells(self, row: int) -> Iterator[tuple[str, frozenset[str]]]:
        *above, line = self.raw.split("\n", row + 1)[: row + 1]
        style: frozenset[str] = frozenset()
        # tmux carries a style over from one row to the next.
        for codes in _SGR.findall("".join(above).rpartition("\x1b[0m")[2]):
            style = _restyled(style, codes)
        for index, piece in enumerate(_SGR.split(line)):
            if index % 2:
                style = _restyled(style, piece)
            else:
                yield from ((character, style) for character in plain(piece))


def _restyled(style: frozenset[str], sequence: str) -> frozenset[str]:
    codes = iter(sequence.split(";"))
    for code in codes:
        if colour := _COLOUR.fullmatch(code):
            style |= {_TINTED if colour[1] else _SHADED}
        if code in ("38", "48", "58"):  # a colour, whose own numbers are not attributes
            for _ in range(3 if next(codes, "") == "2" else 1):
                next(codes, "")
        elif not code.strip("0"):
            style = frozenset()
        elif code in (_DIM, _INVERSE):
            style |= {code}
        elif code in _ENDED_BY:
            style -= {_ENDED_BY[code]}
    return style
