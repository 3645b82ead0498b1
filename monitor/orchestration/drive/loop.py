"""Steps the process whenever something that it waits for is settled."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import count, islice
from typing import Protocol

from monitor.orchestration.engine.iteration import standing
from monitor.orchestration.engine.stepper import Engine
from monitor.orchestration.errors import RunError
from monitor.orchestration.hooks import Hooks
from monitor.orchestration.notices import Notices
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.ledger import BREAKPOINT, RUNNABLE, SHORT_SLEEP, SLEEP, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks.pool import GLANCE, TaskPool
from monitor.support import locks
from monitor.support.files import private_folder

_IN_THE_CODE = ("PROCESS_LOAD_FAILED", "REPLAY_DIVERGED", "INVALID_TASK", "INVALID_PROCESS")
_LOAD_AGAIN = 2.0


class Helper(Protocol):
    """Settles the effects of some kinds, a little on each call."""

    kinds: Sequence[str]

    def step(self, effects: list[Effect], room: int) -> int:
        """It may start `room` more jobs. Returns how many it has in hand."""

    def close(self) -> None: ...


class DriveLoop:
    def __init__(
        self,
        run: Run,
        hooks: Hooks,
        notices: Notices,
        helpers: Sequence[Helper],
        tell: Callable[[Event], None],
        warn: Callable[[str], None],
    ) -> None:
        self._run, self._hooks, self._notices, self._helpers = run, hooks, notices, helpers
        self._tell, self._told = tell, len(run.events)
        self._pool, self._warn = TaskPool(run), warn
        self._kinds = [*RUNNABLE, *(kind for helper in helpers for kind in helper.kinds)]
        self._engine: Engine | None = None
        self._broken: RunError | None = None  # why the process cannot go on
        self._in_hand = [0] * len(helpers)

    def drive(self, jobs: int, *, patient: bool) -> None:
        """Unless `patient`, it does not wait for a person or a long sleep."""
        run = self._run
        with ExitStack() as stack:
            try:
                stack.enter_context(locks.held(private_folder(run.folder / "tasks"), 0))
            except TimeoutError:
                raise RunError("RUN_LOCKED", f"{run.folder} is already being driven.") from None
            run.is_driven = True
            stack.callback(run.update_cache)
            for close in (self._notices.close, self._pool.close, *(h.close for h in self._helpers)):
                stack.callback(close)
            self._engine = None if run.ledger.ending else Engine(run, self._hooks)
            for number in count(1):
                if run.ledger.ending:
                    break
                with self._hooks.iteration(number) as outcome:
                    head = self._advance()
                    outcome |= standing(run)
                self._report()
                if run.ledger.ending or not self._work_until_news(head, jobs, patient):
                    break
            self._report()
            if self._broken and not run.ledger.ending:
                raise self._broken

    @property
    def running(self) -> list[Effect]:
        """The shell and node tasks that it has in hand, or had when it was interrupted."""
        return [self._run.effect(id_) for id_ in self._pool.running]

    def _advance(self) -> Event:
        """Returns the last event that has been dealt with.

        Code that has been edited is loaded anew. While it is faulty, the tasks in hand go on.
        """
        run = self._run
        try:
            if self._engine and self._engine.is_outdated():
                self._engine.close()
                self._engine = None
                self._warn("The process has changed, and is loaded again.")
            self._engine = self._engine or Engine(run, self._hooks)
            self._engine.advance()
        except RunError as error:
            if error.code not in _IN_THE_CODE or not self._pending(*self._kinds):
                raise
            if self._engine:
                self._engine.close()
            if str(error) != str(self._broken):
                self._warn(f"{error} Until that is mended, no new task is begun.")
            self._engine, self._broken = None, error
            return run.head
        self._broken = None
        return self._engine.head

    def _work_until_news(self, head: Event, jobs: int, patient: bool) -> bool:
        """Until there is a new event or a sleep is due. False if neither is worth waiting for."""
        run = self._run
        due = min(map(run.wake_time, self._pending(SLEEP)), default=float("inf"))
        awaited = self._pending(*self._kinds, *((BREAKPOINT, SLEEP) if patient else ()))
        if not awaited and due > time.time() + SHORT_SLEEP:
            return False
        due = time.time() + _LOAD_AGAIN if self._broken else due
        while run.head is head and time.time() < due:
            self._work(jobs)
            patience = max(min(due - time.time(), GLANCE), 0) if run.head is head else 0
            while self._pool.collect(patience):
                patience = 0
            run.refresh()
            if run.head is head:
                run.update_cache()
            self._notices.step()
        return True

    def _report(self) -> None:
        for event in self._run.events[self._told :]:
            self._tell(event)
        self._told = len(self._run.events)
        self._notices.step()

    def _pending(self, *kinds: str) -> list[Effect]:
        return [effect for effect in self._run.ledger.pending.values() if effect.kind in kinds]

    def _work(self, jobs: int) -> None:
        pool = self._pool

        def room() -> int:
            return max(jobs - len(pool.running) - sum(self._in_hand), 0)

        for index, helper in enumerate(self._helpers):
            self._in_hand[index] = helper.step(self._pending(*helper.kinds), room())
        idle = (effect for effect in self._pending(*RUNNABLE) if effect.id not in pool.running)
        list(islice(filter(pool.start, idle), room()))
