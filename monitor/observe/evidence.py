"""Pure: how far a screen shows that a conversation is its own.

Most agents name no process in their files, and several can share a folder. So a conversation
counts for a pane only if the pane shows its latest words, and more of it than of any other.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from monitor.observe.sources.conversation import Conversation
from monitor.support.text import letters

_TELLING = 16  # letters that match by more than chance
_ENOUGH = 40
_MOST = 20_000  # of a text, since a screen shows less


class Evidence(NamedTuple):
    weight: int
    answer: bool  # it is more than a prompt, which a person may have given to many


def pieces_of(rows: Iterable[str], title: str) -> set[str]:
    """The letters of each column of each row, with and without the number that may lead it."""
    columns = (column for row in rows for column in re.split(r" {3,}|[│┃]", row))
    pieces = {letters(piece) for piece in (*columns, *title.split(" | "))}
    return (pieces | {piece.lstrip("0123456789") for piece in pieces}) - {""}


def evidence(pieces: set[str], conversation: Conversation) -> Evidence | None:
    answer = conversation.answer[-_MOST:]
    prompt, command = conversation.prompt[:_MOST], conversation.command[:_MOST]
    shown = [_shown(pieces, text) for text in (prompt, answer, command, conversation.title)]
    ending = "\n".join([line for line in answer.split("\n") if letters(line)][-3:])
    answers = conversation.answered and bool(_shown(pieces, ending))
    weight = sum(map(len, set().union(*shown)))
    if conversation.answered and not answers and not shown[2]:
        return None
    if shown[0] or ((answers or shown[2]) and weight >= _ENOUGH):
        return Evidence(weight, answers)
    return None


def strongest(
    found: Sequence[tuple[Evidence, Conversation]],
) -> list[tuple[Evidence, Conversation]]:
    most = max((each.weight for each, _ in found), default=0)
    return [pair for pair in found if pair[0].weight == most]


def _shown(pieces: set[str], text: str) -> set[str]:
    lines = [letters(line) for line in text.split("\n")]
    whole = "".join(lines)
    return pieces.intersection(lines) | {p for p in pieces if len(p) >= _TELLING and p in whole}
