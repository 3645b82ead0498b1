"""Steps the process whenever something that it waits for is settled."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Protocol

from monitor.orchestration.engine.stepper import Engine
from monitor.orchestration.errors import RunError
from monitor.orchestration.hooks import Hooks
from monitor.orchestration.notices import Notices
from monitor.orchestration.store.journal import Event
from monitor.orchestration.store.ledger import BREAKPOINT, RUNNABLE, SHORT_SLEEP, SLEEP, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks.pool import TaskPool
from monitor.support import locks
from monitor.support.files import private_folder

_GLANCE = 0.2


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
    ) -> None:
        self._run, self._hooks, self._notices, self._helpers = run, hooks, notices, helpers
        self._tell, self._told = tell, len(run.events)
        self._pool = TaskPool(run)
        self._in_hand = [0] * len(helpers)

    def drive(self, jobs: int, *, patient: bool) -> None:
        """Unless `patient`, it does not wait for a person or a long sleep."""
        run = self._run
        with ExitStack() as stack:
            try:
                stack.enter_context(locks.held(private_folder(run.folder / "tasks"), 0))
            except TimeoutError:
                raise RunError("RUN_LOCKED", f"{run.folder} is already being driven.") from None
            for close in (self._notices.close, self._pool.close, *(h.close for h in self._helpers)):
                stack.callback(close)
            engine = None if run.ledger.ending else Engine(run, self._hooks)
            while engine:
                engine.advance()
                self._report()
                if run.ledger.ending or not self._work_until_news(engine, jobs, patient):
                    break
            self._report()

    def _work_until_news(self, engine: Engine, jobs: int, patient: bool) -> bool:
        """Until there is a new event or a sleep is due. False if neither is worth waiting for."""
        run = self._run
        due = min(map(engine.wake_time, self._pending(SLEEP)), default=float("inf"))
        ours = [*RUNNABLE, *(kind for helper in self._helpers for kind in helper.kinds)]
        awaited = self._pending(*ours, *((BREAKPOINT, SLEEP) if patient else ()))
        if not awaited and due > time.time() + SHORT_SLEEP:
            return False
        while run.head is engine.head and time.time() < due:
            self._work(jobs)
            patience = max(min(due - time.time(), _GLANCE), 0) if run.head is engine.head else 0
            while self._pool.collect(patience):
                patience = 0
            run.refresh()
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
