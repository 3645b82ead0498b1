"""Works out the command that brings a dead agent back as it was, or why there is none."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from classifiers.arguments import to_resume
from monitor.errors import NotRestartedError
from monitor.observe.observer import Observation
from monitor.observe.process_facts import exists
from monitor.workers.fleet import Fleet
from monitor.workers.launches import Launch


class Relaunch(NamedTuple):
    words: list[str]
    folder: str
    conversation: str | None
    home: str | None


def relaunch(fleet: Fleet, launch: Launch, left: Observation | None) -> Relaunch:
    """`left` is its pane, if that is still there."""
    how, profile = launch.invocation, fleet.launches.profile_of(launch)
    if is_alive(launch):
        raise NotRestartedError(f"its agent is still running, as process {how.pid}")
    if how.obstacle or profile is None or profile.restart is None:
        raise NotRestartedError(how.obstacle or f"no profile says how to resume {launch.agent}")
    if not launch.interactive:
        raise NotRestartedError("it was never seen at its prompt")
    for what, path in (("folder", how.folder), ("program", how.program[0])):
        if not Path(path).exists():
            raise NotRestartedError(f"its {what} {path} has gone")
    talk = fleet.launches.conversation_of(launch)
    id_ = talk.id if talk and (talk.prompt or talk.answer or talk.turn or talk.title) else None
    if id_ is None and (launch.took_turn or how.had_conversation):
        raise NotRestartedError(
            f"its transcript {launch.tie.location} cannot be read"
            if launch.tie
            else "no transcript was tied to it, so it would come back without its conversation"
        )
    for other in fleet.launches.every() if talk and id_ else ():
        if talk and other.tie and other.tie.location == talk.location and is_alive(other):
            raise NotRestartedError(f"its conversation is open in {other.name}")
    shown = left.reading.mode if left and left.reading.agent == launch.agent else None
    modes = launch.mode, shown, talk.mode if talk else None
    arguments = to_resume(how.flags, profile.restart, id_, modes)
    return Relaunch([*how.program, *arguments], how.folder, id_, how.home)


def is_alive(launch: Launch) -> bool:
    return exists(launch.invocation.pid, launch.invocation.started)


def script(plan: Relaunch, variables: Sequence[str], missing: Path, own: Mapping[str, str]) -> str:
    """For sh. It deletes itself, and starts nothing if one of `variables` has no value.

    A variable that the pane lacks is taken from `own`.
    """
    lines = ['rm -f -- "$0"']
    if plan.home:
        lines.append(f"export HOME={shlex.quote(plan.home)}")
    for name in variables:
        lacking = f"echo {name} >>{shlex.quote(str(missing))}"
        otherwise = f"export {name}={shlex.quote(own[name])}" if name in own else lacking
        lines.append(f'[ -n "${{{name}+set}}" ] || {otherwise}')
    return "\n".join(
        [
            *lines,
            f"[ ! -e {shlex.quote(str(missing))} ] || exit 1",
            r"printf '\033[?1049l\033[H\033[2J'",  # what the dead one drew
            f"cd -- {shlex.quote(plan.folder)} && exec {shlex.join(plan.words)}\n",
        ]
    )
