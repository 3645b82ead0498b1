"""Carries out a person's answer to the very dialog that they were shown."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from classifiers import State
from classifiers.menus import Option
from classifiers.profile import Choosing
from classifiers.screen import plain
from monitor.errors import BabysitError, NotSentError, TmuxError
from monitor.observe.observer import Observation
from monitor.observe.processes import Kind, reads_single_keys
from monitor.remediation import choices, messages
from monitor.remediation.hand import Hand, StoppedError
from monitor.remediation.typing_lock import turn_to_type
from monitor.tmux.keys import Key
from monitor.workers.asking import call_of, dialog_ids
from monitor.workers.fleet import Fleet
from monitor.workers.record import Record

MAX_TEXT = 4000


class StaleDialogError(NotSentError):
    def __init__(self, id_: str) -> None:
        super().__init__(f"the dialog {id_} is no longer open", typed=False)


class Answer(NamedTuple):
    dialog: str  # its id
    words: Sequence[str]
    text: str | None = None


def refusal(fleet: Fleet, seen: Observation) -> str | None:
    """Why no dialog on this screen can be answered."""
    program, menu = seen.program, seen.reading.menu
    behind_a_wrapper = (
        program.kind is Kind.OTHER and seen.agent and reads_single_keys(seen.pane.tty)
    )
    if program.stopped or not (program.agent or behind_a_wrapper):
        return "the program in this pane is not an agent that waits for a key"
    if fleet.catalog.named(seen.reading.agent).choosing is None:
        return f"babysit does not know which keys the dialogs of {seen.agent} take"
    if menu is None:
        return "its screen shows no options"
    if menu.highlighted is None and not menu.keyed:
        drafted = "its input box holds a draft, which has the keys"
        return drafted if seen.reading.draft else "its screen does not show which option is chosen"
    return None


def give(fleet: Fleet, seen: Observation, answer: Answer) -> list[Option]:
    """Returns what was chosen. Raises NotSentError, or BabysitError for words that fit nothing."""
    key, hand = seen.pane.key, None
    try:
        with turn_to_type(fleet, key):
            now, record = fleet.look_now(seen.pane), fleet.records.get(key)
            answers = record.answers if record else 0
            if now is None or not _is_open(now) or answer.dialog not in dialog_ids(now, answers):
                raise StaleDialogError(answer.dialog)
            if why := refusal(fleet, now):
                raise NotSentError(why, typed=False)
            session = _Answering(fleet, now, answers)
            hand = session.hand
            return session.give(answer)
    except (StoppedError, TmuxError) as error:
        raise NotSentError(str(error).rstrip("."), typed=bool(hand and hand.keys)) from error


def _is_open(seen: Observation) -> bool:
    return seen.reading.dialog is not None or seen.reading.state is State.TUI_BLOCKED


class _Answering:
    def __init__(self, fleet: Fleet, first: Observation, answers: int) -> None:
        self._fleet, self._first, self._answers = fleet, first, answers
        self._choosing = fleet.catalog.named(first.reading.agent).choosing or Choosing()
        self.hand = Hand(fleet, first, self._is_same)
        self._known = {option.number: option for option in self.hand.menu.options}
        self._field: int | None = None  # the option that has been given text

    def give(self, answer: Answer) -> list[Option]:
        hand, multiple = self.hand, self.hand.menu.multiple
        numbers = choices.chosen(hand.menu, answer.words)
        hidden = hand.menu.scrolls and not self._shows_all(numbers, answer)
        field = None if hidden else self._field_for(numbers, answer.text)
        hand.settle()
        if hidden:
            self._scroll(numbers, answer)
            field = self._field_for(numbers, answer.text)
        others = [number for number in numbers if number != field]
        if multiple:
            self._tick(others)
        if answer.text and field:
            self._type(field, answer.text)
        if multiple:
            self._finish(field)
        elif not field and choices.is_escape(self._known[others[0]], self._choosing):
            hand.close(Key.ESCAPE, None, self._count)
        else:
            hand.choose(field or others[0], self._count)
        return [self._known[number] for number in sorted({*others, field or 0} - {0})]

    def _fields(self) -> list[int]:
        return [n for n, each in self._known.items() if choices.takes_text(each, self._choosing)]

    def _shows_all(self, numbers: Sequence[int], answer: Answer) -> bool:
        return set(numbers) <= self._known.keys() and bool(self._fields() or not answer.text)

    def _scroll(self, numbers: Sequence[int], answer: Answer) -> None:
        """Once through the list, until the options that are wanted have come into view."""
        visited = set()
        while not self._shows_all(numbers, answer) and self.hand.at not in visited:
            visited.add(self.hand.at)
            self.hand.step(onwards=True)

    def _field_for(self, numbers: Sequence[int], text: str | None) -> int | None:
        """The option that gets the text. Raises BabysitError if the two do not go together."""
        for number in numbers:
            if number not in self._known:
                raise BabysitError(f"No option is {number}.")
            if not text and choices.needs_text(self._known[number], self._choosing):
                raise BabysitError(f"Option {number} needs --text.")
        if not text:
            return None
        fields = self._fields()
        if not fields or (numbers and not self.hand.menu.multiple and numbers[0] not in fields):
            which = f"Only option {fields[0]} takes" if fields else "No option takes"
            raise BabysitError(f"{which} --text. To say more, answer first and then use send.")
        return numbers[0] if numbers and numbers[0] in fields else fields[0]

    def _tick(self, wanted: Sequence[int]) -> None:
        key = Key.SPACE if self._choosing.tick == "space" else Key.ENTER
        unwanted = [n for n, each in self._known.items() if each.ticked and n not in wanted]
        for number in (*unwanted, *wanted):
            self.hand.move(number)
            done = partial(_is_ticked, number, number in wanted)
            if not done(self.hand.seen):
                self.hand.press(key, done, on=number)

    def _type(self, field: int, text: str) -> None:
        hand = self.hand
        hand.move(field)
        self._field = field
        if self._choosing.opens_text:
            hand.press(Key.ENTER, partial(_has_changed, hand.seen), on=field)
            hand.settle()
        before = hand.seen
        hand.press(
            text, lambda seen: _has_changed(before, seen) and messages.shows(seen, text), field
        )
        hand.settle()

    def _finish(self, field: int | None) -> None:
        hand, how = self.hand, self._choosing.done
        if field and self._choosing.opens_text:
            hand.press(Key.ENTER, partial(_is_ticked, field, True), on=field)
        if how == "finish":
            hand.close(Key.ENTER, 0, self._count)
        else:  # in the row of a field, the key would be the field's
            row = 1 if hand.at in self._fields() else hand.at
            hand.close(Key.TAB if how == "tab" else Key.ENTER, row, self._count)

    def _is_same(self, seen: Observation) -> bool:
        dialog, first = seen.reading.dialog, self._first.reading.dialog
        if not (dialog and first and dialog.menu) or dialog.wording != first.wording:
            return False
        if call_of(seen) and call_of(self._first):
            same = call_of(seen) == call_of(self._first)
        else:  # a dialog that grows pushes the transcript off the screen
            same = dialog.context == first.context or dialog.menu.scrolls or bool(self._field)
        for option in dialog.menu.options if same else ():
            known = self._known.setdefault(option.number, option)
            same &= known.label == option.label or choices.takes_text(known, self._choosing)
        return same

    def _count(self) -> None:
        """Before the key, so that the id is spent even if this process is killed."""

        def counted(record: Record) -> Record:
            return replace(
                record, answers=self._answers + 1, answered=self._fleet.clock.now().awake
            )

        if not self._fleet.records.claim(self._first.pane.key, counted):
            raise StoppedError("the answer cannot be recorded in babysit's cache")


def _is_ticked(number: int, wanted: bool, seen: Observation) -> bool:
    options = seen.reading.menu.options if seen.reading.menu else ()
    return any((option.number, option.ticked) == (number, wanted) for option in options)


def _has_changed(before: Observation, seen: Observation) -> bool:
    return plain(before.text) != plain(seen.text)
