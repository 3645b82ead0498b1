"""One line that tells a person what a worker is doing or asking."""

from collections.abc import Sequence

from classifiers.profile import pattern
from classifiers.prose import BULLETS, lines_of, paragraphs_of
from classifiers.reading import Dialog, Hit
from classifiers.regions import Division
from classifiers.states import BUSY, State

_MAX_LENGTH = 200


def describe(division: Division, state: State, hits: Sequence[Hit], dialog: Dialog | None) -> str:
    regions, decider = division.regions, hits[0]
    if dialog:
        text = (
            f"{dialog.question} ({' · '.join(dialog.detail)})" if dialog.detail else dialog.question
        )
    elif decider.region == "last" and state not in (*BUSY, State.COMPLETED):
        text = " ".join(paragraphs_of(regions["last"]).values())
    elif decider.region == "status":
        text = pattern(r"(?<=.{5}\S) {3}").split(regions["status"].text.partition("\n")[0], 1)[0]
    elif hits[-1].region == "footer" and hits[-1] is not decider and state in BUSY:
        text = next(iter(regions["footer"].phrases), "")
    elif state is State.IDLE:
        text = ""
    elif state in (*BUSY, State.COMPLETED) and hits[-1].region != "screen":
        text = next(reversed(lines_of(regions["turn"].tail(4)).values()), "")
    else:
        text = lines_of(regions["screen"]).get(hits[-1].row or 0, "")
    return clipped(" ".join(text.split()).lstrip(BULLETS))


def clipped(text: str) -> str:
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 1] + "…"
