"""One line that tells a person what a worker is doing or asking."""

from collections.abc import Sequence

from classifiers.profile import Layout, pattern
from classifiers.reading import Hit
from classifiers.regions import Division, Region
from classifiers.states import BUSY, State

_MAX_LENGTH = 200
_BORDERS = "─╌▔▄▀╭╮╰╯┌┐└┘│┃▌ "
_BULLETS = "⎿∷■✕●⏺✦•ℹ▣△⬝. "


def describe(division: Division, state: State, hits: Sequence[Hit], layout: Layout) -> str:
    regions, decider = division.regions, hits[0]
    if "dialog" in regions and state in (State.TUI_BLOCKED, State.RATE_LIMITED):
        text = _question(division, regions["dialog"], layout, decider.row)
    elif state is State.TUI_BLOCKED and decider.region == "last":
        text = _question(division, regions["last"], layout, None)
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


def _said(division: Division, dialog: Region, hint: str | None) -> Region:
    """A dialog without its options and hints."""
    stop = division.menu.start if division.menu else _unmarked_options(dialog.tail(60))
    kept, in_hint, last = [], False, -2
    for at, row in zip(dialog.numbers, dialog.rows, strict=True):
        if stop is not None and at >= stop:
            break
        goes_on = in_hint and at == last + 1 and bool(row.strip(_BORDERS))
        in_hint, last = goes_on or bool(hint and pattern(hint).match(row)), at
        kept += [(at, row)] * (not in_hint)
    return Region(kept) if kept or division.menu else dialog


def _unmarked_options(dialog: Region) -> int | None:
    """Where a numbered list begins that follows the last question, with no pointer on it."""
    first = None
    for at, text in reversed(_lines(dialog).items()):
        if text.startswith("1. "):
            first = at
        elif text.endswith("?"):
            return first
    return None


def _question(division: Division, dialog: Region, layout: Layout, matched: int | None) -> str:
    """What the dialog asks, then in brackets what else it says about that."""
    menu = division.menu
    paragraphs = _paragraphs(_said(division, dialog, layout.hint).tail(60))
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
    leads = [n for n in range(at) if layout.lead and pattern(layout.lead).search(texts[n])]
    before = texts[:at] if framed else texts[leads[-1] : at] if leads else []
    context = " · ".join(texts[at + 1 :][-2:] or before[-3:])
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
