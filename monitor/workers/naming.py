"""Pure: what each worker is called, and which worker a name stands for.

A session's name stands for its worker until agents have run in two of its panes. From then on each
is `SESSION:WINDOW`, or else `SESSION.%ID`, so that the name never passes from one to another.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from classifiers.catalog import GENERIC
from monitor.errors import BabysitError, UnknownNameError
from monitor.observe.ao import AoWorker, id_in
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind
from monitor.tmux.panes import Pane, pane_of
from monitor.workers import windows

Ao = Mapping[str, AoWorker]
_KINDS_OF_NAME = ("cmd", "tmux")  # before a colon, these are no session


def pane_name(session: str, pane: str) -> str:
    return f"{session}.{pane}"


def name_of(pane: Pane, agent_panes: Sequence[str], claims: Sequence[str]) -> str:
    if {*agent_panes} <= {pane.id}:
        return pane.session
    by_window = pane.id in agent_panes and pane.session not in _KINDS_OF_NAME
    held = windows.labels_held(pane, claims) if by_window else []
    return f"{pane.session}:{held[0]}" if held else pane_name(pane.session, pane.id)


def earlier_names(pane: Pane, agent_panes: Sequence[str], claims: Sequence[str]) -> list[str]:
    """What history may have called a worker in a shared session, and nobody else."""
    labels = {unquote(re.split("[=!]", claim)[-1]) for claim in claims}
    own = [label for label in labels if windows.claimants(label, claims) == {pane.id}]
    first = [pane.session] if agent_panes[0] == pane.id else []
    return [*first, pane_name(pane.session, pane.id), *sorted(f"{pane.session}:{x}" for x in own)]


def window_claims(session: Sequence[Observation], agent_panes: Sequence[str]) -> list[str]:
    """Those that are not yet noted."""
    return windows.new_claims([seen.pane for seen in session if seen.pane.id in agent_panes])


def in_window(name: str, label: str, session: Sequence[Observation]) -> str:
    """The key of the worker in a window of this session."""
    agents, panes = agent_panes(session), [seen.pane for seen in session]
    claims = [*panes[0].agent_windows.split(), *window_claims(session, agents)]
    by_index = [pane for pane in panes if str(pane.index) == label]
    inside = by_index or [pane for pane in panes if pane.window == label]
    if not inside:
        if windows.claimants(label, claims) - {pane.id for pane in panes}:
            raise closed(name)
        every = ", ".join(dict.fromkeys(f"{pane.index} ({pane.window})" for pane in panes))
        raise UnknownNameError(f"No worker is named {name!r}. That session's windows: {every}.")
    pane, *others = [pane for pane in inside if pane.id in agents] or inside
    if pane.id not in agents:
        is_clear = not windows.claimants(label, claims)
    elif pane.named_by_tmux and not by_index:
        is_clear = set(agents) <= {pane.id for pane in panes}
    else:
        is_clear = label in windows.labels_held(pane, claims)
    if others or not is_clear:
        raise ambiguous(name, (name_of(each, agents, claims) for each in (pane, *others)))
    return pane.key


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
    if not dot and ":" in recorded:
        return name == recorded or answers_to(recorded.partition(":")[0], name)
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
