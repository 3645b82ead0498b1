"""Which sessions a command covers, and which of a session's panes are its workers."""

from collections.abc import Container, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase

from msgspec import Struct

from classifiers.catalog import GENERIC
from monitor.observe.observer import Observation
from monitor.workers.naming import Ao, ao_id, is_aos


class SharedName(Enum):
    """What a command makes of the name of a session that has had several agents."""

    ALL = auto()
    ALL_WITH_THE_FIRST = auto()  # refused once the worker that first had the name has gone
    REFUSED = auto()


class Selection(Struct, frozen=True):
    """`names` if there are any; else sessions that fit `globs`; else ao's workers."""

    names: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    agents: bool = False  # and every other pane that runs an agent
    own_pane: bool = True  # whether the pane that babysit runs in may be a worker
    commands: tuple[str, ...] = ()  # the ids of wrapped commands
    running_commands: bool = False
    shared: SharedName = SharedName.ALL

    @property
    def needs_tmux(self) -> bool:
        return bool(self.names or not self.commands)

    @property
    def is_explicit(self) -> bool:
        """Whether the user asked for the workers that it covers, rather than for any agent."""
        return bool(self.names or self.globs or not self.agents)

    def covers(self, session: str, key: str, ao: Ao) -> bool:
        """`names` must have been through `resolve`."""
        if self.names or self.commands:
            return session in self.names or key in self.names
        if self.globs:
            aliases = filter(None, (session, ao_id(session, ao)))
            return any(fnmatchcase(alias, glob) for alias in aliases for glob in self.globs)
        return is_aos(session, ao)


def workers_among(
    session: Sequence[Observation], wanted: Container[str], needs_one: bool
) -> list[Observation]:
    """A session's agent panes and `wanted` ones; or else, if it `needs_one`, the likeliest."""
    found = [seen for seen in session if seen.agent or seen.problem or seen.pane.key in wanted]
    if found or not needs_one or not session:
        return found
    if earlier := session[0].pane.agent_panes.split():  # no other pane stands in for those
        return [seen for seen in session if seen.pane.id in earlier]
    leftovers = (seen for seen in session if seen.reading.agent != GENERIC)
    return [next(leftovers, session[0])]
