"""Pure: terminal output as the text that it leaves, so a progress bar shows its last state."""

import codecs
import re

_STYLE = re.compile(r"\x1b\[[0-9;:]*m|\x1b\[\?[0-9;]*[hl]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TOKEN = re.compile(r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[ -/]*[0-~]|([\x00-\x08\x0a-\x1f\x7f-\x9f])")
_UNFINISHED = re.compile(rb"(?:\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*)|\r)\Z")
_PARTIAL_CHARACTER = re.compile(
    rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z"
)
_MOVES_UP = re.compile(r"\n|\x1b\[\d*[AF]")
_LONGEST_ESCAPE = 2048
_WIDEST = 4096  # no terminal has more columns, so nothing further back can be redrawn
_LONGEST_LINE = 16 << 20
HEIGHT = 200


def whole(data: bytes) -> int:
    """The length of `data` without a character, escape or line end that is still arriving."""
    start = max(len(data) - _LONGEST_ESCAPE, 0)
    found = _UNFINISHED.search(data, start) or _PARTIAL_CHARACTER.search(
        data, max(len(data) - 3, 0)
    )
    return found.start() if found else len(data)


class Text:
    """Holds back the last `height` finished lines, which the program may yet redraw."""

    def __init__(self, height: int = HEIGHT) -> None:
        self._height = height
        self._lines, self._row, self._column = [""], 0, 0
        self._waiting = b""
        self.moved_up = False

    def feed(self, data: bytes) -> str:
        """The lines that can no longer change."""
        data = self._waiting + data
        cut = whole(data)
        self._waiting = data[cut:]
        self._draw(codecs.decode(data[:cut], "utf-8", "replace"))
        done = max(self._row - self._height, 0)
        text = "".join([f"{line}\n" for line in self._lines[:done]])
        del self._lines[:done]
        self._row -= done
        return text + (self.take_rest() if len(self._lines[-1]) > _LONGEST_LINE else "")

    def take_rest(self) -> str:
        text = "\n".join(self._lines)
        self._lines, self._row, self._column = [""], 0, 0
        return text

    def _draw(self, text: str) -> None:
        text = _STYLE.sub("", text).replace("\r\n", "\n")
        if len(text) > 4 * _WIDEST and not _MOVES_UP.search(text):  # one line, redrawn very often
            text = text[max(text.rfind("\r", 0, -_WIDEST), 0) :]
        if self._row == len(self._lines) - 1 and not _CONTROL.search(text):
            first, *rest = text.split("\n")
            self._put(first)
            if rest:
                self._lines += rest
                self._row, self._column = len(self._lines) - 1, len(rest[-1])
            return
        at = 0
        for token in _TOKEN.finditer(text):
            self._put(text[at : token.start()])
            self._move(token[2] or token[3] or "", token[1] or "")
            at = token.end()
        self._put(text[at:])

    def _put(self, text: str) -> None:
        if text:
            line, column = self._lines[self._row], self._column
            self._lines[self._row] = line[:column].ljust(column) + text + line[column + len(text) :]
            self._column += len(text)

    def _move(self, action: str, parameter: str) -> None:
        number = min(int(parameter[:6]), _WIDEST) if parameter.isdecimal() else 0
        steps, line = max(number, 1), self._lines[self._row]
        if action in ("\n", "\r", "E", "F", "H"):
            self._column = 0
        if action in ("\n", "B", "E") or (action == "H" and line):  # a jump anywhere is a new line
            self._row += min(steps, HEIGHT) if action in ("B", "E") else 1
            self._lines += [""] * (self._row + 1 - len(self._lines))
        elif action in ("A", "F"):
            self._row, self.moved_up = max(self._row - steps, 0), True
        elif action in ("\b", "D"):
            self._column = max(self._column - steps, 0)
        elif action in ("C", "G"):
            self._column = self._column + steps if action == "C" else steps - 1
        elif action == "K" or (action == "J" and number == 0):
            kept = {0: line[: self._column], 1: " " * (self._column + 1) + line[self._column + 1 :]}
            self._lines[self._row] = kept.get(number, "")
            if action == "J":
                del self._lines[self._row + 1 :]
