"""Pure: the dashboard's text. It uses the terminal's own colours, and words for all they say."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from classifiers import State
from classifiers.screen import colours_only
from classifiers.states import BUSY
from monitor.support.clock import span
from monitor.support.text import one_line
from monitor.views.rows import Row
from monitor.views.table import COLOURS, state_label

_CONSOLE = Console()
_HEADINGS = ("", "Worker", "State", "For", "Agent", "PR", "Branch", "Task")


def summary(rows: Sequence[Row], wanted: str) -> Text:
    waiting, busy = sum(row.needs_person for row in rows), sum(row.state in BUSY for row in rows)
    need = "1 needs you" if waiting == 1 else f"{waiting or 'None'} need you"
    rest = f" · {busy} working · {len(rows)} in all" + f" · filter: {wanted}" * bool(wanted)
    return Text.assemble((f" {need}", "bold"), rest)


def listing(rows: Sequence[Row], shown: slice, chosen: Row | None, width: int, now: float) -> Text:
    def most(texts: list[str], least: int, limit: int) -> int:
        return min(max([least, *map(cell_len, texts)]), limit)

    sizes = (
        2,
        most([row.name for row in rows], 6, width // 5),
        most([state_label(row.state) for row in rows], 5, 18),
        6,
        most([row.agent or "" for row in rows], 5, 8),
        most([f"#{row.pr or ''}" for row in rows], 2, 6),
        most([row.branch or "" for row in rows], 6, width // 8),
        most([row.task or "" for row in rows], 4, width // 6),
    )
    room = max(width - sum(sizes) - len(sizes), 1)
    lines = [Text(" ".join(map(_fit, (*_HEADINGS, "Activity"), (*sizes, room))), "bold underline")]
    for row in rows[shown]:
        mark = (">" if row is chosen else " ") + "!" * row.needs_person
        texts = (mark, row.name, state_label(row.state), span(now - row.since).replace(" ", ""))
        more: tuple[str, ...] = (row.agent or "", f"#{row.pr}" if row.pr else "", row.branch or "")
        more += (row.task or "", row.says)
        cells = [Text(cell) for cell in map(_fit, texts + more, (*sizes, room))]
        colour = COLOURS.get(row.state, "red" if row.needs_person else "reset")
        if row is not chosen and colour != "reset":
            cells[2].stylize(colour)
        lines.append(Text(" ", "reverse" if row is chosen else "").join(cells))
    return Text("\n").join(lines)


def keys(chosen: Row | None) -> Text:
    own = "enter go · s send · o read · m mute · e explain · "
    if chosen and chosen.dialog and chosen.dialog.options:
        last = min(chosen.dialog.options[-1].number, 9)
        own = f"1-{last} answer · a type it · enter go · m mute · "
    elif chosen and chosen.state == State.DEAD:
        own = "r restart · enter go · o read · m mute · e explain · "
    if chosen is None or chosen.kind == "run":
        own = "a approve or reject · o read its files · " if chosen and chosen.breakpoint else ""
    return Text(f" ↑↓ choose · {own}/ filter · q quit")


def preview(screen: str, width: int, height: int) -> Text:
    """The end of a screen, with runs of blank rows closed up. A row that is cut ends in a mark."""
    lines = Text.from_ansi(colours_only(screen)).split()
    blank = [not line.plain.strip() for line in lines] + [True]
    kept = [line for at, line in enumerate(lines) if not (blank[at] and blank[at + 1])][-height:]
    for line in kept:
        line.rstrip()
        line.truncate(width, overflow="ellipsis")
    return Text("\n").join(kept)


def page(text: str, width: int, height: int) -> Text:
    """Wrapped. If there is no room for it all, the first row says how much is left out."""
    lines = list(Text.from_ansi(colours_only(text)).wrap(_CONSOLE, max(width, 8), overflow="fold"))
    if len(lines) > height:
        left_out = Text(f"[{len(lines) - height + 1} more rows above]", "bold reverse")
        lines = [left_out, *lines[len(lines) - height + 1 :]]
    return Text("\n").join(lines)


def _fit(text: str, size: int) -> str:
    text = one_line(text)
    return (
        set_cell_size(text, size) if cell_len(text) <= size else set_cell_size(text, size - 1) + "…"
    )
