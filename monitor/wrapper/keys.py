"""The bytes that a terminal sends for a named key."""

import re

from monitor.errors import BabysitError

_NAMED = {
    "enter": "\r",
    "tab": "\t",
    "escape": "\x1b",
    "space": " ",
    "backspace": "\x7f",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
}


def key_text(name: str) -> str:
    if control := re.fullmatch(r"(?:c|ctrl)[-+]([a-z\[\\\]])", name.lower()):
        return chr(ord(control[1].upper()) & 0x1F)
    if name.lower() not in _NAMED:
        raise BabysitError(f"{name!r} is not a key. Use C-c and the like, or {', '.join(_NAMED)}.")
    return _NAMED[name.lower()]
