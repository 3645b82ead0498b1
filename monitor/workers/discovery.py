"""Who the workers are: it finds the selected panes, and remembers those that have gone."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from classifiers import Catalog
from monitor.errors import BabysitError
from monitor.observe import ao
from monitor.observe.observer import Observation, Observer
from monitor.support.clock import Now
from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane, note_agent_panes, pane_of
from monitor.workers import naming
from monitor.workers.record import Record
from monitor.workers.selection import Selection, SharedName, workers_among
from monitor.workers.worker import Identity

_REREAD_AO = 10.0


class Discovery:
    def __init__(
        self,
        selection: Selection,
        tmux: Tmux,
        catalog: Catalog,
        recorded: Mapping[str, Record],
        *,
        take_over: bool,
    ) -> None:
        """With `take_over`, recorded workers that have gone since their last look are missed."""
        self.selection = selection
        self.identities: dict[str, Identity] = {}
        self._tmux, self._observer = tmux, Observer(tmux, catalog)
        self._skipped = None if selection.own_pane else tmux.own_pane
        self._earlier = {
            key: record for key, record in recorded.items() if take_over and key[:1].isdigit()
        }  # panes
        self._wanted = {key for key, record in recorded.items() if record.agent}
        self._begun = False
        self._unchecked: dict[str, str] = {}  # by session: the name that the user gave for it
        self._ao = ao.read_workers()
        self._ao_read: float | None = None

    def call(self, panes: Sequence[Pane], now: Now) -> list[tuple[Identity, Observation | None]]:
        """Each worker, with None for one whose pane has gone. `begin` comes first."""
        if self._ao_read is None:
            self._ao_read = now.awake
        elif now.awake - self._ao_read >= _REREAD_AO:
            self._ao, self._ao_read = ao.read_workers(), now.awake
        sessions, covered = self._sessions(panes)
        observed = self._observer.observe([p for group in sessions for p in group], now)
        present: dict[str, tuple[Identity, Observation | None]] = {}
        unnoted, with_session = [], set()
        for group in sessions:
            if own := [observed[pane.id] for pane in group if pane.id in observed]:
                agent_panes, noted = naming.agent_panes(own), own[0].pane.agent_panes.split()
                unnoted += [observed[id_].pane for id_ in agent_panes if id_ not in noted]
                for seen in self._workers(own, covered):
                    key = seen.pane.key
                    explicit = key in covered and self.selection.is_explicit
                    identity = Identity(key, "", explicit, self._ao.get(seen.pane.session))
                    present[key] = _named(identity, seen.pane, agent_panes), seen
                for key in {
                    own[0].pane.key_of(id_) for id_ in agent_panes
                } & self.identities.keys():
                    self.identities[key] = _named(self.identities[key], own[0].pane, agent_panes)
                    with_session.add(key)
        note_agent_panes(self._tmux, unnoted)
        self._wanted.update(key for key, (_, seen) in present.items() if seen and seen.agent)
        existing = {seen.pane.key for seen in observed.values()}
        newcomers = {
            identity.name for key, (identity, _) in present.items() if key not in self.identities
        }
        gone = {
            key: (replace(identity, session_lives=key in with_session), None)
            for key, identity in self.identities.items()
            if key not in existing and identity.name not in newcomers
        }
        self.identities = {key: identity for key, (identity, _) in (present | gone).items()}
        self._check_names(panes)
        return [*present.values(), *gone.values()]

    def follow(self, keys: Sequence[str]) -> None:
        """From now on the workers are these panes, which need not exist. There is at least one."""
        self.selection, self._begun = replace(self.selection, names=tuple(keys)), True
        self._wanted.update(keys)

    def forget(self, key: str) -> None:
        self.identities.pop(key, None)
        self._wanted.discard(key)

    def begin(self, panes: Sequence[Pane]) -> None:
        """The first time only: resolve the names, and take over the recorded workers."""
        if self._begun:
            return
        live = [(pane.session, pane.key) for pane in panes]
        earlier = [(record.session, key) for key, record in self._earlier.items()]
        names = []
        for name in self.selection.names:
            found = naming.resolve(name, live, self._ao) or naming.resolve(name, earlier, self._ao)
            if found is None:
                raise naming.unknown_name(name, panes)
            if {pane_of(place[1]) for place in live if found in place} == {self._skipped}:
                raise BabysitError(f"{name!r} is the pane that babysit itself runs in.")
            if any(found == session for session, _ in live):
                self._unchecked[found] = name
            names.append(found)
        self.selection = selection = replace(self.selection, names=tuple(names))
        self._wanted.update(names)
        sharers = Counter(session for session, _ in earlier)
        for session, key in earlier:
            covered = selection.covers(session, key, self._ao)
            if covered or (selection.agents and key in self._wanted):
                usual = naming.pane_name(session, pane_of(key)) if sharers[session] > 1 else session
                name = self._earlier[key].name or usual
                self.identities[key] = Identity(key, name, False, self._ao.get(session))
        self._begun = True

    def _sessions(self, panes: Sequence[Pane]) -> tuple[list[list[Pane]], set[str]]:
        """The sessions that may hold a worker, and the keys of the panes that are asked for.

        Each session is whole, for a worker's name depends on its neighbours.
        """
        listings, sessions = defaultdict(list), defaultdict(list)
        for pane in panes:
            listings[pane.id].append(pane)
        for shared in listings.values():
            home = naming.home_of(shared, self._ao) if shared[1:] else shared[0]
            sessions[home.session].append(home)
        covered = {p.key for p in panes if self.selection.covers(p.session, p.key, self._ao)}
        return [group for group in sessions.values() if self._matters(group, covered)], covered

    def _matters(self, session: list[Pane], covered: set[str]) -> bool:
        earlier = map(session[0].key_of, session[0].agent_panes.split())
        return any(self._may_be(pane, covered) for pane in session) or any(
            key in self.identities for key in earlier
        )

    def _may_be(self, pane: Pane, covered: set[str]) -> bool:
        # A known worker stays one when its session is renamed.
        asked = self.selection.agents or pane.key in covered or pane.key in self.identities
        return asked and pane.id != self._skipped

    def _workers(self, session: list[Observation], covered: set[str]) -> list[Observation]:
        candidates = [seen for seen in session if self._may_be(seen.pane, covered)]
        needs_one = any(seen.pane.key in covered for seen in candidates)
        return workers_among(candidates, self._wanted, needs_one)

    def _check_names(self, panes: Sequence[Pane]) -> None:
        """Once: refuse a session's name that does not mean what the command needs."""
        unchecked, self._unchecked = self._unchecked, {}
        for session, name in unchecked.items():
            keys = {pane.key for pane in panes if pane.session == session}
            keys |= {key for key, record in self._earlier.items() if record.session == session}
            workers = [identity for key, identity in self.identities.items() if key in keys]
            if not workers:
                raise naming.closed(name)
            shared = [identity for identity in workers if identity.shares_session]
            refused = {
                SharedName.ALL: False,
                SharedName.ALL_WITH_THE_FIRST: shared and not any(s.formerly for s in shared),
                SharedName.REFUSED: shared or workers[1:],
            }
            if refused[self.selection.shared]:
                raise naming.ambiguous(name, (identity.name for identity in workers))


def _named(identity: Identity, pane: Pane, agent_panes: Sequence[str]) -> Identity:
    """`pane` is any in the worker's session."""
    id_ = pane_of(identity.key)
    name = naming.name_of(pane.session, id_, agent_panes)
    shares = name != pane.session
    formerly = (pane.session, pane.created) if shares and agent_panes[0] == id_ else None
    return replace(
        identity, name=name, shares_session=shares, session_lives=True, formerly=formerly
    )
