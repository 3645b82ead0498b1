"""Gives a worker a DRIVER message: through ao if ao tracks it, and otherwise as `send` does."""

import os
import subprocess
from pathlib import Path

from classifiers.states import BUSY
from monitor.driver.poll import head_of
from monitor.errors import NotSentError
from monitor.fleet import Fleet
from monitor.observe.ao import AoWorker
from monitor.observe.panes import Pane, list_panes
from monitor.observe.server import find_program
from monitor.oneline import one_line
from monitor.remediation import messages

_AO_TIMEOUT = 60.0
_SHOW = 10.0


def deliver(
    fleet: Fleet, pane: Pane, ao: AoWorker | None, folder: Path, commit: str, text: str
) -> messages.Delivery:
    if head_of(folder) != commit:
        raise NotSentError("it has committed since", typed=False)
    program = find_program("ao") if ao else None
    # ao types into a session's active pane, which with splits need not be the one we checked.
    alone = sum(other.session == pane.session for other in list_panes(fleet.tmux)) == 1
    if ao is None or program is None or not alone:
        return messages.send(fleet, pane, text)
    with messages.turn_to_type(fleet, pane):
        # Our checks come first, because ao would respawn a dead worker and erase a draft.
        before = messages.ready(fleet, pane)
        if before.reading.state in BUSY:
            raise NotSentError("it has started a turn", typed=False)
        _ao_send(program, ao.id, messages.cleaned(text), folder)
        seen = messages.watch_for(
            fleet, before, _SHOW, lambda s: messages.delivery(before, s, text)
        )
        if result := messages.delivery(before, seen, text):
            return result
    raise NotSentError("ao took it, but the screen does not show that it went in", typed=True)


def _ao_send(program: str, worker: str, text: str, folder: Path) -> None:
    # With this variable, ao would sign the message in the name of the agent that started us.
    environment = {name: value for name, value in os.environ.items() if name != "AO_SESSION_ID"}
    try:
        done = subprocess.run(
            [program, "send", worker, text],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=_AO_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise NotSentError("ao send gave no answer", typed=True) from None
    if done.returncode:
        complaint = one_line(done.stderr.decode(errors="replace")).strip()[:200]
        raise NotSentError(f"ao send failed: {complaint}", typed=True)
