"""Waits until workers finish, need a person, or reach a chosen state. It only looks."""

from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from math import inf

from classifiers import State
from classifiers.states import BUSY, RESTING
from monitor.errors import TmuxError
from monitor.observe.observer import Observation
from monitor.workers.cues import Cues
from monitor.workers.fleet import THOROUGH, Cue, Fleet
from monitor.workers.needs import CONFIRM
from monitor.workers.worker import Worker

_STEADY = 1.0  # between two queued turns, an agent is at its prompt for a moment
_WHOLE_FRAME = 0.03
_TURN_STARTS = 10.0
_GLANCE = 0.12  # at a busy pane

Condition = Callable[[Worker], bool]


def reached(fleet: Fleet, until: Collection[State]) -> Condition:
    """With no `until`: the worker has stopped, or needs a person. A death always counts."""

    def holds(worker: Worker) -> bool:
        if worker.state in BUSY or (worker.record.doubted and worker.state in RESTING):
            return worker.state in BUSY and worker.state in until
        wait = _steady_in(worker)
        if worker.died and State.DEAD not in until:
            wait = max(wait, worker.death_confirmed_in(fleet.clock.now()))
        if wait > 0:
            fleet.revisit(worker.key, wait)
            return False
        if worker.state is State.DEAD:
            return True
        if until:  # a turn that has since stalled was still completed
            rested = worker.record.state in RESTING and worker.record.state in until
            return worker.state in until or (rested and worker.state is not State.UNKNOWN)
        return worker.is_held_up or worker.finished or worker.state is State.IDLE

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
        if (unanswered or unchanged) and (left := deadline - fleet.clock.now().awake) > 0:
            fleet.revisit(worker.key, left)
            return False
        return then(worker)

    return holds


def wait(
    fleet: Fleet, condition: Condition, *, any_one: bool, timeout: float | None
) -> tuple[list[Worker], list[Worker]]:
    """The workers that met the condition, as they were then, and those that have not."""
    deadline = fleet.clock.now().awake + (inf if timeout is None else timeout)
    met = {worker.key: worker for worker in fleet.look(thorough=True) if condition(worker)}
    cues, answered = None, fleet.clock.now().awake
    with ExitStack() as stack:
        while True:
            rest = [worker for key, worker in fleet.workers.items() if key not in met]
            left = deadline - fleet.clock.now().awake
            if (met and (any_one or not rest)) or left <= 0:
                return list(met.values()), rest
            cues = cues or stack.enter_context(closing(Cues(fleet, busy_gap=_GLANCE)))
            try:
                met = _look(fleet, cues.next(left), condition, met) | met
                answered = fleet.clock.now().awake
            except TmuxError:
                if fleet.clock.now().awake - answered > CONFIRM + fleet.poll:
                    raise


def _look(fleet: Fleet, cue: Cue, condition: Condition, met: Collection[str]) -> dict[str, Worker]:
    if not [w for w in fleet.advance_even_if_down(cue) if w.key not in met and condition(w)]:
        return {}
    # The caller wants to know what is uncommitted.
    return {w.key: w for w in fleet.advance_even_if_down(THOROUGH) if condition(w)}


def _steady_in(worker: Worker) -> float:
    """Seconds until its state has lasted long enough to count."""
    record, seen = worker.record, worker.seen
    if worker.wrapped or (worker.state is not record.state and not (seen and seen.problem)):
        return 0
    marked = seen is not None and seen.reading.turn_seconds is not None
    certain = marked and record.saw_end and not record.had_queue
    return (_WHOLE_FRAME if certain else _STEADY) - worker.age
