"""Which sessions a command covers, and which of a session's panes are its workers."""

from collections.abc import Container, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from classifiers.catalog import GENERIC
from monitor.errors import BabysitError, UnknownNameError
from monitor.observe.ao import AoWorker, id_in
from monitor.observe.observer import Observation
from monitor.observe.panes import pane_of

Ao = Mapping[str, AoWorker]


class Selection(Struct, frozen=True):
    """`names` if there are any; else sessions that fit `globs`; else ao's workers."""

    names: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    agents: bool = False  # and every other pane that runs an agent
    own_pane: bool = True  # whether the pane that babysit runs in may be a worker
    commands: tuple[str, ...] = ()  # the ids of wrapped commands
    running_commands: bool = False

    @property
    def needs_tmux(self) -> bool:
        return bool(self.names or not self.commands)

    def covers(self, session: str, key: str, ao: Ao) -> bool:
        """`names` must have been through `resolve`."""
        if self.names or self.commands:
            return session in self.names or key in self.names
        ao_id = _ao_id(session, ao)
        if self.globs:
            aliases = filter(None, (session, ao_id))
            return any(fnmatchcase(alias, glob) for alias in aliases for glob in self.globs)
        return ao_id is not None or session.startswith("ao-")

    def is_explicit(self, session: str, key: str, ao: Ao) -> bool:
        """Whether the user asked for this worker, rather than for any agent there may be."""
        return self.covers(session, key, ao) and bool(self.names or self.globs or not self.agents)


def pane_name(session: str, key: str) -> str:
    """The name of a worker that is not the first in its session."""
    return f"{session}.{pane_of(key)}"


def resolve(name: str, places: Sequence[tuple[str, str]], ao: Ao) -> str | None:
    """The session, or the pane's key, that a name stands for among (session, key) pairs."""
    for session, key in places:
        if name == session:
            return session
        if name in (pane_of(key), pane_name(session, key)):
            return key  # a restarted server would give the same id to another pane
    sessions = sorted({session for session, _ in places if _ao_id(session, ao) == name})
    if len(sessions) > 1:
        raise BabysitError(f"{name!r} could be {' or '.join(sessions)}. Give the whole name.")
    return sessions[0] if sessions else None


def unknown_name(name: str, sessions: Sequence[str]) -> UnknownNameError:
    from difflib import get_close_matches

    sessions = sorted(set(sessions))
    aliases = {id_in(session) or session: session for session in sessions}
    near = [session for session in sessions if name in session]
    near += [aliases[alias] for alias in get_close_matches(name, aliases, 5)]
    hint = f"Did you mean: {', '.join(list(dict.fromkeys(near))[:8])}?" if near else ""
    listing = f"Sessions: {', '.join(sessions[:8])}." if sessions else "There are no sessions."
    return UnknownNameError(f"No worker is named {name!r}. {hint or listing}")


def workers_among(
    session: Sequence[Observation], wanted: Container[str], covered: bool
) -> list[Observation]:
    """A session's agent panes and `wanted` ones; failing those, a covered session's first."""
    found = [seen for seen in session if seen.agent or seen.pane.key in wanted]
    if found or not covered or not session:
        return found
    leftovers = (seen for seen in session if seen.reading.agent != GENERIC)
    return [next(leftovers, session[0])]


def _ao_id(session: str, ao: Ao) -> str | None:
    return ao[session].id if session in ao else id_in(session)
