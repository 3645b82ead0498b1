"""Works one dialog, a key at a time. Each key goes only to that dialog, as it was just read."""

from collections.abc import Callable

from classifiers.menus import Menu
from monitor.observe.observer import Observation
from monitor.tmux import keys
from monitor.tmux.keys import Key, Letter
from monitor.tmux.people import typist
from monitor.workers.fleet import Fleet

# Agents drop the keys that come just as a dialog opens. After 0.15 s Claude Code also puts the
# highlight back on its first option, where an Enter that was aimed at another could land.
SETTLE = 0.3
_REDRAWS = 3  # an agent that is starting adds notices above its dialog, which moves it
_PATIENCE = 3.0
_GLANCE, _SLOWEST_GLANCE = 0.005, 0.2
_MOST_MOVES = 60

Test = Callable[[Observation], object]


class StoppedError(Exception):
    """The answer was given up. The message says why."""


class DialogGoneError(StoppedError):
    def __init__(self) -> None:
        super().__init__("the dialog went, or another took its place")


class Hand:
    def __init__(self, fleet: Fleet, first: Observation, is_same: Test) -> None:
        """`is_same` says whether a look shows the dialog of `first`."""
        self._fleet, self._is_same, self.seen = fleet, is_same, first
        self._first = first
        self.keys: list[Key | Letter] = []
        self._redraws = 0

    @property
    def menu(self) -> Menu:
        if (menu := self.seen.reading.menu) is None or not (menu.highlighted or menu.keyed):
            raise StoppedError("its screen does not show which option is highlighted")
        return menu

    @property
    def at(self) -> int:
        """The number of the highlighted option, or 0 on the button below them."""
        return self.menu.options[self.menu.selected or 0].number

    def settle(self, more: float = 0) -> None:
        self._fleet.clock.sleep(SETTLE + more)
        if (seen := self._look()) is None or not self._is_same(seen):
            raise DialogGoneError
        self.seen = seen

    def move(self, number: int) -> None:
        """To that option, or with 0 to the button."""
        for _ in range(_MOST_MOVES):
            if (at := self.at) == number:
                return
            self.step(onwards=(at or _MOST_MOVES) < (number or _MOST_MOVES))
        raise StoppedError("the highlight did not reach the option")

    def step(self, *, onwards: bool) -> None:
        at, back, on = self.at, *((Key.LEFT, Key.RIGHT) if self.menu.across else (Key.UP, Key.DOWN))

        def moved(seen: Observation) -> bool:
            now = seen.reading.menu.highlighted if seen.reading.menu else None
            return now is not None and now.number != at

        self.press(on if onwards else back, moved)

    def press(self, key: Key | str, done: Test, on: int | None = None) -> None:
        """A key, or a paste, after which the dialog stays. It goes to option `on` alone."""
        if not self._deliver(key, on):
            return
        gone, seen = self._response(lambda seen: self._is_same(seen) and done(seen))
        if seen is None:
            raise DialogGoneError if gone else _no_response(key)
        self.seen = seen

    def choose(self, number: int, before: Callable[[], None] = lambda: None) -> None:
        if not self.menu.keyed:
            self.close(Key.ENTER, number, before)
            return
        letter = self.menu.options[number - 1].key
        choosing = self._fleet.catalog.named(self.seen.reading.agent).choosing
        enter = Key.ENTER.value if choosing and choosing.enter_after_key else ""
        self.close(Letter(letter, letter + enter), None, before)

    def close(
        self, key: Key | Letter, on: int | None, before: Callable[[], None] = lambda: None
    ) -> None:
        """The key that ends the dialog. `before` runs just ahead of each try."""
        while not self._deliver(key, on, before):
            pass
        gone, seen = self._response(lambda seen: not self._is_same(seen))
        if seen is None and not gone:
            raise _no_response(key)

    def _deliver(
        self, key: Key | Letter | str, on: int | None, before: Callable[[], None] = lambda: None
    ) -> bool:
        """False if an arrow was not typed, for the pane had moved: the caller looks again."""
        fleet = self._fleet
        while True:
            if on is not None:
                self.move(on)
            if person := typist(fleet.tmux, self.seen.pane, fleet.clock.now().wall):
                raise StoppedError(person)
            before()
            reading = self.seen.reading
            rows = [*(reading.dialog.rows if reading.dialog else ()), reading.regions["screen"][-1]]
            if isinstance(key, str):
                typed = keys.paste(fleet.tmux, self.seen, key, rows)
            elif typed := keys.press(fleet.tmux, self.seen, key, rows):
                self.keys.append(key)
            if typed:
                return True
            self._redraws += 1
            if self._redraws > _REDRAWS:
                raise StoppedError("the pane changed just before the key, or takes no input")
            self.settle()
            if on is None:
                return False

    def _response(self, done: Test) -> tuple[bool, Observation | None]:
        """Whether the dialog has gone, and the look that satisfied `done`."""
        clock, pause = self._fleet.clock, _GLANCE
        deadline, seen = clock.now().awake + _PATIENCE, None
        while clock.now().awake < deadline:
            clock.sleep(pause)
            pause = min(1.3 * pause, _SLOWEST_GLANCE)
            if (seen := self._look()) is None:
                return True, None
            if done(seen):
                return False, seen
        return seen is not None and not self._is_same(seen), None

    def _look(self) -> Observation | None:
        seen = self._fleet.look_now(self._first.pane)
        return seen if seen and seen.program == self._first.program else None


def _no_response(key: Key | Letter | str) -> StoppedError:
    name = "the text" if isinstance(key, str) else key.name.title()
    return StoppedError(f"it did not respond to {name}")
