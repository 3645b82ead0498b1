"""The five-column table of workers."""

from collections.abc import Sequence

import click

from classifiers import State
from monitor.support.text import one_line
from monitor.views.rows import Row

_HEADINGS = ("Session", "State", "PR", "Uncommitted", "Last activity")
_LEAST_WIDTHS = (14, 14, 6, 11)
_UNKNOWN = "—"
COLOURS: dict[str, str] = {
    State.WORKING: "green",
    State.QUEUED: "cyan",
    State.COMPLETED: "blue",
    State.IDLE: "reset",
    State.UNKNOWN: "magenta",
    State.HAS_WORK_NO_COMMIT: "yellow",
    State.STALLED_COMPLETED: "yellow",
    State.RATE_LIMITED: "yellow",
    State.TUI_BLOCKED: "red",
    State.ERRORED: "red",
    State.HUNG: "red",
    State.DEAD: "red",
}


def table(workers: Sequence[Row], width: int | None = None) -> str:
    """Coloured, for click to strip in a pipe. Rows are cut to `width` if it is given."""
    rows = [_HEADINGS, *map(_cells, workers)]
    widths = [
        max(least, *(_width(row[at]) for row in rows)) for at, least in enumerate(_LEAST_WIDTHS)
    ]
    room = max(width - sum(widths) - 2 * len(widths), 12) if width else None
    lines = []
    for worker, row in zip((None, *workers), rows, strict=True):
        cells = [
            cell + " " * (size - _width(cell)) for cell, size in zip(row, widths, strict=False)
        ]
        cells.append(_cut(row[-1], room))
        if worker:
            cells[1] = click.style(cells[1], fg=COLOURS.get(worker.state))
        lines.append("  ".join(cells) if worker else click.style("  ".join(cells), bold=True))
    return "\n".join(lines)


def state_label(state: str) -> str:
    return "STALLED-CMP" if state == State.STALLED_COMPLETED else one_line(state)


def _cells(worker: Row) -> tuple[str, str, str, str, str]:
    return (
        one_line(worker.name),
        state_label(worker.state),
        f"#{worker.pr}" if worker.pr else _UNKNOWN,
        {True: "yes", False: "no", None: _UNKNOWN}[worker.uncommitted],
        worker.says,
    )


def _width(text: str) -> int:
    if text.isascii() or text == _UNKNOWN:
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _cut(text: str, room: int | None) -> str:
    if room is None or _width(text) <= room:
        return text
    from rich.cells import set_cell_size

    return set_cell_size(text, room - 1).rstrip() + "…"
