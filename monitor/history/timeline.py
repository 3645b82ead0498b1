"""Pure: each worker's time, from its transitions and the times that it was watched."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from classifiers import State
from classifiers.states import BUSY
from monitor.history.database import HistoryEntry, Watched

WORKING, WAITING, DEAD, UNWATCHED = "working", "waiting", "dead", "unwatched"


class Span(NamedTuple):
    began: float
    ended: float
    state: str | None  # None if nobody watched

    @property
    def kind(self) -> str:
        if self.state in (None, State.DEAD):
            return DEAD if self.state else UNWATCHED
        return WORKING if self.state in BUSY else WAITING


def timelines(
    entries: Sequence[HistoryEntry], watched: Sequence[Watched], start: float, end: float
) -> dict[str, list[Span]]:
    """Each covers the time from `start` to `end` exactly."""
    changes: defaultdict[str, list[tuple[float, int, str | None]]] = defaultdict(list)
    for name, began, ended in watched:
        changes[name] += [(began, 1, None), (ended, -1, None)]
    for entry in entries:
        if entry.kind == "state" and entry.name in changes:
            changes[entry.name].append((entry.time, 0, entry.state))
    return {name: list(_spans(changes[name], start, end)) for name in sorted(changes)}


def _spans(
    changes: list[tuple[float, int, str | None]], start: float, end: float
) -> Iterator[Span]:
    watchers, state = 0, None
    for time, more, new in [*sorted(changes, key=lambda change: change[0]), (end, 0, None)]:
        if (time := min(time, end)) > start:
            yield Span(start, time, state if watchers > 0 else None)
            start = time
        watchers, state = watchers + more, new or state


def fitted(bars: Mapping[str, list[Span]]) -> dict[str, list[Span]]:
    """Cut to the time from the first look at any of them until the last."""
    watched = [span for spans in bars.values() for span in spans if span.state]
    if not watched:
        return dict(bars)
    start, end = min(span.began for span in watched), max(span.ended for span in watched)
    return {
        name: [
            Span(max(began, start), min(ended, end), state)
            for began, ended, state in spans
            if ended > start and began < end
        ]
        for name, spans in bars.items()
    }


def totals(spans: Sequence[Span]) -> dict[str, float]:
    seconds = dict.fromkeys((WORKING, WAITING, DEAD, UNWATCHED), 0.0)
    for span in spans:
        seconds[span.kind] += span.ended - span.began
    return seconds


def columns(spans: Sequence[Span], count: int) -> list[str]:
    """The kind that fills most of each of `count` equal parts. Any watching outweighs none."""
    start, size = spans[0].began, (spans[-1].ended - spans[0].began) / count
    shares: list[Counter[str]] = [Counter() for _ in range(count)]
    for span in (span for span in spans if span.state):
        first, last = ((time - start) / size for time in span[:2])
        for at in range(int(first), min(int(last) + 1, count)):
            shares[at][span.kind] += round(1e9 * (min(last, at + 1) - max(first, at)))
    return [next(iter((+share).most_common(1)), (UNWATCHED,))[0] for share in shares]
