"""One short line for tmux's status bar."""

from collections.abc import Sequence

from classifiers.states import BUSY
from monitor.support.clock import span
from monitor.support.text import in_tmux_format
from monitor.views.rows import Row, by_need


def status_bar(rows: Sequence[Row], now: float) -> str:
    parts = []
    if waiting := [row for row in by_need(rows) if row.needs_person]:
        first = waiting[0]
        who = f"{in_tmux_format(first.name[-24:])} {span(now - first.since)}"
        parts.append(f"#[reverse] {len(waiting)} waiting: {who} #[noreverse]")
    if busy := sum(row.state in BUSY for row in rows):
        parts.append(f"{busy} working")
    return " ".join(parts)
