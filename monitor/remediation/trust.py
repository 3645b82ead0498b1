"""Answers one trust dialog: move to the right option by its label, look again, confirm."""

from collections.abc import Callable

from msgspec import Struct

from classifiers.states import TRUST
from monitor.errors import NotSentError, TmuxError
from monitor.observe.observer import Observation
from monitor.remediation.hand import DialogGoneError, Hand, StoppedError
from monitor.remediation.policy import is_live_trust_dialog
from monitor.remediation.typing_lock import turn_to_type
from monitor.tmux.keys import Key, Letter
from monitor.workers.fleet import Fleet


class Outcome(Struct, frozen=True):
    keys: tuple[Key | Letter, ...]
    chosen: str | None = None
    failure: str | None = None  # None also if the dialog went away without our help


def answer(fleet: Fleet, first: Observation, cancelled: Callable[[], bool]) -> Outcome:
    wanted = _accepted(first)

    def is_same(seen: Observation) -> bool:
        if cancelled() and hand.keys[-1:] != [Key.ENTER]:
            raise DialogGoneError
        if seen.reading.reason != TRUST:
            return False
        if is_live_trust_dialog(seen) and (seen.trusted, _accepted(seen)) == (
            first.trusted,
            wanted,
        ):
            return True
        raise StoppedError("the dialog changed while it was being answered")

    hand = Hand(fleet, first, is_same)
    try:
        with turn_to_type(fleet, first.pane.key):
            hand.settle(fleet.catalog.named(first.reading.agent).trust_pause)
            hand.choose(wanted[0])
    except DialogGoneError:
        return Outcome(tuple(hand.keys))
    except Exception as error:  # one worker's failure is its own
        known = isinstance(error, StoppedError | TmuxError | NotSentError)
        return Outcome(tuple(hand.keys), failure=str(error).rstrip(".") if known else repr(error))
    return Outcome(tuple(hand.keys), chosen=wanted[1])


def _accepted(seen: Observation) -> tuple[int, str]:
    menu, accept = seen.reading.menu, seen.reading.accept
    option = menu.options[accept] if menu and accept is not None else None
    return (option.number, option.label) if option else (0, "")
