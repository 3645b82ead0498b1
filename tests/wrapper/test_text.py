import random

import pytest

from monitor.wrapper import reading
from monitor.wrapper.log import LogReader, LogWriter
from monitor.wrapper.text import Text


def render(data, size=1 << 16):
    text = Text()
    return (
        "".join(text.feed(data[at : at + size]) for at in range(0, len(data), size))
        + text.take_rest()
    )


CASES = [
    (b"\x1b[1;31mred\x1b[0m\r\n\x1b]0;title\x07plain\r\n", "red\nplain\n"),
    (b" 1%\r50%\r100% done\r\n", "100% done\n"),
    (b"downloading\r\x1b[Kok\r\n", "ok\n"),
    (b"long text\rab\r\n", "abng text\n"),
    (b"|\b/\b-\bok", "ok"),
    (b"a 1%\r\nb 1%\r\n\x1b[2A\x1b[2Ka 99%\r\n\x1b[2Kb 99%\r\n", "a 99%\nb 99%\n"),
    (b"one\r\ntwo\x1b[2K\x1b[1A\x1b[2K\x1b[Gnew\r\n", "new\n"),
    ("tab\té 日本\r\r\n".encode() + b"\xff\x00\r\n", "tab\té 日本\n\ufffd\n"),
]


@pytest.mark.parametrize(("data", "text"), CASES)
def test_what_is_left_on_the_screen_however_it_arrives(data, text):
    assert {render(data, size) for size in (1, 2, 3, 7, 999)} == {text}


def test_the_tail_is_the_end_of_the_whole_text(home):
    chance = random.Random(4)
    pieces = [data for data, _ in CASES] + [b"\r\n", b"line\r\n" * 300, b"x" * 70_000]
    for number in range(60):
        (folder := home / str(number)).mkdir()
        data = b"".join(chance.choices(pieces, k=chance.randint(0, 12)))
        writer = LogWriter(folder, 1 << 30)
        writer.write(data)
        with LogReader(folder) as log:
            lines = list(reading.lines_of(reading.text(log, 0, log.end, None)))
            raw = data.replace(b"\n", b"\n\1").split(b"\1")
            for tail in (0, 1, 3, 500):
                assert "".join(reading.text(log, 0, log.end, tail)) == "".join(
                    lines[len(lines) - tail :] if tail <= len(lines) else lines
                )
                assert b"".join(reading.raw(log, 0, log.end, tail)) == b"".join(
                    [line for line in raw if line][-tail:] if tail else []
                )


def test_a_tail_reads_only_the_end(home, monkeypatch):
    with (home / "output.log").open("wb") as file:
        file.seek(1 << 30)
        file.write(b"line\r\n" * 1000)
    read, sizes = LogReader.read, []
    monkeypatch.setattr(
        LogReader, "read", lambda *args: sizes.append(args[2] - args[1]) or read(*args)
    )
    with LogReader(home) as log:
        assert "".join(reading.text(log, 0, log.end, 200)) == "line\n" * 200
    assert sum(sizes) < 100_000


def test_arbitrary_bytes_leave_no_control_characters():
    chance = random.Random(5)
    alphabet = [
        b"\x1b",
        b"[",
        b"]",
        b"9",
        b";",
        b"A",
        b"K",
        b"J",
        b"H",
        b"\r",
        b"\n",
        b"\b",
        b"\x07",
        b"\xe6",
        b"x",
    ]
    for _ in range(2000):
        text = render(b"".join(chance.choices(alphabet, k=40)), chance.randint(1, 9))
        assert not set(text) & set("\x1b\r\b\x07")
