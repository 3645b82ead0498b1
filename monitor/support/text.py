"""Makes any text safe to print on one line. It imports nothing of ours, so it is quick."""

import re


def one_line(text: str) -> str:
    return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x1f\x7f-\x9f\u2028\u2029]", _blank, text)


def _blank(found: re.Match[str]) -> str:
    return " " if found[0].isspace() else ""


def in_tmux_format(text: str) -> str:
    """Text that tmux shows as it is. Versions differ on how `#[` is escaped, so that is parted."""
    return one_line(text).replace("#[", "# [").replace("#", "##")


def letters(text: str) -> str:
    """What is left of a text however it is wrapped, framed or styled."""
    return re.sub(r"[\W_]+", "", text)
