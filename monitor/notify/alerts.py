"""Raises each alert once across all processes, and shows it once to this one's reader."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from monitor.notify.channel import Notice
from monitor.notify.wording import alert_text, outage_text
from monitor.remediation import sentinels
from monitor.remediation.policy import Alert, next_raised
from monitor.support.clock import Now
from monitor.support.text import one_line
from monitor.watch.events import Listener, WatchEvent
from monitor.workers.fleet import Fleet
from monitor.workers.record import OUTAGE, Raised
from monitor.workers.worker import Identity, Worker

_REMEMBERED = 16  # episodes of one worker


class Alerts:
    def __init__(
        self, fleet: Fleet, post: Callable[[Notice], None], emit: Listener, *, echo: bool
    ) -> None:
        """With `echo`, alerts that another process raised are shown too."""
        self._fleet, self._post, self._emit, self._echo = fleet, post, emit, echo
        self._shown: dict[str, deque[Raised]] = {}
        self.raised = 0

    def consider(self, worker: Worker, alert: Alert, now: Now, note: str | None = None) -> bool:
        """Raise or repeat the alert if that is due. Returns whether it has ever been raised."""
        records, key = self._fleet.records, worker.identity.key
        gap = self._fleet.config.repeat.notify
        raised, ours = worker.record.alerts.get(alert.key), False
        if next_raised(alert, raised, gap, now):
            with records.transaction():
                record = records.get(key) or worker.record
                raised = record.alerts.get(alert.key)
                if record.since == worker.record.since and (
                    due := next_raised(alert, raised, gap, now)
                ):
                    raised, ours = due, True
                    # Queued first: a crash between these two repeats an alert, and loses none.
                    self._queue(self._notice(worker, raised, now, note))
                    alerts = [*record.alerts.items(), (alert.key, raised)][-_REMEMBERED:]
                    records.put(key, replace(record, alerts=dict(alerts)))
                    if records.saving:
                        with suppress(OSError):
                            sentinels.write_time(worker.name, sentinels.LAST_NOTIFY, now.wall)
        if raised and self._is_news(key, raised, ours):
            line = self._notice(worker, raised, now, note).line
            self._emit(WatchEvent("alert", now.wall, line, worker, id=_id(key, raised)))
        return raised is not None

    def outage(self, lost: Sequence[Identity], state: str, cause: str, now: Now) -> None:
        """One alert for all the workers that a failed server takes with it."""
        records, mark = self._fleet.records, Raised(now.awake, now.awake, 1)
        text = outage_text(cause, [identity.name for identity in lost], self._fleet.tmux.address)
        notice = Notice(now.wall, "tmux", state, text)
        with records.transaction():
            found_records = {s.key: found for s in lost if (found := records.get(s.key))}
            earlier = [h.alerts[OUTAGE] for h in found_records.values() if OUTAGE in h.alerts]
            if ours := len(earlier) < len(found_records):
                self._queue(notice)
                for key, record in found_records.items():
                    records.put(key, replace(record, alerts=record.alerts | {OUTAGE: mark}))
        raised = mark if ours else next(iter(earlier), None)
        if raised and self._is_news(OUTAGE, raised, ours):
            self._emit(WatchEvent("alert", now.wall, notice.line, id=_id(OUTAGE, raised)))

    def tell(self, worker: Worker, text: str, now: Now) -> None:
        """An alert that is not about a state. The caller sees to it that it is raised once."""
        notice = Notice(now.wall, worker.name, worker.state, one_line(text))
        self._queue(notice)
        self._emit(WatchEvent("alert", now.wall, notice.line, worker))

    def forget(self, key: str) -> None:
        self._shown.pop(key, None)

    def _is_news(self, key: str, raised: Raised, ours: bool) -> bool:
        shown = self._shown.setdefault(key, deque(maxlen=_REMEMBERED))
        if ours or (self._echo and raised not in shown):
            shown.append(raised)
            return True
        return False

    def _queue(self, notice: Notice) -> None:
        self._post(notice)
        self.raised += 1

    def _notice(self, worker: Worker, raised: Raised, now: Now, note: str | None) -> Notice:
        fleet, seen = self._fleet, worker.seen
        profile = fleet.catalog.profiles.get(
            worker.record.agent or (seen.reading.agent if seen else "")
        )
        command = profile.command or profile.name if profile and profile.process else None
        text = alert_text(worker, now, fleet.tmux.address, command, note)
        reminder = f" (reminder {raised.count - 1})" if raised.count > 1 else ""
        return Notice(now.wall, worker.name, worker.state, one_line(text + reminder))


def _id(key: str, raised: Raised) -> str:
    return f"{key}:{raised.first:.3f}:{raised.count}"
