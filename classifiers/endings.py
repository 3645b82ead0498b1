"""Reads what an agent that has gone left on its screen."""

from classifiers.profile import Phrases, pattern
from classifiers.prose import BORDERS
from classifiers.screen import Screen

_CRASH = r"Killed|Terminated|Segmentation|Abort|\bpanic|\w*Error\b|FATAL|Traceback|^\s+at \S"
_PROMPT = r"[$#%❯➜]$|^Pane is dead"
_FURNITURE = r"^[❯›>](?: |$)|\? for shortcuts|(?i:\b(?:shift|ctrl) ?\+ ?\w)|mode on\b"
_LINES, _LENGTH = 3, 300


def says_farewell(screen: Screen, phrases: Phrases) -> bool:
    _, *after = pattern(phrases.farewell).split(_end(screen))
    return bool(after) and not pattern(_CRASH).search(after[-1])


def shows_crash(screen: Screen) -> bool:
    return bool(pattern(_CRASH).search(_end(screen)))


def last_words(screen: Screen) -> str:
    """The last few lines that are neither a shell's prompt nor a part of the agent's interface."""
    lines = (" ".join(row.strip(BORDERS + "╹").split()) for row in screen.rows[-60:])
    said = [
        line
        for line in lines
        if pattern(r"\w").search(line)
        and not pattern(f"{_PROMPT}|{_FURNITURE}|^at \\S").search(line)
    ]
    text = " · ".join(said[-_LINES:])
    return text if len(text) <= _LENGTH else f"…{text[1 - _LENGTH :]}"


def _end(screen: Screen) -> str:
    return "\n".join([row for row in screen.rows if row][-8:])
