"""One line that tells a person what a worker is doing or asking."""

from collections.abc import Sequence

from classifiers.profile import pattern
from classifiers.reading import Hit
from classifiers.regions import Division, Region
from classifiers.states import BUSY, State

_MAX_LENGTH = 200
_BORDERS = "─╌▔▄▀╭╮╰╯┌┐└┘│┃ "
_BULLETS = "⎿∷■✕●⏺✦•ℹ▣△⬝. "


def describe(division: Division, state: State, hits: Sequence[Hit]) -> str:
    regions, decider = division.regions, hits[0]
    if "dialog" in regions and state in (State.TUI_BLOCKED, State.RATE_LIMITED):
        text = _question(division, regions["dialog"], decider.row)
    elif state is State.TUI_BLOCKED and decider.region == "last":
        text = _question(division, regions["last"], None)
    elif decider.region == "last" and state not in (*BUSY, State.COMPLETED):
        text = " ".join(_paragraphs(regions["last"]).values())
    elif decider.region == "status":
        text = pattern(r"(?<=.{5}\S) {3}").split(regions["status"].rows[0], 1)[0]
    elif hits[-1].region == "footer" and hits[-1] is not decider and state in BUSY:
        text = regions["footer"].phrases[0]
    elif state is State.IDLE:
        text = ""
    elif state in (*BUSY, State.COMPLETED) and hits[-1].region != "screen":
        text = next(reversed(_lines(regions["turn"].tail(4)).values()), "")
    else:
        text = _lines(regions["screen"]).get(hits[-1].row or 0, "")
    text = " ".join(text.split()).lstrip(_BULLETS)
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 1] + "…"


def _question(division: Division, dialog: Region, matched: int | None) -> str:
    """What the dialog asks, then in brackets what else it says about that."""
    menu = division.menu
    rows = zip(dialog.numbers, dialog.rows, strict=True)
    above = Region((at, row) for at, row in rows if menu is None or at < menu.start)
    paragraphs = _paragraphs(above.tail(60))
    texts = list(paragraphs.values())[-8:]
    if not texts:
        return menu.options[menu.selected].label if menu else ""
    asked = [at for at, text in enumerate(texts) if pattern(r"\S\?(?: |$)|:$").search(text)]
    direct = [at for at in asked if texts[at].startswith(("Do you", "Would you", "Allow", "Apply"))]
    framed = division.framed and len(paragraphs) <= 8  # else the transcript is among these
    if direct or (asked and (menu or texts[asked[-1]].endswith("?"))):
        at = (direct or asked)[-1]
    elif matched in paragraphs and paragraphs[matched] in texts:
        at = texts.index(paragraphs[matched])
    else:
        at = asked[-1] if asked else 0 if framed else len(texts) - 1
    context = " · ".join(texts[at + 1 :][-2:] or (texts[:at][-3:] if framed else ()))
    return f"{texts[at]} ({context})" if context else texts[at]


def _lines(region: Region) -> dict[int, str]:
    bare = (phrase.strip(_BORDERS) for phrase in region.phrases)
    return {row: text for row, text in zip(region.numbers, bare, strict=True) if text}


def _paragraphs(region: Region) -> dict[int, str]:
    """By first row. A question ends its paragraph, and an option is never part of one."""
    paragraphs: dict[int, str] = {}
    first = last = -2
    for row, text in _lines(region).items():
        apart = pattern(r"(?:[❯›>●] )?\d{1,2}\. ").match(text)
        if row == last + 1 and not apart and not paragraphs[first].endswith("?"):
            paragraphs[first] += f" {text}"
        else:
            paragraphs[first := row] = text
        last = row
    return paragraphs
