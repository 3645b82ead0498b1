"""Pure: what each worker is called, and which worker a name stands for.

A session's name stands for its worker until agents have run in two of its panes. From then on each
is `SESSION.%ID`, so that the name never passes from one to another.
"""

from collections.abc import Iterable, Mapping, Sequence

from classifiers.catalog import GENERIC
from monitor.errors import BabysitError, UnknownNameError
from monitor.observe.ao import AoWorker, id_in
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind
from monitor.tmux.panes import Pane, pane_of

Ao = Mapping[str, AoWorker]


def pane_name(session: str, pane: str) -> str:
    return f"{session}.{pane}"


def name_of(session: str, pane: str, agent_panes: Sequence[str]) -> str:
    return session if {*agent_panes} <= {pane} else pane_name(session, pane)


def agent_panes(session: Sequence[Observation]) -> list[str]:
    """The panes of one session that are known to have run an agent, the earliest first."""
    now = sorted((seen.pane.id for seen in session if _ran_agent(seen)), key=_number)
    return list(dict.fromkeys([*session[0].pane.agent_panes.split(), *now]))


def home_of(listings: Sequence[Pane], ao: Ao) -> Pane:
    """Among the sessions that share a pane, the one that names it: ao's, or else the oldest."""
    return min(listings, key=lambda pane: (not is_aos(pane.session, ao), _number(pane.session_id)))


def ao_id(session: str, ao: Ao) -> str | None:
    return ao[session].id if session in ao else id_in(session)


def is_aos(session: str, ao: Ao) -> bool:
    return ao_id(session, ao) is not None or session.startswith("ao-")


def resolve(name: str, places: Sequence[tuple[str, str]], ao: Ao) -> str | None:
    """The session, or the pane's key, that a name stands for among (session, key) pairs."""
    wanted, _, number = name.rpartition("%")
    for session, key in places:
        if name == session:
            return session
        if f"%{number}" == pane_of(key) and name != number:
            sessions = "", f"{session}.", f"{ao_id(session, ao) or session}."
            if wanted in sessions:
                return key  # a restarted server would give the same id to another pane
    found = sorted({session for session, _ in places if ao_id(session, ao) == name})
    if len(found) > 1:
        raise BabysitError(f"{name!r} could be {' or '.join(found)}. Give the whole name.")
    return found[0] if found else None


def answers_to(recorded: str, name: str) -> bool:
    """Whether a name in the history is `name`, or is within the session that `name` is."""
    session, dot, number = recorded.partition(".%")
    sessions = [alias for alias in (session, id_in(session)) if alias]
    panes = [f"%{number}", *(f"{alias}.%{number}" for alias in sessions)] if dot else []
    return name in (*sessions, *panes)


def ambiguous(name: str, choices: Iterable[str]) -> BabysitError:
    return BabysitError(
        f"{name!r} has had more than one agent, so it names none of them. "
        f"Choose from: {', '.join(choices)}."
    )


def unknown_name(name: str, panes: Sequence[Pane]) -> UnknownNameError:
    from difflib import get_close_matches

    for pane in panes:
        if name in (pane_name(pane.session, id_) for id_ in pane.agent_panes.split()):
            return closed(name)
    sessions = sorted({pane.session for pane in panes})
    aliases = {id_in(session) or session: session for session in sessions}
    near = [session for session in sessions if name in session]
    near += [aliases[alias] for alias in get_close_matches(name, aliases, 5)]
    hint = f"Did you mean: {', '.join(list(dict.fromkeys(near))[:8])}?" if near else ""
    listing = f"Sessions: {', '.join(sessions[:8])}." if sessions else "There are no sessions."
    return UnknownNameError(f"No worker is named {name!r}. {hint or listing}")


def closed(name: str) -> UnknownNameError:
    return UnknownNameError(f"The pane of the worker {name!r} has closed.")


def _ran_agent(seen: Observation) -> bool:
    """An agent that died before we first looked has left its input box behind."""
    left_behind = seen.reading.agent != GENERIC and "input" in seen.reading.regions
    return bool(seen.agent) or (left_behind and seen.program.kind in (Kind.SHELL, Kind.NONE))


def _number(id_: str) -> int:
    return int(id_[1:])
