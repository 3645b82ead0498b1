"""Turns panes into observations, and reads again only what may have changed."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, structs

from classifiers import Catalog, Reading, Screen, State, classify, read
from classifiers.catalog import GENERIC
from classifiers.states import TRUST
from monitor.observe.processes import (
    Kind,
    Processes,
    Program,
    is_running,
    reads_single_keys,
    working_folder,
)
from monitor.observe.repository import main_folder, top_folder
from monitor.observe.sources.claude_status import Status, status_of
from monitor.support.clock import Now
from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane, capture, list_panes

_RECHECK_PROGRAM = 3.0  # behind a silent script, an agent can start with no sign in tmux
_RECAPTURE = 60.0  # tmux can clear a screen without counting that as activity


class Observation(Struct, frozen=True):
    pane: Pane
    program: Program
    text: str
    reading: Reading
    status: Status | None = None  # the agent's own word, where the frame cannot decide
    # These two are looked up only at a trust dialog.
    trusted: tuple[Path, ...] = ()  # the folders that accepting would trust, if they are known
    takes_keys: bool = False

    @property
    def agent(self) -> str | None:
        """The agent that is in this pane now, by its process or, behind a wrapper, its screen."""
        if self.program.kind is Kind.OTHER and self.reading.agent != GENERIC:
            return self.reading.agent
        return self.program.agent


class _Cached(Struct):
    observation: Observation
    captured: Now
    examined: float


class Observer:
    def __init__(self, tmux: Tmux, catalog: Catalog) -> None:
        self._tmux = tmux
        self._catalog = catalog
        self._cache: dict[str, _Cached] = {}

    def observe(self, panes: Sequence[Pane], now: Now) -> dict[str, Observation]:
        """An observation, by pane id, of each pane that still exists."""
        unique = {pane.id: pane for pane in panes}
        changed = {id_ for id_, pane in unique.items() if self._may_have_changed(pane, now)}
        processes, fresh = Processes(self._catalog), {}
        for id_, text in capture(self._tmux, sorted(changed)):
            fresh[id_] = self._examine(unique[id_], text, now, processes, now)
        for id_ in unique.keys() - changed:
            old = self._cache[unique[id_].key]
            text = old.observation.text
            fresh[id_] = self._examine(unique[id_], text, old.captured, processes, now)
        self._cache = {pane.key: fresh[id_] for id_, pane in unique.items() if id_ in fresh}
        return {entry.observation.pane.id: entry.observation for entry in self._cache.values()}

    def _examine(
        self, pane: Pane, text: str, captured: Now, processes: Processes, now: Now
    ) -> _Cached:
        old = self._cache.get(pane.key)
        if old and _same_program(old, pane, text, now):
            program, examined = old.observation.program, old.examined
        else:
            program, examined = processes.program_in(pane), now.awake
        observation = self._read(old.observation if old else None, pane, program, text)
        if program.agent == "claude" and _is_open(observation.reading):
            observation = structs.replace(observation, status=status_of(program.pid))
        return _Cached(observation, captured, examined)

    def _may_have_changed(self, pane: Pane, now: Now) -> bool:
        old = self._cache.get(pane.key)
        return (
            old is None
            or old.observation.pane != pane
            # Activity counts in whole seconds, so more output in the same second does not show.
            or old.captured.wall < pane.activity + 1.1
            or now.awake - old.captured.awake > _RECAPTURE
        )

    def _read(
        self, old: Observation | None, pane: Pane, program: Program, text: str
    ) -> Observation:
        same = old and (old.text, old.program, _frame(old.pane)) == (text, program, _frame(pane))
        if old and same and old.reading.reason != TRUST:
            return old if old.pane == pane else structs.replace(old, pane=pane)
        screen = Screen(text, *_frame(pane))
        if program.agent:
            reading = read(screen, self._catalog.named(program.agent))
        else:
            reading = classify(screen, self._catalog)
        if reading.reason != TRUST:
            return Observation(pane, program, text, reading)
        if program.agent:
            trusted = _would_trust(working_folder(program.pid), reading)
            return Observation(pane, program, text, reading, trusted=trusted, takes_keys=True)
        # Behind ssh or docker, a folder here says nothing about the one that is asked about.
        return Observation(pane, program, text, reading, takes_keys=reads_single_keys(pane.tty))


def observe_now(tmux: Tmux, catalog: Catalog, pane: Pane, now: Now) -> Observation | None:
    """One pane as it is at this instant, with nothing taken from a cache."""
    listed = [other for other in list_panes(tmux, pane.id) if other.key == pane.key]
    seen = Observer(tmux, catalog).observe(listed, now).get(pane.id)
    if seen and seen.status is None and seen.program.agent == "claude":
        return structs.replace(seen, status=status_of(seen.program.pid))  # it may forbid a key
    return seen


def _would_trust(folder: Path | None, reading: Reading) -> tuple[Path, ...]:
    if folder is None:
        return ()
    answer, top = reading.hits[0].rule.answer, top_folder(str(folder))
    whole_repository = answer is not None and answer.trusts == "repository"
    return (folder, top, main_folder(top)) if top and whole_repository else (folder,)


def _is_open(reading: Reading) -> bool:
    """Whether the frame shows no positive sign of its state."""
    bare_prompt = reading.state is State.IDLE and reading.reason is None
    return reading.unsure or bare_prompt or reading.state is State.UNKNOWN


def _frame(pane: Pane) -> tuple[str, int | None]:
    return pane.title, pane.cursor_y if pane.cursor_shown else None


def _same_program(old: _Cached, pane: Pane, text: str, now: Now) -> bool:
    before, program = old.observation.pane, old.observation.program
    if (before.pid, before.command, before.dead) != (pane.pid, pane.command, pane.dead):
        return False
    if program.kind is Kind.AGENT:
        return not program.stopped and is_running(program.pid)
    return text == old.observation.text and now.awake - old.examined < _RECHECK_PROGRAM
