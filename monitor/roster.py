"""Who the workers are: it finds the selected panes, and remembers those that have gone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from monitor.clock import Now
from monitor.errors import BabysitError
from monitor.history import History
from monitor.observe import ao
from monitor.observe.observer import Observation, Observer
from monitor.observe.panes import Pane, pane_of
from monitor.selection import Selection, pane_name, resolve, unknown_name, workers_among
from monitor.worker import Subject

_REREAD_AO = 10.0


class Roster:
    def __init__(
        self,
        selection: Selection,
        observer: Observer,
        own_pane: str | None,
        recorded: Mapping[str, History],
        *,
        resume: bool,
    ) -> None:
        """With `resume`, recorded workers that have gone since their last look are missed."""
        self.selection = selection
        self.subjects: dict[str, Subject] = {}
        self._observer = observer
        self._skipped = None if selection.own_pane else own_pane
        self._earlier = {
            key: history for key, history in recorded.items() if resume and key[:1].isdigit()
        }  # panes
        self._wanted = {key for key, history in recorded.items() if history.agent}
        self._further: set[str] = set()  # workers that were not the first of their session
        self._begun = False
        self._ao = ao.read_workers()
        self._ao_read: float | None = None

    def call(self, panes: Sequence[Pane], now: Now) -> list[tuple[Subject, Observation | None]]:
        """Each worker, with None for one whose pane has gone. `begin` comes first."""
        if self._ao_read is None:
            self._ao_read = now.awake
        elif now.awake - self._ao_read >= _REREAD_AO:
            self._ao, self._ao_read = ao.read_workers(), now.awake
        sessions, covered = self._sessions(panes)
        observed = self._observer.observe([p for group in sessions.values() for p in group], now)
        existing = {seen.pane.key for seen in observed.values()}
        present: dict[str, tuple[Subject, Observation | None]] = {}
        # A pane that several sessions share is a worker of the first, and a covered one leads.
        for session in sorted(sessions, key=lambda session: session not in covered):
            own = [
                replace(observed.pop(pane.id), pane=pane)
                for pane in sessions[session]
                if pane.id in observed
            ]
            for index, seen in enumerate(workers_among(own, self._wanted, session in covered)):
                present[seen.pane.key] = self._subject(seen, index), seen
        newcomers = {
            subject.name for key, (subject, _) in present.items() if key not in self.subjects
        }
        gone = {
            key: (subject, None)
            for key, subject in self.subjects.items()
            if key not in existing and subject.name not in newcomers
        }
        self.subjects = {key: subject for key, (subject, _) in (present | gone).items()}
        return [*present.values(), *gone.values()]

    def follow(self, keys: Sequence[str]) -> None:
        """From now on the workers are these panes, which need not exist. There is at least one."""
        self.selection, self._begun = replace(self.selection, names=tuple(keys)), True
        self._wanted.update(keys)

    def forget(self, key: str) -> None:
        self.subjects.pop(key, None)
        self._wanted.discard(key)
        self._further.discard(key)

    def begin(self, panes: Sequence[Pane]) -> None:
        """The first time only: resolve the names, and take over the recorded workers."""
        if self._begun:
            return
        live = [(pane.session, pane.key) for pane in panes]
        earlier = [(history.session, key) for key, history in self._earlier.items()]
        names = []
        for name in self.selection.names:
            found = resolve(name, live, self._ao) or resolve(name, earlier, self._ao)
            if found is None:
                raise unknown_name(name, [pane.session for pane in panes])
            if {pane_of(place[1]) for place in live if found in place} == {self._skipped}:
                raise BabysitError(f"{name!r} is the pane that babysit itself runs in.")
            names.append(found)
        self.selection = selection = replace(self.selection, names=tuple(names))
        self._wanted.update(names)
        for session, key in earlier:
            covered = selection.covers(session, key, self._ao)
            if covered or (selection.agents and key in self._wanted):
                self.subjects[key] = Subject(key, session, False, self._ao.get(session))
        self._begun = True

    def _sessions(self, panes: Sequence[Pane]) -> tuple[dict[str, list[Pane]], set[str]]:
        """The panes that may be workers, by session, and the sessions that must have one."""
        sessions, covered = defaultdict(list), set()
        for pane in panes:
            if self.selection.covers(pane.session, pane.key, self._ao):
                covered.add(pane.session)
            elif not self.selection.agents and pane.key not in self.subjects:  # else it was renamed
                continue
            if pane.id != self._skipped:
                sessions[pane.session].append(pane)
        return sessions, covered

    def _subject(self, seen: Observation, index: int) -> Subject:
        session, key = seen.pane.session, seen.pane.key
        if seen.agent:
            self._wanted.add(key)
        if index:
            self._further.add(key)
        name = pane_name(session, key) if key in self._further else session
        explicit = self.selection.is_explicit(session, key, self._ao)
        return Subject(key, name, explicit, self._ao.get(session))
