"""The optional parts of a watch that give workers text."""

from collections.abc import Collection, Sequence
from typing import Protocol

from monitor.notify.alerts import Alerts
from monitor.support.clock import Now
from monitor.watch.events import Listener
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker


class Steering(Protocol):
    def step(self, workers: Sequence[Worker], now: Now) -> Collection[str]:
        """Never waits. Returns the keys of the workers for which something is under way."""

    def expects_more(self, worker: Worker) -> bool: ...

    def close(self) -> None: ...


def steering_for(fleet: Fleet, alerts: Alerts, emit: Listener) -> list[Steering]:
    parts: list[Steering] = []
    if fleet.config.resume.enabled:
        from monitor.remediation.limits import Resumer

        parts.append(Resumer(fleet, alerts, emit))
    if fleet.config.driver.enabled:
        from monitor.ci.driver import Driver

        parts.append(Driver(fleet, alerts, emit))
    return parts
