"""Reads a dialog: what it asks, about what, and which option a trust answer would choose."""

import re
from collections.abc import Sequence

from classifiers.details import ending_digest
from classifiers.menus import Menu, Option, find_list, unboxed, wraps
from classifiers.profile import Layout, TrustMenu, pattern
from classifiers.prose import BORDERS, lines_of
from classifiers.reading import Dialog, Hit
from classifiers.regions import Division, Region
from classifiers.screen import Screen
from classifiers.states import State

_DIRECT = r"Do you |Would you |(?:Allow|Apply|Trust) .*[?:](?: |$)"
_TICKS = re.compile("[✔✓☒☐□▲▼]")  # these change while a question is being answered
_MOST_ROWS = 400


def read_dialog(
    screen: Screen, division: Division, hits: Sequence[Hit], layout: Layout
) -> Dialog | None:
    regions, decider, rule = division.regions, hits[0], hits[-1].rule
    if "dialog" in regions and rule.state in (State.TUI_BLOCKED, State.RATE_LIMITED):
        region, top = regions["dialog"].tail(_MOST_ROWS), division.top
    elif rule.state is State.TUI_BLOCKED and decider.region == "last":  # above a draft
        region, top = regions["last"], regions["last"].numbers[0]
    else:
        return None
    menu = division.menu or _unpointed_menu(screen, region, layout)
    said, framed = _said(division.rows, region, top, menu, layout)
    lines = _unwrapped(_without_hints(said, layout.hint), screen.width)
    at = _question_among(lines, framed, menu is not None, decider.row)
    if not framed:  # what comes before the question may be transcript
        lines = {row: text for row, text in lines.items() if row >= at}
        said = said.since(at)
    shown, start = menu.highlighted if menu else None, min(said.numbers, default=0)
    topless = said.numbers[:1] == [0] and top != 0 and rule.reason == "permission"
    return Dialog(
        question=lines.pop(at, shown.label if shown else ""),
        detail=tuple(lines.values()),
        menu=menu,
        cut=topless or bool(layout.cut and pattern(layout.cut).search(region.since(start).text)),
        rows=(
            *said.numbers,
            *(at for at in region.numbers if menu and menu.start <= at < menu.stop),
        ),
        wording=_wording(said),
        context=ending_digest(division.transcript.until(start)),
        trust=rule.answer,
        accept=accepted_option(division, rule.answer) if rule.answer else None,
    )


def accepted_option(division: Division, trust: TrustMenu) -> int | None:
    """The option to choose, if the screen ends in exactly the menu that `trust` describes.

    An agent adds options and hints of its own to a model's question or command, so text that
    merely copies a trust dialog never has this shape.
    """
    menu = division.menu
    if menu is None:
        return None
    labels = [option.text.replace("’", "'") for option in menu.options]
    accepted = [at for at, label in enumerate(labels) if pattern(trust.accept).fullmatch(label)]
    others = [label for label in labels if pattern(trust.others).fullmatch(label)]
    if len(accepted) != 1 or not others or len(others) != len(labels) - 1:
        return None
    hint = division.regions["dialog"].since(menu.stop).prose.strip("╰╯└┘─▁ ")
    return accepted[0] if pattern(f"(?i){trust.below}").fullmatch(hint) else None


def _unpointed_menu(screen: Screen, dialog: Region, layout: Layout) -> Menu | None:
    """Options that only a colour marks, or nothing does."""
    lines = lines_of(dialog.tail(60))
    for at in list(reversed(lines))[:6]:
        if lines[at].endswith("?") and not lines[at][0].isdigit():
            break
        if lines[at][0].isdigit() and (menu := find_list(screen, screen.rows, at, layout)):
            return menu
    if not layout.submit or not lines:
        return None
    last = max(lines)
    if not pattern(layout.submit).search(lines[last]):
        return None
    field = pattern(layout.field or "(?!)").search
    typed = [at for at in list(lines)[-12:-1] if field(screen.rows[at])]
    only = (
        Option(1, lines[typed[-1]].lstrip("> "), typed[-1]) if typed else Option(1, "Submit", last)
    )
    return Menu((only,), 0, last + 1)


def _said(
    rows: list[str], dialog: Region, top: int | None, menu: Menu | None, layout: Layout
) -> tuple[Region, bool]:
    """The rows above the options, and whether it is known that none of them is transcript."""
    # A question and its keys can share a row.
    asks_too = menu is not None and menu.keyed and "?" in rows[menu.start]
    above = dialog.until(menu.start + asks_too) if menu else dialog
    stop = above.numbers[-1] + 1 if above.numbers else 0
    starts = pattern("|".join(filter(None, (layout.item, layout.entry, layout.turn))) or "(?!)")
    floor = next((at for at in reversed(range(stop)) if starts.match(rows[at])), None)
    if floor is not None and not rows[floor]:  # only blank rows part this agent's items
        return Region(enumerate(rows[floor:stop], floor)) if menu else above, True
    if top is not None and (floor is None or floor <= top):
        return above, True
    above = above.since(floor or 0)
    for at, text in lines_of(above).items() if layout.lead else ():
        if pattern(layout.lead or "").search(text):
            return above.since(at), True
    return above, floor is None and layout.dialog is not None


def _without_hints(said: Region, hint: str | None) -> Region:
    kept, in_hint, last = [], False, -2
    for at, row in zip(said.numbers, said.rows, strict=True):
        goes_on = in_hint and at == last + 1 and bool(row.strip(BORDERS))
        in_hint, last = goes_on or bool(hint and pattern(hint).match(row)), at
        kept += [(at, row)] * (not in_hint)
    return Region(kept)


def _unwrapped(said: Region, width: int) -> dict[int, str]:
    """By first row. Rows are joined only where they wrap, for a new line ends a command."""
    rows = {at: unboxed(unboxed(row)) for at, row in zip(said.numbers, said.rows, strict=True)}
    lines: dict[int, str] = {}
    first = last = -2
    for at, text in lines_of(said).items():
        if not _TICKS.sub("", text):
            continue
        if at == last + 1 and wraps(rows[last], text, width) and not lines[first].endswith("?"):
            lines[first] += f" {text}"
        else:
            lines[first := at] = text
        last = at
    return lines


def _question_among(
    lines: dict[int, str], framed: bool, has_menu: bool, matched: int | None
) -> int:
    rows = list(lines) if framed else list(lines)[-8:]
    asked = [at for at in rows if pattern(r"\S\?(?: |$)|:$").search(lines[at])]
    if direct := [at for at in rows if pattern(_DIRECT).match(lines[at])]:
        return direct[-1]
    asks = asked and (has_menu or lines[asked[-1]].endswith("?"))
    if matched is not None and matched in rows and (not asks or matched == rows[0]):
        return matched
    if asks:
        return ([at for at in asked if "?" in lines[at]] or asked)[-1]
    return (asked or rows[: 1 if framed else None] or [0])[-1]


def _wording(said: Region) -> str:
    """Punctuation and the ends of rows count: either can make a command another."""
    lines = (" ".join(_TICKS.sub("", text).split()) for text in lines_of(said).values())
    return "\n".join(filter(None, lines))
