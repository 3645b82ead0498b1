"""The optional parts of a watch that give workers text."""

from collections.abc import Collection, Sequence
from typing import Protocol

from monitor.alerts import Alerts
from monitor.clock import Now
from monitor.events import Listener
from monitor.fleet import Fleet
from monitor.worker import Worker


class Steering(Protocol):
    def step(self, workers: Sequence[Worker], now: Now) -> Collection[str]:
        """Never waits. Returns the keys of the workers for which something is under way."""

    def expects_more(self, worker: Worker) -> bool: ...

    def close(self) -> None: ...


def steering_for(fleet: Fleet, alerts: Alerts, emit: Listener) -> list[Steering]:
    parts: list[Steering] = []
    if fleet.config.resume.enabled:
        from monitor.remediation.resume import Resumer

        parts.append(Resumer(fleet, alerts, emit))
    if fleet.config.driver.enabled:
        from monitor.driver.driving import Driver

        parts.append(Driver(fleet, alerts, emit))
    return parts
