"""Answers one trust dialog: move to the right option by its label, look again, confirm."""

from collections.abc import Callable

from msgspec import Struct

from classifiers.states import TRUST
from monitor.errors import TmuxError
from monitor.observe.observer import Observation
from monitor.remediation.policy import is_live_trust_dialog
from monitor.tmux.keys import Key, press
from monitor.tmux.people import typist
from monitor.workers.fleet import Fleet

# Agents drop the keys that come just as a dialog opens. After 0.15 s Claude Code also puts the
# highlight back on "No, exit", where an Enter that was aimed at Yes could land.
_SETTLE = 0.3
_REDRAWS = 3  # an agent that is starting adds notices above its dialog, which moves it
_PATIENCE = 3.0
_GLANCE, _SLOWEST_GLANCE = 0.005, 0.2


class Outcome(Struct, frozen=True):
    keys: tuple[Key, ...]
    chosen: str | None = None
    failure: str | None = None  # None also if the dialog went away without our help


def answer(fleet: Fleet, first: Observation, cancelled: Callable[[], bool]) -> Outcome:
    keys: list[Key] = []
    try:
        return _answer(fleet, first, keys, cancelled)
    except Exception as error:  # one worker's failure is its own
        why = str(error).rstrip(".") if isinstance(error, TmuxError) else repr(error)
        return Outcome(tuple(keys), failure=why)


def _answer(
    fleet: Fleet, first: Observation, keys: list[Key], cancelled: Callable[[], bool]
) -> Outcome:
    def outcome(failure: str | None) -> Outcome:
        return Outcome(tuple(keys), failure=failure)

    def settled() -> Observation | None:
        fleet.clock.sleep(_SETTLE)
        return fleet.look_now(first.pane)

    seen, redraws = settled(), 0
    while first.reading.menu and len(keys) <= len(first.reading.menu.options):
        if person := typist(fleet.tmux, first.pane, fleet.clock.now().wall):
            return outcome(person)
        if seen is None or seen.reading.reason != TRUST or cancelled():
            return outcome(None)
        menu, accept = seen.reading.menu, seen.reading.accept
        if menu is None or accept is None or not _same_dialog(first, seen):
            return outcome("the dialog changed while it was being answered")
        key = (
            Key.ENTER if menu.selected == accept else Key.DOWN if menu.selected < accept else Key.UP
        )
        last_row = seen.reading.regions["screen"][-1]
        if not press(fleet.tmux, seen, key, [*(option.row for option in menu.options), last_row]):
            if (redraws := redraws + 1) > _REDRAWS:
                return outcome("the pane changed just before the key, or takes no input")
            seen = settled()
            continue
        keys.append(key)
        responded, seen = _response(fleet, seen, key)
        if not responded:
            return outcome(f"it did not respond to {key.name.title()}")
        if key is Key.ENTER:
            return Outcome(tuple(keys), chosen=menu.options[accept].label)
    return outcome("the highlight did not reach the option that trusts this folder")


def _same_dialog(first: Observation, seen: Observation) -> bool:
    return is_live_trust_dialog(seen) and (seen.program, seen.trusted) == (
        first.program,
        first.trusted,
    )


def _response(fleet: Fleet, before: Observation, key: Key) -> tuple[bool, Observation | None]:
    """Whether the dialog goes after Enter, or its highlight moves after an arrow, and the look."""
    deadline = fleet.clock.now().awake + _PATIENCE
    pause = _GLANCE
    while fleet.clock.now().awake < deadline:
        fleet.clock.sleep(pause)
        pause = min(1.3 * pause, _SLOWEST_GLANCE)
        seen = fleet.look_now(before.pane)
        if seen is None or seen.program != before.program:
            return True, seen
        is_open = seen.reading.reason == TRUST
        if (
            not is_open
            if key is Key.ENTER
            else is_open and seen.reading.menu != before.reading.menu
        ):
            return True, seen
    return False, None
