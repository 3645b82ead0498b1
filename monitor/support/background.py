"""Slow jobs that a pass starts and a later pass collects, at most one for each key."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, Protocol, TypeVar


class Keyed(Protocol):
    @property
    def key(self) -> str: ...


Owner = TypeVar("Owner", bound=Keyed)
Result = TypeVar("Result")


class BackgroundJobs(Generic[Owner, Result]):
    def __init__(self, at_once: int) -> None:
        self._pool = ThreadPoolExecutor(at_once)
        self.running: dict[str, tuple[Owner, Future[Result]]] = {}

    def __contains__(self, owner: Owner) -> bool:
        return owner.key in self.running

    def start(self, owner: Owner, job: Callable[[], Result]) -> None:
        self.running[owner.key] = owner, self._pool.submit(job)

    def finished(self) -> Iterator[tuple[Owner, Result]]:
        for key in [key for key, (_, future) in self.running.items() if future.done()]:
            owner, future = self.running.pop(key)
            yield owner, future.result()

    def close(self) -> None:
        """Wait for every job."""
        self._pool.shutdown()
