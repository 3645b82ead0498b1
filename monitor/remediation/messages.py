"""Puts one message into an agent's input box, submits it, and sees that it went in."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

from classifiers import State
from classifiers.screen import plain
from classifiers.states import BUSY, STARTING
from monitor import locks
from monitor.errors import NotSentError, TmuxError, described
from monitor.files import private_folder
from monitor.fleet import Fleet
from monitor.observe.observer import Observation
from monitor.observe.panes import Pane
from monitor.observe.processes import Kind
from monitor.remediation import keys

Delivery = Literal["submitted", "queued"]

_TURN_IN_LINE = 120.0  # how long to wait for other senders
_BECOME_READY = 1.5  # a box can be missing for a moment, in the middle of a redraw
_APPEAR = 10.0
_PASTE_BURST = 0.3  # agents take an Enter that comes sooner for a part of the paste
_SUBMIT = 3.0
_ENTERS = 3
_GLANCE = 0.05
_FOLDED = re.compile(r"\[(?:Pasted|\.\.\.Truncated)[^\]]{0,60}\]")  # stands for a long paste


def cleaned(text: str) -> str:
    lines = re.sub("\r\n?", "\n", text.encode(errors="replace").decode())
    # A tab completes a word, in an agent that does not know a paste from typing.
    return plain(lines).expandtabs(4).strip()


def refusal(seen: Observation) -> str | None:
    """Pure: why no text may be typed into this pane, or None if it may."""
    program, reading = seen.program, seen.reading
    if program.kind is not Kind.AGENT:
        holders = {Kind.SHELL: "a shell", Kind.NONE: "nothing"}
        return f"{holders.get(program.kind, program.name)} is in its foreground, not a known agent"
    if program.stopped:
        return "its agent is stopped"
    waiting = seen.status is not None and seen.status.status == "waiting"
    if reading.state is State.TUI_BLOCKED or reading.menu or waiting:
        return "a dialog is open"
    if reading.box_rows is None or reading.reason == STARTING:
        return "it shows no input box that takes a message"
    if reading.draft:
        return "its input box holds a draft"
    return None


def send(fleet: Fleet, pane: Pane, text: str) -> Delivery:
    """Raises NotSentError. The text is pasted once at most."""
    text = cleaned(text)
    # Enter would take a completion of the last word, or make a new line after a backslash.
    ending = " " if re.search(r"(?:\\|(?<!\S)[@$]\S*)\Z", text[-500:]) else ""
    with turn_to_type(fleet, pane):
        deadline = fleet.clock.now().awake + _BECOME_READY
        while True:
            before = ready(fleet, pane)
            rows = [*(before.reading.box_rows or ())]
            try:
                if keys.paste(fleet.tmux, before, text + ending, rows):
                    break
            except OSError as error:
                cause = f"no temporary file can be written ({error.strerror})"
                raise NotSentError(cause, typed=False) from error
            if fleet.clock.now().awake > deadline:
                raise NotSentError("its pane takes no input, or keeps changing", typed=False)
        try:
            return _submit(fleet, before, text)
        except TmuxError as error:
            raise NotSentError(str(error).rstrip("."), typed=True) from error


def attempt(deliver: Callable[[], Delivery]) -> Delivery | NotSentError:
    """For a thread: the failure as a value."""
    try:
        return deliver()
    except NotSentError as error:
        return error
    except (TmuxError, OSError) as error:  # the paste may have been on its way
        return NotSentError(str(error).rstrip("."), typed=True)


@contextmanager
def turn_to_type(fleet: Fleet, pane: Pane) -> Iterator[None]:
    """Keep other senders out of this pane."""
    with ExitStack() as stack:
        try:
            folder = private_folder(fleet.records.folder / pane.key)
            stack.enter_context(locks.held(folder, _TURN_IN_LINE))
        except OSError as error:
            cause = f"its lock cannot be taken ({described(error)})"
            raise NotSentError(cause, typed=False) from error
        yield


def ready(fleet: Fleet, pane: Pane) -> Observation:
    """The pane at this instant, if text may be typed into it."""
    if keys.person_is_typing(fleet.tmux, pane.id, fleet.clock):
        raise NotSentError("someone is typing in its pane", typed=False)
    deadline = fleet.clock.now().awake + _BECOME_READY
    while (seen := fleet.afresh(pane)) and (why := refusal(seen)):
        redrawing = seen.program.agent and seen.reading.state is State.UNKNOWN
        if not redrawing or fleet.clock.now().awake > deadline:
            raise NotSentError(why, typed=False)
        fleet.clock.sleep(_GLANCE)
    if seen is None:
        raise NotSentError("its pane has gone", typed=False)
    return seen


def delivery(before: Observation, seen: Observation, text: str) -> Delivery | None:
    """Pure: whether the screen shows that the text has left the box and gone in."""
    reading = seen.reading
    if reading.draft:
        return None
    if reading.state is State.QUEUED:
        return "queued"
    moved_on = reading.subject != before.reading.subject
    if before.reading.state not in BUSY:
        return "submitted" if reading.state in BUSY or moved_on else None
    # A running turn moves on by itself, and its dialog can cover a box that still holds the text.
    shown = _letters(text)[-40:] in _letters(plain(seen.text)) or _FOLDED.search(seen.text)
    return "submitted" if shown and reading.state is not State.UNKNOWN else None


def watch_for(
    fleet: Fleet, before: Observation, seconds: float, done: Callable[[Observation], object]
) -> Observation:
    """The first look that satisfies `done`, or else the last."""
    deadline = fleet.clock.now().awake + seconds
    while True:
        fleet.clock.sleep(_GLANCE)
        seen = fleet.afresh(before.pane)
        if seen is None or seen.program != before.program:
            raise NotSentError("its agent went away after the text was pasted", typed=True)
        if done(seen) or fleet.clock.now().awake > deadline:
            return seen


def _submit(fleet: Fleet, before: Observation, text: str) -> Delivery:
    def holds_text(seen: Observation) -> bool:
        return _is_ours(seen.reading.draft, text)

    def blocked(seen: Observation) -> bool:
        return seen.reading.state is State.TUI_BLOCKED or seen.reading.menu is not None

    watch_for(fleet, before, _APPEAR, lambda seen: holds_text(seen) or blocked(seen))
    fleet.clock.sleep(_PASTE_BURST)
    enters, deadline = 0, fleet.clock.now().awake + _APPEAR
    while enters < _ENTERS and fleet.clock.now().awake < deadline:
        seen = watch_for(fleet, before, _BECOME_READY, lambda s: holds_text(s) or blocked(s))
        if enters and (result := delivery(before, seen, text)):
            return result
        rows = seen.reading.box_rows
        if blocked(seen):
            raise NotSentError("a dialog opened after the paste, so Enter was not sent", typed=True)
        if rows is None or not holds_text(seen):
            raise NotSentError("its input box does not show the pasted text alone", typed=True)
        if keys.person_is_typing(fleet.tmux, before.pane.id, fleet.clock):
            raise NotSentError("someone began typing; the text is in its input box", typed=True)
        if keys.press(fleet.tmux, seen, keys.Key.ENTER, [*rows, seen.reading.regions["draft"][-1]]):
            enters += 1
            seen = watch_for(fleet, before, _SUBMIT, lambda s: delivery(before, s, text))
            if not holds_text(seen) and not delivery(before, seen, text):
                seen = watch_for(fleet, before, _APPEAR, lambda s: delivery(before, s, text))
            if result := delivery(before, seen, text):
                return result
            if not holds_text(seen):
                raise NotSentError("its screen does not show that the text went in", typed=True)
    raise NotSentError("Enter had no effect; the text is still in its input box", typed=True)


def _is_ours(draft: str, text: str) -> bool:
    """Whether a box shows the end of `text`, folded or scrolled, and nothing else."""
    unfolded, folds = _FOLDED.subn("\0", " ".join(draft.split()))
    if folds:
        return all(_letters(part) in _letters(text) for part in unfolded.split("\0"))
    return bool(draft) and _letters(text).endswith(_letters(draft))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
