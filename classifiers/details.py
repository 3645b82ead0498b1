"""What a screen says besides its state: turn length, status line and digests."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from zlib import crc32

from classifiers.durations import seconds_in
from classifiers.profile import Mode, Phrases, pattern
from classifiers.reading import StatusLine
from classifiers.regions import Division, Region
from classifiers.states import BUSY, State

_DIGEST_LENGTH = 160
_TIMER = re.compile(rb"\d{1,6}(?:\.\d{1,3})?m?[hms]\b")
_NOT_WORDS = bytes(code for code in range(128) if not chr(code).isalnum())
_GLYPHS = re.compile("[\u00b7\u2000-\u2bff]+")  # spinners, bullets, pointers and borders


def turn_seconds(division: Division) -> float | None:
    """The length of the turn, from a marker such as `Baked for 1m 3s`."""
    status = division.regions.get("status")
    return seconds_in(status.rows[0]) if status else None


def prompt(division: Division) -> str:
    first = next(iter(division.regions["turn"].rows), "")
    found = pattern(r" {0,2}[❯›>▌] (?!/|\d{1,2}\. )(\S.*?)(?: {3}|$)").match(first)
    return found[1] if found else ""


def notice(division: Division) -> str:
    """The text around a usage limit."""
    regions = division.regions
    if "dialog" in regions:
        return f"{division.transcript.tail(5).prose} {regions['dialog'].prose}"
    return f"{regions['turn'].tail(8).prose} {regions['footer'].prose}"


def mode(division: Division, modes: Sequence[Mode]) -> str | None:
    """Which of them the rows around the input box show."""
    box = division.box
    if box is None or box.form.read_only or not any(each.shows for each in modes):
        return None
    screen = division.regions["screen"]
    above, below = (bisect_left(screen.numbers, row) for row in (box.prompt, box.stop - 1))
    around = "\n".join(screen.rows[max(above - 3, 0) : above] + screen.rows[below:])
    shown = (each for each in modes if each.shows and pattern(each.shows).search(around))
    return next((each.name for each in (*shown, *(m for m in modes if not m.shows))), None)


def status_line(region: Region | None) -> StatusLine:
    if region is None:
        return StatusLine()
    pr = pattern(r"\bPR:? ?#(\d{1,9})\b").search(region.text) if "PR" in region.text else None
    dirty = "+uncommitted" in region.text
    branch = "|" in region.text and pattern(r"\(([\w./-]{1,200})\) \|").search(region.text)
    return StatusLine(
        pr=int(pr[1]) if pr else None,
        branch=branch[1] if branch else None,
        uncommitted=dirty if dirty or pr else None,
    )


def digests(division: Division, state: State, phrases: Phrases) -> tuple[int, int]:
    """The digest and the progress of a screen. Wrapping and animation change neither."""
    regions = division.regions
    words = _words(division.transcript.text)
    status = regions.get("status")
    # A count of tokens is the only sign of progress while a model thinks.
    tokens = pattern(phrases.progress).search(status.rows[0]) if status else None
    progress = crc32(words + (tokens[0].encode() if tokens else b""))
    dialog = regions.get("dialog")
    if dialog is None or state in BUSY:
        return crc32(words[-_DIGEST_LENGTH:]), progress
    stop = division.menu.stop if division.menu else float("inf")
    rows = (text for at, text in zip(dialog.numbers, dialog.rows, strict=True) if at < stop)
    asked = _words("\n".join(rows))
    return crc32(words[-_DIGEST_LENGTH:] + asked), crc32(asked, progress)


def ending_digest(region: Region) -> int:
    return crc32(_words(region.tail(20).text)[-_DIGEST_LENGTH:])


def _words(text: str) -> bytes:
    encoded = _GLYPHS.sub(" ", text).encode(errors="replace")
    return _TIMER.sub(b"", encoded).translate(None, _NOT_WORDS)
