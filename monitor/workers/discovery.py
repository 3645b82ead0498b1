"""Who the workers are: it finds the selected panes, and remembers those that have gone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from monitor.errors import BabysitError, TmuxError, UnknownNameError
from monitor.observe import ao
from monitor.observe.observer import Observation
from monitor.tmux.client import Tmux
from monitor.tmux.options import AGENT_PANES, AGENT_WINDOWS, set_options
from monitor.tmux.panes import Pane, pane_of
from monitor.workers import naming
from monitor.workers.record import Record
from monitor.workers.selection import Selection, SharedName, workers_among
from monitor.workers.worker import Identity

Observe = Callable[[Sequence[Pane]], list[Observation]]


class Discovery:
    def __init__(
        self, selection: Selection, tmux: Tmux, recorded: Mapping[str, Record], *, take_over: bool
    ) -> None:
        """With `take_over`, recorded workers that have gone since their last look are missed."""
        self.selection = selection
        self.identities: dict[str, Identity] = {}
        self.dropped: list[str] = []  # workers that another has replaced, for the caller to take
        self._tmux = tmux
        self._skipped = None if selection.own_pane else tmux.own_pane
        self._earlier = {
            key: record for key, record in recorded.items() if take_over and key[:1].isdigit()
        }  # panes
        self._wanted = {key for key, record in recorded.items() if record.agent}
        self._begun = False
        self._unchecked: dict[str, tuple[str, set[str]]] = {}  # by session: its name, and panes
        self._ao = ao.read_workers()
        self._listing: Sequence[Pane] | None = None  # None when the rest must be worked out anew
        self._panes: dict[str, Pane] = {}
        self._covered: set[str] = set()  # the panes that are asked for
        self._sessions: dict[str, list[str]] = {}

    def begin(self, panes: Sequence[Pane], observe: Observe) -> None:
        """The first time only: resolve the names, and take over the recorded workers."""
        if self._begun:
            return
        live = [(pane.session, pane.key) for pane in panes]
        earlier = [(record.session, key) for key, record in self._earlier.items()]
        names = []
        for name in self.selection.names:
            found = naming.resolve(name, live, self._ao) or naming.resolve(name, earlier, self._ao)
            found = found or self._in_window(name, panes, observe)
            if found is None:
                raise naming.unknown_name(name, panes)
            if {pane_of(place[1]) for place in live if found in place} == {self._skipped}:
                raise BabysitError(f"{name!r} is the pane that babysit itself runs in.")
            if keys := {key for session, key in (*live, *earlier) if session == found}:
                self._unchecked[found] = name, keys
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

    def _in_window(self, name: str, panes: Sequence[Pane], observe: Observe) -> str | None:
        of_session, colon, label = name.partition(":")
        session = naming.resolve(of_session, [(p.session, p.key) for p in panes], self._ao)
        inside = observe([pane for pane in panes if pane.session == session]) if colon else []
        recorded = [key for key, record in self._earlier.items() if record.name == name]
        try:
            return naming.in_window(name, label, inside) if inside else next(iter(recorded), None)
        except UnknownNameError:
            if not recorded:
                raise
            return recorded[0]

    def follow(self, keys: Sequence[str]) -> None:
        """From now on the workers are these panes, which need not exist. There is at least one."""
        self.selection, self._begun = replace(self.selection, names=tuple(keys)), True
        self._wanted.update(keys)
        self._listing = None

    def forget(self, key: str) -> None:
        self.identities.pop(key, None)
        self._wanted.discard(key)

    def reread_ao(self) -> None:
        if (workers := ao.read_workers()) != self._ao:
            self._ao, self._listing = workers, None

    def panes_to_observe(self, listing: Sequence[Pane]) -> dict[str, Pane]:
        """By key, all the panes of each session that may hold a worker. `begin` comes first.

        A session is whole, for a worker's name depends on its neighbours.
        """
        if listing == self._listing:
            return self._panes
        shared, sessions = defaultdict(list), defaultdict(list)
        for pane in listing:
            shared[pane.id].append(pane)
        for same in shared.values():
            home = naming.home_of(same, self._ao) if same[1:] else same[0]
            sessions[home.session_id].append(home)
        covers = self.selection.covers
        self._covered = {pane.key for pane in listing if covers(pane.session, pane.key, self._ao)}
        kept = {id_: panes for id_, panes in sessions.items() if self._matters(panes)}
        self._sessions = {id_: [pane.key for pane in panes] for id_, panes in kept.items()}
        self._panes = {pane.key: pane for panes in kept.values() for pane in panes}
        self._listing = listing
        return self._panes

    def known_folders(self) -> Iterator[tuple[str, bool]]:
        """Of the panes to observe that have held an agent, and whether each is one of ao's."""
        for pane in self._panes.values():
            if pane.id in pane.agent_panes.split() and self._may_be(pane):
                of_ao = self._ao.get(pane.session)
                yield (of_ao.worktree if of_ao else None) or pane.folder, of_ao is not None

    def identify(self, looked: Iterable[str], latest: Mapping[str, Observation]) -> list[str]:
        """Take in the panes that were looked at. Returns the keys of the workers that concerns."""
        looked, newcomers = set(looked), set()
        touched = {latest[key].pane.session_id for key in looked}
        concerned, unnoted = [], []
        for id_ in filter(touched.__contains__, self._sessions):
            session = [latest[key] for key in self._sessions[id_] if key in latest]
            agent_panes, some = naming.agent_panes(session), session[0].pane
            new = [id_ for id_ in agent_panes if id_ not in some.agent_panes.split()]
            claims = naming.window_claims(session, agent_panes)
            for option, words in ((AGENT_PANES, new), (AGENT_WINDOWS, claims)):
                unnoted += [("-a", "-t", id_, option, f" {word}") for word in words]
            claims += some.agent_windows.split()
            found = {seen.pane.key: self._identity(seen) for seen in self._workers(session)}
            for key in map(some.key_of, agent_panes):
                if (
                    key in self.identities and key not in latest
                ):  # it has gone, and its session has not
                    found[key] = self.identities[key]
            for key, unnamed in found.items():
                seen = latest.get(key)
                pane = seen.pane if seen else replace(some, id=pane_of(key))
                identity = _named(unnamed, pane, agent_panes, claims, gone=seen is None)
                known = self.identities.get(key)
                if key in looked or identity != known:
                    concerned.append(key)
                if seen and (known is None or known.name != identity.name):
                    newcomers.add(identity.name)
                self.identities[key] = identity
            for key in set(self._sessions[id_]) & latest.keys() - found.keys():
                self._drop(key)
        with suppress(TmuxError):  # the next look tries again
            set_options(self._tmux, unnoted)
        for key in self.gone(latest) if newcomers else ():
            if self.identities[key].name in newcomers:
                self._drop(key)
        self._check_names()
        return [key for key in concerned if key in self.identities]

    def gone(self, latest: Mapping[str, Observation]) -> list[str]:
        return sorted(self.identities.keys() - latest.keys())

    def session_lives(self, record: Record) -> bool:
        return any(pane.session == record.session for pane in self._listing or ())

    def _drop(self, key: str) -> None:
        if self.identities.pop(key, None):
            self.dropped.append(key)

    def _matters(self, session: list[Pane]) -> bool:
        earlier = map(session[0].key_of, session[0].agent_panes.split())
        return any(map(self._may_be, session)) or any(key in self.identities for key in earlier)

    def _may_be(self, pane: Pane) -> bool:
        # A known worker stays one when its session is renamed.
        asked = self.selection.agents or pane.key in self._covered or pane.key in self.identities
        return asked and pane.id != self._skipped

    def _workers(self, session: list[Observation]) -> list[Observation]:
        candidates = [seen for seen in session if self._may_be(seen.pane)]
        self._wanted.update(seen.pane.key for seen in candidates if seen.agent)
        needs_one = any(seen.pane.key in self._covered for seen in candidates)
        return workers_among(candidates, self._wanted, needs_one)

    def _identity(self, seen: Observation) -> Identity:
        explicit = seen.pane.key in self._covered and self.selection.is_explicit
        return Identity(seen.pane.key, "", explicit, self._ao.get(seen.pane.session))

    def _check_names(self) -> None:
        """Once: refuse a session's name that does not mean what the command needs."""
        unchecked, self._unchecked = self._unchecked, {}
        for name, keys in unchecked.values():
            workers = [identity for key, identity in self.identities.items() if key in keys]
            if not workers:
                raise naming.closed(name)
            shared = [identity for identity in workers if identity.shares_session]
            refused = {
                SharedName.ALL: False,
                SharedName.ALL_WITH_THE_FIRST: shared and not any(s.was_first for s in shared),
                SharedName.REFUSED: shared or workers[1:],
            }
            if refused[self.selection.shared]:
                raise naming.ambiguous(name, (identity.name for identity in workers))


def _named(
    identity: Identity, pane: Pane, agents: Sequence[str], claims: Sequence[str], *, gone: bool
) -> Identity:
    """Of a `pane` that has `gone`, only the id and the session are right."""
    if {*agents} <= {pane.id}:
        return replace(identity, name=pane.session, shares_session=False, formerly=())
    if not gone:
        name = naming.name_of(pane, agents, claims)
    else:
        name = identity.name if ":" in identity.name else naming.pane_name(pane.session, pane.id)
    earlier = naming.earlier_names(pane, agents, claims)
    return replace(
        identity,
        name=name,
        shares_session=True,
        was_first=agents[0] == pane.id,
        formerly=tuple((other, pane.created) for other in earlier if other != name),
    )
