"""Tasks that run side by side, each under its own lock, and commit as they finish."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from queue import Empty, SimpleQueue

from monitor.orchestration.store.ledger import RUNNABLE, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject
from monitor.orchestration.tasks import execute, orphans, results
from monitor.orchestration.tasks.results import Result
from monitor.orchestration.tasks.subprocesses import Subprocesses

JOBS = 32
GLANCE = 0.2  # seconds between looks at the journal


def run_tasks(run: Run, finished: Callable[[], None]) -> tuple[int, int]:
    """Run every pending shell and node task. Returns how many ran, and how many run elsewhere."""
    waiting = deque(effect for effect in run.ledger.pending.values() if effect.kind in RUNNABLE)
    ran = elsewhere = 0
    with closing(TaskPool(run)) as pool:
        while (waiting or pool.running) and not run.ledger.ending:
            while waiting and len(pool.running) < JOBS:
                effect = waiting.popleft()
                elsewhere += not pool.start(effect) and effect.id in run.ledger.pending
            if pool.running and pool.collect(GLANCE):
                ran += 1
                finished()
            run.refresh()
    return ran, elsewhere


class TaskPool:
    def __init__(self, run: Run) -> None:
        self._run, self._group = run, Subprocesses()
        self.running: dict[str, ExitStack] = {}  # each task's lock
        self._done: SimpleQueue[tuple[Effect, Result | Exception]] = SimpleQueue()

    def start(self, effect: Effect) -> bool:
        """False if the task runs in another process, or has been resolved."""
        with ExitStack() as stack:
            lock = stack.enter_context(results.task_lock(self._run, effect))
            if lock is None:
                orphans.end_if_overdue(self._run, effect)
                return False
            with self._run.locked():  # whoever held the lock may have finished, or be posting
                if effect.id not in self._run.ledger.pending:
                    return False
            work = effect, self._run.definition(effect), lock
            threading.Thread(target=self._work, args=work, daemon=True).start()
            self.running[effect.id] = stack.pop_all()
        return True

    def collect(self, patience: float) -> bool:
        """Wait for one task, and commit its result. False if none has ended in that time."""
        try:
            effect, result = self._done.get(timeout=patience)
        except Empty:
            return False
        with self.running.pop(effect.id):
            if isinstance(result, Exception):
                raise result
            results.settle(self._run, effect, result)
        return True

    def close(self) -> None:
        """End the tasks that still run. They stay pending."""
        self._group.stop_all()
        with suppress(Empty):
            for _ in list(self.running):  # each tidies up after itself
                effect, _result = self._done.get(timeout=1)
                self.running[effect.id].close()

    def _work(self, effect: Effect, task: JsonObject, lock: int) -> None:
        try:
            self._done.put((effect, execute.execute(self._run, effect, task, lock, self._group)))
        except Exception as error:
            self._done.put((effect, error))
