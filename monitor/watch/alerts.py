"""Raises each alert once across all processes, and shows it once to this one's reader."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from monitor.notify import wording
from monitor.notify.alert import UNWATCHED, Alert
from monitor.remediation import answers, sentinels
from monitor.remediation.policy import Due, next_raised
from monitor.support.clock import Now
from monitor.watch.events import Listener, WatchEvent
from monitor.workers.fleet import Fleet
from monitor.workers.record import OUTAGE, Raised
from monitor.workers.words import dying_words
from monitor.workers.worker import Identity, Worker, is_muted

_REMEMBERED = 16  # episodes of one worker
_WATCH = "babysit"  # the name on an alert about the watch itself


class Alerts:
    def __init__(
        self, fleet: Fleet, post: Callable[[Alert], None], emit: Listener, *, echo: bool
    ) -> None:
        """With `echo`, alerts that another process raised are shown too."""
        self._fleet, self._post, self._emit, self._echo = fleet, post, emit, echo
        self._sentinels = sentinels.Sentinels(fleet.tmux.address)
        self._shown: dict[str, deque[Raised]] = {}
        self._faults: set[str] = set()
        self.raised = 0

    def consider(self, worker: Worker, due: Due, now: Now, note: str | None = None) -> bool:
        """Raise or repeat the alert if that is due. Returns whether it has ever been raised."""
        records, key = self._fleet.records, worker.key
        gap = self._fleet.config.repeat.notify
        raised, ours = worker.record.alerts.get(due.key), False
        if next_raised(due, raised, gap, now):
            with records.transaction():
                record = records.get(key) or worker.record
                raised = record.alerts.get(due.key)
                is_current = record.since == worker.record.since and not is_muted(record, now)
                if is_current and (again := next_raised(due, raised, gap, now)):
                    raised, ours = again, True
                    # Queued first: a crash between these two repeats an alert, and loses none.
                    self._queue(self._about(worker, raised, now, note))
                    alerts = [*record.alerts.items(), (due.key, raised)][-_REMEMBERED:]
                    records.put(key, replace(record, alerts=dict(alerts)))
                    self._mark(worker.name, sentinels.LAST_NOTIFY, now)
        if raised and self._is_news(key, raised, ours):
            self._show(self._about(worker, raised, now, note), worker)
        return raised is not None

    def outage(self, lost: Sequence[Identity], state: str, cause: str, now: Now) -> None:
        """One alert for all the workers that a failed server takes with it."""
        records, mark = self._fleet.records, Raised(now.awake, now.awake, 1)
        names = [worker.name for worker in lost]
        text = f"{cause} Workers affected: {wording.listed(names)}."
        step = wording.after_an_outage(state, names, self._fleet.tmux.address)
        alert = Alert(now.wall, "tmux", state, text, (step,))
        with records.transaction():
            known = {worker.key: found for worker in lost if (found := records.get(worker.key))}
            earlier = [
                record.alerts[OUTAGE] for record in known.values() if OUTAGE in record.alerts
            ]
            if ours := len(earlier) < len(known):
                self._queue(alert)
                for key, record in known.items():
                    records.put(key, replace(record, alerts=record.alerts | {OUTAGE: mark}))
        raised = mark if ours else next(iter(earlier), None)
        if raised and self._is_news(OUTAGE, raised, ours):
            self._show(replace(alert, id=_id(OUTAGE, raised)))

    def tell(self, worker: Worker, text: str, now: Now) -> None:
        """An alert that is not about a state. The caller sees to it that it is raised once."""
        self._queue(alert := Alert(now.wall, worker.name, worker.state, text))
        self._show(alert, worker)

    def unwatched(self, text: str, now: Now) -> None:
        self._queue(alert := Alert(now.wall, _WATCH, UNWATCHED, text))
        self._show(alert)

    def fault(self, text: str, now: Now) -> None:
        """`unwatched`, for what may recur at every pass, or every start by cron or a service."""
        last = self._sentinels.read_time(_WATCH, sentinels.LAST_FAULT, 0) or 0
        if text not in self._faults and abs(now.wall - last) >= self._fleet.config.repeat.notify:
            self._faults.add(text)
            self.unwatched(text, now)
            self._mark(_WATCH, sentinels.LAST_FAULT, now)

    def forget(self, key: str) -> None:
        self._shown.pop(key, None)

    def _mark(self, name: str, kind: str, now: Now) -> None:
        if self._fleet.records.saving:
            with suppress(OSError):
                self._sentinels.write_time(name, kind, now.wall)

    def _is_news(self, key: str, raised: Raised, ours: bool) -> bool:
        shown = self._shown.setdefault(key, deque(maxlen=_REMEMBERED))
        if ours or (self._echo and raised not in shown):
            shown.append(raised)
            return True
        return False

    def _queue(self, alert: Alert) -> None:
        self._post(alert)
        self.raised += 1

    def _show(self, alert: Alert, worker: Worker | None = None) -> None:
        self._emit(WatchEvent("alert", alert.time, alert.line, worker, alert=alert))

    def _about(self, worker: Worker, raised: Raised, now: Now, note: str | None) -> Alert:
        fleet, seen = self._fleet, worker.seen
        said = dying_words(fleet, worker) if worker.died and not worker.wrapped else ""
        answerable = seen is not None and answers.refusal(fleet, seen) is None
        address = fleet.tmux.address
        text, steps = wording.about(worker, now, address, note, said, answerable=answerable)
        id_ = _id(worker.key, raised)
        return Alert(now.wall, worker.name, worker.state, text, steps, raised.count - 1, id_)


def _id(key: str, raised: Raised) -> str:
    return f"{key}:{raised.first:.3f}:{raised.count}"
