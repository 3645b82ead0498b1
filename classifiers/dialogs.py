"""Reads a dialog: what it asks, about what, and which option a trust answer would choose."""

from collections.abc import Sequence

from classifiers.profile import Answer, Layout, pattern
from classifiers.prose import BORDERS, lines_of, paragraphs_of
from classifiers.reading import Dialog, Hit
from classifiers.regions import Division, Region
from classifiers.states import State


def read_dialog(division: Division, hits: Sequence[Hit], layout: Layout) -> Dialog | None:
    regions, decider, rule = division.regions, hits[0], hits[-1].rule
    if "dialog" in regions and rule.state in (State.TUI_BLOCKED, State.RATE_LIMITED):
        question, detail = _question(division, regions["dialog"], layout, decider.row)
    elif rule.state is State.TUI_BLOCKED and decider.region == "last":  # above a draft
        question, detail = _question(division, regions["last"], layout, None)
    else:
        return None
    accept = accepted_option(division, rule.answer) if rule.answer else None
    return Dialog(question, tuple(detail), division.menu, rule.answer, accept)


def accepted_option(division: Division, answer: Answer) -> int | None:
    """The option to choose, if the screen ends in exactly the menu that `answer` describes.

    An agent adds options and hints of its own to a model's question or command, so text that
    merely copies a trust dialog never has this shape.
    """
    menu = division.menu
    if menu is None:
        return None
    labels = [option.label.replace("’", "'") for option in menu.options]
    accepted = [at for at, label in enumerate(labels) if pattern(answer.accept).fullmatch(label)]
    others = [label for label in labels if pattern(answer.others).fullmatch(label)]
    if len(accepted) != 1 or not others or len(others) != len(labels) - 1:
        return None
    screen = division.regions["screen"]
    below = Region(
        (at, row) for at, row in zip(screen.numbers, screen.rows, strict=True) if at >= menu.stop
    )
    hint = below.prose.strip("╰╯└┘─ ")
    return accepted[0] if pattern(f"(?i){answer.below}").fullmatch(hint) else None


def _said(division: Division, dialog: Region, hint: str | None) -> Region:
    """A dialog without its options and hints."""
    stop = division.menu.start if division.menu else _unmarked_options(dialog.tail(60))
    kept, in_hint, last = [], False, -2
    for at, row in zip(dialog.numbers, dialog.rows, strict=True):
        if stop is not None and at >= stop:
            break
        goes_on = in_hint and at == last + 1 and bool(row.strip(BORDERS))
        in_hint, last = goes_on or bool(hint and pattern(hint).match(row)), at
        kept += [(at, row)] * (not in_hint)
    return Region(kept) if kept or division.menu else dialog


def _unmarked_options(dialog: Region) -> int | None:
    """Where a numbered list begins that follows the last question, with no pointer on it."""
    first = None
    for at, text in reversed(lines_of(dialog).items()):
        if text.startswith("1. "):
            first = at
        elif text.endswith("?"):
            return first
    return None


def _question(
    division: Division, dialog: Region, layout: Layout, matched: int | None
) -> tuple[str, list[str]]:
    """What the dialog asks, and what else it says about that."""
    menu = division.menu
    paragraphs = paragraphs_of(_said(division, dialog, layout.hint).tail(60))
    texts = list(paragraphs.values())[-8:]
    if not texts:
        return menu.options[menu.selected].label if menu else "", []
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
    return texts[at], texts[at + 1 :][-2:] or before[-3:]
