"""Turns panes into observations, and reads again only what may have changed."""

from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from classifiers import Catalog, Reading, Screen, State, classify, read
from classifiers.catalog import GENERIC
from classifiers.states import TRUST
from monitor.errors import BabysitError, TmuxError
from monitor.observe.conversations import Conversations
from monitor.observe.process_facts import is_running, working_folder
from monitor.observe.processes import Kind, Processes, Program, reads_single_keys
from monitor.observe.repository import main_folder, top_folder
from monitor.observe.sources.conversation import Conversation, Status
from monitor.observe.witnesses import Files, Verdict, is_unsettled, weigh
from monitor.support.clock import Now
from monitor.support.text import one_line
from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane, capture, read_panes

_RECHECK_PROGRAM = 3.0  # behind a silent script, an agent can start with no sign in tmux
_RECAPTURE = 60  # tmux can clear a screen without counting that as activity
_NOTHING = Reading(agent=GENERIC, state=State.UNKNOWN)


class Observation(Struct, frozen=True):
    pane: Pane
    program: Program
    text: str
    reading: Reading
    files: Files = Files()
    verdict: Verdict | None = None  # of its files, where that differs from the screen's
    unsettled: bool = False  # that may change with no sign on the screen
    drawn: float = 0  # when the screen last changed, by the wall clock
    problem: str | None = None  # why it could not be read, in which case the rest says nothing
    # These two are looked up only at a trust dialog.
    trusted: tuple[Path, ...] = ()  # the folders that accepting would trust, if they are known
    takes_keys: bool = False

    @property
    def status(self) -> Status | None:
        return self.files.status

    @property
    def conversation(self) -> Conversation | None:
        return self.files.conversation

    @property
    def folder(self) -> str:
        return self.program.folder or self.pane.folder

    @property
    def agent(self) -> str | None:
        """The agent that is in this pane now, by its process or, behind a wrapper, its screen."""
        if self.program.kind is Kind.OTHER and self.reading.agent != GENERIC:
            return self.reading.agent
        return self.program.agent


def unreadable(pane: Pane, error: Exception) -> Observation:
    why = str(error) if isinstance(error, BabysitError) else f"internal error: {error!r}"
    return Observation(pane, Program(Kind.OTHER), "", _NOTHING, problem=one_line(why)[:200])


class _Times(NamedTuple):
    captured: Now
    examined: float  # when the process table was last searched for it


class Observer:
    def __init__(self, tmux: Tmux, catalog: Catalog, conversations: Conversations | None) -> None:
        """Without `conversations`, no agent's files are read."""
        self._tmux, self._conversations = tmux, conversations
        self._catalog = catalog
        self.latest: dict[str, Observation] = {}  # by key, for each pane that exists
        self._times: dict[str, _Times] = {}

    def observe(
        self,
        panes: Mapping[str, Pane],
        now: Now,
        also: Iterable[str] = (),
        held: Container[str] = (),
    ) -> list[str]:
        """From a new listing, by key. Returns the keys of the panes that it looked at.

        Those are the ones that may have changed, unless they are `held`, and `also`.
        """
        changed = {
            pane.id: pane
            for key, pane in panes.items()
            if key not in held and self._may_have_changed(key, pane, now)
        }
        processes, looked = Processes(self._catalog), []
        for id_, text in capture(self._tmux, list(changed)):
            looked.append(self._examine(changed.pop(id_), text, now, processes, now))
        vanished = [pane.key for pane in changed.values()]
        for key in (*vanished, *(self.latest.keys() - panes.keys())):
            self.latest.pop(key, None)
            self._times.pop(key, None)
        for key in set(also).difference(looked):
            if (old := self.latest.get(key)) and key not in held:
                captured = self._times[key].captured
                looked.append(self._examine(old.pane, old.text, captured, processes, now))
        return looked

    def refresh(self, panes: Sequence[Pane], now: Now) -> list[str] | None:
        """A few panes, with no listing. None if one has gone."""
        if (found := read_panes(self._tmux, panes)) is None:
            return None
        processes = Processes(self._catalog)
        return [self._examine(pane, text, now, processes, now) for pane, text in found]

    def _examine(
        self, pane: Pane, text: str | TmuxError, captured: Now, processes: Processes, now: Now
    ) -> str:
        key, examined = pane.key, now.awake
        old = self.latest.get(key)
        old = None if old is None or old.problem else old
        try:
            if isinstance(text, TmuxError):
                raise text
            if old and _same_program(old, pane, text, now.awake - self._times[key].examined):
                program, examined = old.program, self._times[key].examined
            else:
                program = processes.program_in(pane)
            if old and old.program.agent and not program.agent:
                # It may have gone since its screen was read, and what it left there says how.
                if (again := read_panes(self._tmux, [pane])) is None:
                    return key  # so has its pane, which the next listing will show
                pane, text = again[0]
            seen = self._read(old, pane, program, text)
            seen = self._with_its_files(seen, old, now)
        except Exception as error:  # one pane's failure is its own
            seen = unreadable(pane, error)
        self.latest[key], self._times[key] = seen, _Times(captured, examined)
        return key

    def _with_its_files(self, seen: Observation, old: Observation | None, now: Now) -> Observation:
        if self._conversations is None or seen.program.agent is None:
            return seen
        profile, reading = self._catalog.named(seen.program.agent), seen.reading
        files = self._conversations.of(seen.pane, seen.program.pid, profile, seen.text, reading)
        drawn = min(seen.pane.activity + 1, now.wall)  # in its window, at the latest
        drawn = old.drawn if old and old.text == seen.text else drawn
        verdict = weigh(reading, files, profile, now.wall - drawn)
        unsettled = is_unsettled(reading, files, verdict, now.wall - drawn)
        return structs.replace(seen, files=files, verdict=verdict, unsettled=unsettled, drawn=drawn)

    def look_now(self, pane: Pane, now: Now) -> Observation | None:
        """One pane at this instant, with nothing taken from a cache. Any thread may call this."""
        observer = Observer(self._tmux, self._catalog, None)
        if observer.refresh([pane], now) is None:
            return None
        seen = observer.latest[pane.key]
        if seen.problem:
            raise TmuxError(f"its pane cannot be read ({seen.problem})")
        return self._with_its_files(seen, None, now)

    def _may_have_changed(self, key: str, pane: Pane, now: Now) -> bool:
        old = self.latest.get(key)
        if old is None or old.problem or old.pane != pane:
            return True
        captured = self._times[key].captured
        return (
            # Activity counts in whole seconds, so more output in the same second does not show.
            captured.wall < pane.activity + 1.1
            or now.awake - captured.awake > _RECAPTURE - pane.pid % 20  # not all in one pass
        )

    def _read(
        self, old: Observation | None, pane: Pane, program: Program, text: str
    ) -> Observation:
        same = old and (old.text, old.program, _frame(old.pane)) == (text, program, _frame(pane))
        if old and same and old.reading.reason != TRUST:
            return old if old.pane is pane else structs.replace(old, pane=pane)
        screen = Screen(text, *_frame(pane))
        if program.agent:
            reading = read(screen, profile := self._catalog.named(program.agent))
        else:
            reading = classify(screen, self._catalog)
        if reading.reason != TRUST:
            return Observation(pane, program, text, reading)
        if program.agent:
            trusted = _would_trust(working_folder(program.pid, profile.folder_flags), reading)
            return Observation(pane, program, text, reading, trusted=trusted, takes_keys=True)
        # Behind ssh or docker, a folder here says nothing about the one that is asked about.
        return Observation(pane, program, text, reading, takes_keys=reads_single_keys(pane.tty))


def observe_once(
    tmux: Tmux, catalog: Catalog, panes: Sequence[Pane], now: Now
) -> list[Observation]:
    observer = Observer(tmux, catalog, None)
    observer.observe({pane.key: pane for pane in panes}, now)
    return list(observer.latest.values())


def _would_trust(folder: Path | None, reading: Reading) -> tuple[Path, ...]:
    if folder is None:
        return ()
    answer, top = reading.dialog and reading.dialog.trust, top_folder(str(folder))
    whole_repository = answer and answer.trusts == "repository"
    return (folder, top, main_folder(top)) if top and whole_repository else (folder,)


def _frame(pane: Pane) -> tuple[str, int | None, int, int | None]:
    row, column = (pane.cursor_y, pane.cursor_x) if pane.cursor_shown else (None, None)
    return pane.title, row, pane.width, column


def _same_program(old: Observation, pane: Pane, text: str, age: float) -> bool:
    before, program = old.pane, old.program
    if (before.pid, before.command, before.dead) != (pane.pid, pane.command, pane.dead):
        return False
    if program.kind is Kind.AGENT:
        return not program.stopped and is_running(program.pid)
    return text == old.text and age < _RECHECK_PROGRAM
