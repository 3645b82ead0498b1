"""The only code that types. tmux tests the pane once more in the command that delivers."""

import os
import re
import tempfile
from enum import Enum
from typing import NamedTuple, Protocol

from classifiers.screen import plain
from monitor.tmux.client import Tmux, version_number
from monitor.tmux.panes import Pane

_MAX_ROW = 400
_MOST_BYTES = 11_000  # of tests, for tmux refuses a command of more than about 16 kB
_DONE = "typed"


class Key(Enum):
    ENTER = "\r"
    ESCAPE = "\x1b"
    TAB = "\t"
    SPACE = " "
    LEFT = "\x1b[D"
    RIGHT = "\x1b[C"
    UP = "\x1b[A"
    DOWN = "\x1b[B"


class Letter(NamedTuple):
    """The key of an option, with any Enter that must follow it."""

    name: str
    value: str


class Seen(Protocol):
    """A pane and its screen, as they were read."""

    @property
    def pane(self) -> Pane: ...
    @property
    def text(self) -> str: ...


def press(tmux: Tmux, seen: Seen, key: Key | Letter, rows: list[int]) -> bool:
    """Type `key` if the pane is still as `seen`, down to the text of `rows`."""
    buffer = _buffer_name()
    return _paste(tmux, seen, rows, buffer, ["set-buffer", "-b", buffer, key.value], _raw(seen))


def paste(tmux: Tmux, seen: Seen, text: str, rows: list[int]) -> bool:
    """Paste `text`, which holds no control characters, under the same condition as `press`."""
    buffer, flags = _buffer_name(), "-p"
    if seen.pane.modes:  # tmux would ask copy mode, not the agent, whether to mark a paste
        text, flags = f"\x1b[200~{text}\x1b[201~", _raw(seen)
    with tempfile.NamedTemporaryFile(prefix="babysit-") as file:  # private, unlike an argument
        file.write(text.encode())
        file.flush()
        path = file.name.replace("#", "##")
        return _paste(tmux, seen, rows, buffer, ["load-buffer", "-b", buffer, path], flags)


def enter_line(tmux: Tmux, seen: Seen, line: str) -> bool:
    """For a shell, which may not know a marked paste."""
    buffer = _buffer_name()
    return _paste(tmux, seen, [], buffer, ["set-buffer", "-b", buffer, f"{line}\n"], _raw(seen))


def _buffer_name() -> str:
    return f"babysit-{os.urandom(8).hex()}"


def _raw(seen: Seen) -> str:
    """tmux 3.7 spells out the control characters of a paste unless it is told not to."""
    return "-S" if version_number(seen.pane.version) >= (3, 7) else ""


def _paste(
    tmux: Tmux, seen: Seen, rows: list[int], buffer: str, fill: list[str], flags: str
) -> bool:
    # Unlike send-keys, a paste reaches a pane in copy mode and is never repeated to other panes.
    pane = seen.pane.id
    deliver = f"paste-buffer -d -r {flags} -b {buffer} -t {pane} ; display-message -p {_DONE}"
    test = [
        "if-shell",
        "-F",
        "-t",
        pane,
        _unchanged(seen, rows),
        deliver,
        f"delete-buffer -b {buffer}",
    ]
    return tmux.attempt(*fill, ";", *test)[0] == _DONE


def _unchanged(seen: Seen, rows: list[int]) -> str:
    """A tmux format that is true while the same program shows the same rows in the same places."""
    pane = seen.pane
    expected = {
        "#{pid}-#{start_time}": pane.server,
        "#{pane_in_mode}": str(pane.modes),
        "#{pane_pid}": str(pane.pid),
        "#{pane_dead}#{pane_input_off}": "00",
        "#{pane_current_command}": re.sub(r"[#,}]", r"#\g<0>", pane.command),
        "#{cursor_x}:#{cursor_y}": f"{pane.cursor_x}:{pane.cursor_y}",
    }
    tests = [f"#{{==:{actual},{value}}}" for actual, value in expected.items()]
    size = 0
    for source, answers in _searches(plain(seen.text).split("\n"), rows).items():
        test = f"#{{m/r:^({'|'.join(map(str, answers))})$,#{{C/r:^{_in_a_format(source)}}}}}"
        if (size := size + len(test.encode(errors="replace"))) > _MOST_BYTES:
            break
        tests.append(test)
    return f"#{{==:{''.join(tests)},{'1' * len(tests)}}}"


def _searches(lines: list[str], rows: list[int]) -> dict[str, list[int]]:
    """Patterns that pin these rows down, each with the answers that tmux may give."""
    sources = []
    for row in sorted(set(rows), reverse=True):
        start = _literal(lines[row])
        sources.append(start if len(lines[row]) > _MAX_ROW else f"{start}[ █]*$")
        if _is_cut_on_macos(lines[row]):  # then it has not grown, and its neighbours are in place
            below = [line for line in lines[row + 1 :] if line.strip()]
            around = [*lines[max(row - 1, 0) : row], *below[:2]]
            sources += [f"{start}.*[0-9A-Za-z]", *map(_literal, filter(str.strip, around))]
    return {source: _answers(source, lines) for source in sources}


def _answers(source: str, lines: list[str]) -> list[int]:
    """tmux gives the number of the first row that fits, or 0, but may pass over a cut one."""
    answers = []
    for number, line in enumerate(lines, 1):
        if re.match(source, line.rstrip(" \t")):
            answers.append(number)
            if not _is_cut_on_macos(line):
                return answers
    return [*answers, 0]


def _is_cut_on_macos(line: str) -> bool:
    """tmux trims a row bytewise. There these two count as spaces, and what is left fits nothing."""
    return line.rstrip(" \t").encode(errors="replace").endswith((b"\x85", b"\xa0"))


def _literal(line: str) -> str:
    """A row's start, as a pattern. tmux does not search the spaces that end a row."""
    start = re.sub(r"[\\^$.|?*+()[{]", r"\\\g<0>", line[:_MAX_ROW].rstrip(" \t█"))
    return re.sub(
        r" {8,250}|([^\w\\])\1{7,249}", lambda run: f"({run[0][0]}){{{len(run[0])}}}", start
    )


def _in_a_format(source: str) -> str:
    """In brackets, a `#` is never the start of a style."""
    return re.sub("[#,}]", lambda found: "[##]" if found[0] == "#" else f"#{found[0]}", source)
