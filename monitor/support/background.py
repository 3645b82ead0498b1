"""Slow jobs that a pass starts and a later pass collects, at most one for each worker."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from monitor.workers.worker import Worker

Result = TypeVar("Result")


class BackgroundJobs(Generic[Result]):
    def __init__(self, at_once: int) -> None:
        self._pool = ThreadPoolExecutor(at_once)
        self.running: dict[str, tuple[Worker, Future[Result]]] = {}

    def __contains__(self, worker: Worker) -> bool:
        return worker.identity.key in self.running

    def start(self, worker: Worker, job: Callable[[], Result]) -> None:
        self.running[worker.identity.key] = worker, self._pool.submit(job)

    def finished(self) -> Iterator[tuple[Worker, Result]]:
        for key in [key for key, (_, future) in self.running.items() if future.done()]:
            worker, future = self.running.pop(key)
            yield worker, future.result()

    def close(self) -> None:
        """Wait for every job."""
        self._pool.shutdown()
