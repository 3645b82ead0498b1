"""Puts one message into an agent's input box, submits it, and sees that it went in."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from classifiers import Reading, State
from classifiers.profile import pattern
from classifiers.screen import plain
from classifiers.states import BUSY
from monitor.errors import NotSentError, TmuxError
from monitor.observe.observer import Observation
from monitor.remediation import readiness
from monitor.remediation.typing_lock import turn_to_type
from monitor.support.text import letters
from monitor.tmux import keys, people
from monitor.tmux.keys import Key
from monitor.tmux.people import Typist
from monitor.workers.fleet import Fleet
from monitor.workers.tracking import STREAM_PAUSE, track

Delivery = Literal["submitted", "queued"]

_REDRAW = 1.5  # a box can be missing for a moment
_SETTLE = STREAM_PAUSE + 2  # even a sender that cannot wait lets a screen come to rest
_APPEAR = 10.0
_SUBMIT = 3.0
_PRESSES = 3
_FIRST_GLANCE, _GLANCE, _PATIENT_GLANCE = 0.005, 0.05, 0.3
_HIDDEN_AGENTS = "it has subagents, and one could open a dialog under the Enter that this needs"


class Sent(NamedTuple):
    delivery: Delivery
    before: Observation  # the last look before the key that submitted it


def cleaned(text: str) -> str:
    lines = re.sub("\r\n?", "\n", text.encode(errors="replace").decode())
    # A tab completes a word, in an agent that does not know a paste from typing.
    return plain(lines).expandtabs(4).strip()


def send(
    fleet: Fleet,
    seen: Observation,
    text: str,
    *,
    patience: float = 0,
    on_wait: Callable[[str], None] = lambda _: None,
) -> Sent:
    """Raises NotSentError. The text is pasted once at most, and only for the process in `seen`.

    It waits up to `patience` seconds for a turn to end, and gives `on_wait` each new reason.
    """
    if seen.program.agent is None:
        raise NotSentError(str(readiness.refusal(seen)), typed=False)
    sender = _Sender(fleet, seen, cleaned(text), patience, on_wait)
    try:
        return sender.send()
    except TmuxError as error:
        raise NotSentError(str(error).rstrip("."), typed=sender.typed) from error


def attempt(deliver: Callable[[], Sent]) -> Delivery | NotSentError:
    """For a thread: the failure as a value."""
    try:
        return deliver().delivery
    except NotSentError as error:
        return error


class _Sender:
    def __init__(
        self,
        fleet: Fleet,
        seen: Observation,
        text: str,
        patience: float,
        on_wait: Callable[[str], None],
    ) -> None:
        self._fleet, self._first, self._text, self._on_wait = fleet, seen, text, on_wait
        profile = fleet.catalog.named(seen.reading.agent)
        self._safe_key, self._pause = readiness.key_during_turn(profile, text), profile.paste_pause
        self._record = track(None, seen, now := fleet.clock.now())
        self._deadline = now.awake + patience
        self._obstacle: tuple[str, float] | None = None  # the latest, and since when
        self._told = ""
        self._met_turn = self._turn_since_paste = False
        self.typed = False

    def send(self) -> Sent:
        while True:
            # Taken for each look, so that another sender's paste is never mistaken for a draft.
            with turn_to_type(self._fleet, self._first.pane.key):
                seen = self._look()
                obstacle = self._before_paste(seen) or self._paste(seen)
                if obstacle is None:
                    return self._submit()
            self._wait_out(*obstacle)

    def _before_paste(self, seen: Observation) -> tuple[str, float | None] | None:
        """What is in the way, and how long it may take to pass: None if it is part of a turn."""
        state, wall = self._record.state, self._fleet.clock.now().wall
        if why := readiness.refusal(seen):
            goes_on = state in (*BUSY, State.TUI_BLOCKED, State.UNKNOWN)
            if self._met_turn and goes_on and why != readiness.SUBAGENT:
                return why, None
            return why, _REDRAW if state is State.UNKNOWN else 0
        if self._safe_key is None:
            if seen.reading.hidden_agents:
                return _HIDDEN_AGENTS, 0
            if not readiness.is_at_rest(seen, self._record, self._fleet.clock.now()):
                return (readiness.TURN, None) if state in BUSY else ("it keeps changing", _SETTLE)
        person = people.typist(self._fleet.tmux, seen.pane, wall)
        if person is Typist.SEEN:
            return person, None if self._met_turn else 0
        if person and people.had_input(seen.pane, wall):  # which may be our own last message
            return person, None if self._met_turn else people.PAUSE + people.INPUT_STEP + 1
        return None

    def _paste(self, seen: Observation) -> tuple[str, float] | None:
        # Enter would take a completion of the last word, or make a new line after a backslash.
        ending = " " if re.search(r"(?:\\|(?<!\S)[@$]\S*)\Z", self._text[-500:]) else ""
        rows = [*(seen.reading.box_rows or ())]
        self.typed = True  # if tmux fails now, the paste may have been on its way
        try:
            self.typed = keys.paste(self._fleet.tmux, seen, self._text + ending, rows)
        except OSError as error:
            cause = f"no temporary file can be written ({error.strerror})"
            raise NotSentError(cause, typed=False) from error
        return None if self.typed else ("its pane takes no input, or keeps changing", _REDRAW)

    def _wait_out(self, why: str, longest: float | None) -> None:
        now = self._fleet.clock.now().awake
        if self._obstacle is None or self._obstacle[0] != why:
            self._obstacle = why, now
        self._met_turn |= longest is None
        if now >= (self._deadline if longest is None else self._obstacle[1] + longest):
            raise NotSentError(why, typed=self.typed)
        slow = longest is None or longest > _SETTLE
        if slow and why != self._told:
            self._on_wait(why)
            self._told = why
        self._fleet.clock.sleep(_PATIENT_GLANCE if slow else _GLANCE)

    def _submit(self) -> Sent:
        clock, safe_key, presses = self._fleet.clock, self._safe_key, 0
        self._watch_for(_APPEAR, self._is_decided)
        clock.sleep(self._pause)
        before: Observation | None = None
        while presses < _PRESSES:
            seen = self._watch_for(_REDRAW, self._is_decided)
            if before and (result := delivery(before, seen, self._text)):
                return Sent(result, before)
            rows = self._box_of_ours(seen)
            if safe_key is None and self._record.state in BUSY:  # it began a turn by itself
                self._turn_since_paste = True
                self._wait_out(f"{readiness.TURN}; the text is in its input box", None)
            elif safe_key is None and self._is_between_turns(seen):
                self._wait_out("it keeps changing; the text is in its input box", _SETTLE)
            elif safe_key is None and seen.reading.hidden_agents:
                raise NotSentError(_HIDDEN_AGENTS, typed=True)
            elif not keys.press(self._fleet.tmux, seen, safe_key or Key.ENTER, rows):
                self._wait_out("its pane keeps changing; the text is in its input box", _APPEAR)
            elif result := self._confirm(before := seen):
                return Sent(result, before)
            else:  # an earlier version of the agent may not know its safe key
                presses, safe_key = presses + 1, safe_key if safe_key is Key.ENTER else None
        raise NotSentError("Enter had no effect; the text is still in its input box", typed=True)

    def _box_of_ours(self, seen: Observation) -> list[int]:
        """The rows of a box that holds our text alone, with nobody else at it."""
        rows = seen.reading.box_rows
        if readiness.shows_dialog(seen):
            raise NotSentError("a dialog opened after the paste, so no key was sent", typed=True)
        if seen.reading.subagent_view:
            raise NotSentError(readiness.SUBAGENT, typed=True)
        if rows is None or not self._holds_text(seen):
            raise NotSentError("its input box does not show the pasted text alone", typed=True)
        if people.typist(self._fleet.tmux, seen.pane, self._fleet.clock.now().wall) is Typist.SEEN:
            raise NotSentError("someone began typing; the text is in its input box", typed=True)
        return [*rows, seen.reading.regions["draft"][-1]]

    def _confirm(self, before: Observation) -> Delivery | None:
        """None if the key had no effect."""

        def result(seen: Observation) -> Delivery | None:
            return delivery(before, seen, self._text)

        seen = self._watch_for(_SUBMIT, result)
        if not self._holds_text(seen) and not result(seen):
            seen = self._watch_for(_APPEAR, result)
        if not self._holds_text(seen) and not result(seen):
            raise NotSentError("its screen does not show that the text went in", typed=True)
        return result(seen)

    def _watch_for(self, seconds: float, done: Callable[[Observation], object]) -> Observation:
        """The first look that satisfies `done`, or else the last."""
        clock = self._fleet.clock
        deadline, pause = clock.now().awake + seconds, _FIRST_GLANCE
        while not done(seen := self._look()) and clock.now().awake <= deadline:
            clock.sleep(pause)
            pause = min(1.5 * pause, _GLANCE)
        return seen

    def _look(self) -> Observation:
        seen = self._fleet.look_now(self._first.pane)
        if seen is None:
            raise NotSentError("its pane has gone", typed=self.typed)
        if seen.program.pid != self._first.program.pid:
            raise NotSentError("its agent went away", typed=self.typed)
        self._record = track(self._record, seen, self._fleet.clock.now())
        return seen

    def _is_between_turns(self, seen: Observation) -> bool:
        now = self._fleet.clock.now()
        return self._turn_since_paste and not readiness.is_at_rest(seen, self._record, now)

    def _is_decided(self, seen: Observation) -> bool:
        return self._holds_text(seen) or readiness.shows_dialog(seen)

    def _holds_text(self, seen: Observation) -> bool:
        return _is_ours(seen.reading, self._text)


def delivery(before: Observation, seen: Observation, text: str) -> Delivery | None:
    """Pure: whether the screen shows that the text has left the box and gone in."""
    reading = seen.reading
    if reading.draft:
        return None
    if reading.state is State.QUEUED:
        return "queued"
    if before.reading.state not in BUSY:
        moved_on = reading.digest != before.reading.digest
        return "submitted" if reading.state in BUSY or moved_on else None
    # A running turn moves on by itself, and its dialog can cover a box that still holds the text.
    return "submitted" if shows(seen, text) and reading.box_rows else None


def shows(seen: Observation, text: str) -> bool:
    folded = pattern(seen.reading.phrases.folded)
    return letters(text)[-40:] in letters(plain(seen.text)) or bool(folded.search(seen.text))


def _is_ours(reading: Reading, text: str) -> bool:
    """Whether a box shows the end of `text`, folded or scrolled, and nothing else."""
    draft = reading.draft
    unfolded, folds = pattern(reading.phrases.folded).subn("\0", " ".join(draft.split()))
    if folds:
        return all(letters(part) in letters(text) for part in unfolded.split("\0"))
    return bool(draft) and letters(text).endswith(letters(draft))
