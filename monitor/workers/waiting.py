"""Waits until workers finish, need a person, or reach a chosen state. It only looks."""

from collections.abc import Callable, Collection

from classifiers import State
from classifiers.states import BUSY, RESTING
from monitor.observe.observer import Observation
from monitor.remediation.policy import decide
from monitor.workers.fleet import Fleet
from monitor.workers.worker import Worker

_POLL = 0.2
_STEADY = 1.0  # between two queued turns, an agent is at its prompt for a moment
_TURN_STARTS = 10.0

Condition = Callable[[Worker], bool]


def reached(fleet: Fleet, until: Collection[State]) -> Condition:
    """With no `until`: the worker has finished or needs a person. A death always counts."""

    def holds(worker: Worker) -> bool:
        if worker.state in until and worker.state in BUSY:
            return True
        if worker.age < _STEADY and worker.state is worker.record.state and not worker.wrapped:
            return False
        if worker.state in (State.DEAD, State.UNKNOWN) and worker.state not in until:
            alert = decide(worker, fleet.config, fleet.clock.now()).alert
            confirmed = alert.wait <= 0 if alert else worker.state is State.DEAD
            return confirmed and (worker.state is State.DEAD or not until)
        if until:  # a turn that has since stalled was still completed
            rested = worker.record.state in RESTING and worker.record.state in until
            return worker.state in until or rested
        return worker.finished or worker.state not in (*BUSY, State.COMPLETED)

    return holds


def after_turn(fleet: Fleet, before: Observation, then: Condition) -> Condition:
    """`then`, but only once the screen has left the turn that it showed `before`."""
    deadline = fleet.clock.now().awake + _TURN_STARTS

    def holds(worker: Worker) -> bool:
        nonlocal deadline
        if worker.state in BUSY:
            deadline = 0
        unanswered = (worker.state, worker.reason) == (State.IDLE, None)
        unchanged = worker.state is not State.DEAD and worker.record.digest == before.reading.digest
        not_begun = (unanswered or unchanged) and fleet.clock.now().awake < deadline
        return not not_begun and then(worker)

    return holds


def wait(
    fleet: Fleet, condition: Condition, *, any_one: bool, timeout: float | None
) -> tuple[list[Worker], list[Worker]]:
    """The workers that met the condition, as they were then, and those that have not."""
    deadline = fleet.clock.now().awake + (float("inf") if timeout is None else timeout)
    met: dict[str, Worker] = {}
    workers = fleet.look(thorough=True)
    while True:
        if any(worker.identity.key not in met and condition(worker) for worker in workers):
            # The caller wants to know what is uncommitted.
            workers = fleet.look_even_if_down(thorough=True)
            met = {w.identity.key: w for w in workers if condition(w)} | met
        rest = [worker for worker in workers if worker.identity.key not in met]
        if (met and (any_one or not rest)) or fleet.clock.now().awake >= deadline:
            return list(met.values()), rest
        fleet.clock.sleep(_POLL)
        workers = fleet.look_even_if_down()
