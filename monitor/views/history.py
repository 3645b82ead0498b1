"""The history as a bar for each worker, and a list of what was typed and raised."""

import time
from collections.abc import Iterator, Mapping, Sequence

import click
from rich.cells import set_cell_size

from monitor.history import timeline
from monitor.history.database import HistoryEntry
from monitor.history.timeline import DEAD, UNWATCHED, WAITING, WORKING, Span
from monitor.support.clock import span
from monitor.support.text import one_line

_JUST_NOW = 90.0
_MARKS = {
    WORKING: ("█", "green"),
    WAITING: ("░", "yellow"),
    DEAD: ("x", "red"),
    UNWATCHED: ("·", "reset"),
}


def lines(
    bars: Mapping[str, list[Span]], entries: Sequence[HistoryEntry], width: int, now: float
) -> Iterator[str]:
    if bars:
        names = min(max(6, *map(len, bars)), 24)
        size, some = max(width - names - 22, 36), next(iter(bars.values()))
        end = "now" if now - some[-1].ended < _JUST_NOW else _time(some[-1].ended)
        axis = _time(some[0].began).ljust(size - len(end)) + end
        yield click.style(f"{'Worker':<{names}}  {axis}  {'Working':>8}  {'Waiting':>8}", bold=True)
        for name, spans in bars.items():
            bar, spent = "".join(map(_mark, timeline.columns(spans, size))), timeline.totals(spans)
            times = f"{span(spent[WORKING]):>8}  {span(spent[WAITING]):>8}"
            yield f"{set_cell_size(one_line(name), names)}  {bar}  {times}"
        yield " " * names + "".join(f"  {_mark(kind)} {kind}" for kind in _MARKS)
    if entries:
        yield ""
    for entry in entries:
        said = f"{_time(entry.time)}  {entry.kind:<5}  {entry.name}: {entry.state} — {entry.text}"
        yield one_line(said)


def _mark(kind: str) -> str:
    return click.style(*_MARKS[kind])


def _time(wall: float) -> str:
    return time.strftime("%b %d %H:%M:%S", time.localtime(wall))
