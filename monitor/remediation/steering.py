"""What the optional parts of a watch, which give workers text, have in common."""

from collections.abc import Collection, Sequence
from typing import Literal, Protocol

from monitor.support.clock import Now
from monitor.workers.worker import Worker


class Voice(Protocol):
    def say(
        self, kind: Literal["note", "sent", "warning"], message: str, worker: Worker | None = None
    ) -> None:
        """To the watch's reader."""

    def tell(self, worker: Worker, text: str) -> None:
        """To the channels too."""


class Steering(Protocol):
    def step(self, workers: Sequence[Worker], now: Now) -> Collection[str]:
        """Never waits. Returns the keys of the workers for which something is under way."""

    def expects_more(self, worker: Worker) -> bool: ...

    def close(self) -> None: ...
