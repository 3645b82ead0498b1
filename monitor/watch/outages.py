"""Carries a pass through a tmux that fails, and tells of that once for all its workers."""

from collections.abc import Callable

from msgspec.structs import replace

from classifiers import State
from monitor.errors import (
    TmuxDownError,
    TmuxError,
    TmuxMissingError,
    TmuxSilentError,
    UnknownNameError,
)
from monitor.remediation.policy import episode_key
from monitor.watch.alerts import Alerts
from monitor.workers.fleet import EVERYTHING, Cue, Fleet
from monitor.workers.needs import CONFIRM
from monitor.workers.record import GONE
from monitor.workers.tracking import has_finished
from monitor.workers.worker import Worker


class Outages:
    def __init__(self, fleet: Fleet, alerts: Alerts, warn: Callable[[str], None]) -> None:
        self._fleet, self._alerts, self._warn = fleet, alerts, warn
        self.error: TmuxError | None = None  # that of the latest pass
        self.confirmed_in: float | None = None  # seconds until it is told, if it lasts
        self._since: float | None = None
        self._warned = float("-inf")
        self._has_answered = False

    def advance(self, cue: Cue) -> list[Worker]:
        """`Fleet.advance`, whatever tmux does."""
        fleet = self._fleet
        if self.error and not cue.poll:
            return []
        try:
            workers = fleet.advance(EVERYTHING if self.error and not cue.thorough else cue)
            self.error = self._since = self.confirmed_in = None
            self._has_answered = True
        except TmuxError as error:
            workers = self._do_without(error)
        if fleet.retried:
            self._mention(f"{str(fleet.retried).rstrip('.')}. A second try worked.")
            fleet.retried = None
        return self._report_lost_server(workers)

    def _do_without(self, error: TmuxError) -> list[Worker]:
        fleet, now = self._fleet, self._fleet.clock.now()
        try:
            fleet.discovery.begin([], lambda _: [])
        except UnknownNameError:
            raise error from None  # the server is why the name cannot be found
        if isinstance(error, TmuxMissingError) and not self._has_answered:
            raise error
        self.error, self.confirmed_in = error, None
        if isinstance(error, TmuxDownError):
            return fleet.advance(EVERYTHING, [])
        self._since = now.awake if self._since is None else self._since
        wait = 0 if isinstance(error, TmuxSilentError) else self._since + CONFIRM - now.awake
        if wait > 0:
            self.confirmed_in = wait
        else:
            live = [
                identity
                for key, identity in fleet.discovery.identities.items()
                if (record := fleet.records.get(key))
                and record.state is not State.DEAD
                and not has_finished(record)
            ]
            self._alerts.outage(live, State.HUNG, f"{str(error).rstrip('.')}.", now)
        return fleet.look_at_commands()

    def _mention(self, text: str) -> None:
        now = self._fleet.clock.now().awake
        if now - self._warned >= self._fleet.config.repeat.notify:
            self._warned = now
            self._warn(text)

    def _report_lost_server(self, workers: list[Worker]) -> list[Worker]:
        fleet, server = self._fleet, self._fleet.server
        lost = [
            worker.identity
            for worker in workers
            if worker.reason == GONE
            and not worker.key.startswith(f"{server}-")
            and episode_key(worker) not in worker.record.alerts
        ]
        if not lost:
            return workers
        cause = "The tmux server was restarted." if server else "The tmux server is down."
        self._alerts.outage(lost, State.DEAD, cause, fleet.clock.now())
        for key in (identity.key for identity in lost):  # their records now hold that alert
            worker = fleet.workers[key]
            fleet.workers[key] = replace(worker, record=fleet.records.get(key) or worker.record)
        return [fleet.workers[worker.key] for worker in workers]
