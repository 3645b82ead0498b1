"""Pure: which options a person's words stand for."""

import re
from collections.abc import Sequence

from classifiers.menus import Menu, Option
from classifiers.profile import Choosing, pattern
from monitor.errors import BabysitError


def chosen(menu: Menu, words: Sequence[str]) -> list[int]:
    """Their numbers. Raises BabysitError for a word that is no option, or could be two."""
    split = [part for word in words for part in _parts(word)]
    numbers = sorted({_number(menu, word) for word in split})
    if numbers[1:] and not menu.multiple:
        raise BabysitError("This dialog takes one option. Put a label of several words in quotes.")
    return numbers


def needs_text(option: Option, choosing: Choosing) -> bool:
    return bool(choosing.text and pattern(choosing.text).search(option.label))


def takes_text(option: Option, choosing: Choosing) -> bool:
    has_notes = bool(choosing.note and pattern(choosing.note).search(option.label))
    return has_notes or needs_text(option, choosing)


def is_escape(option: Option, choosing: Choosing) -> bool:
    return bool(choosing.escapes and pattern(choosing.escapes).search(option.label))


def _parts(word: str) -> list[str]:
    return re.findall(r"\d+\.?", word) if re.fullmatch(r"(?:\d+\.?, ?)+\d+\.?", word) else [word]


def _number(menu: Menu, word: str) -> int:
    options = [option for option in menu.options if option.number]
    wanted = _plain(word)
    exact = [option for option in options if wanted in (_plain(option.label), _bare(option.label))]
    if found := re.fullmatch(r"([0-9]{1,2})(\.?)", word.strip()):
        number = int(found[1])
        if any(option.number == number for option in options) or (menu.scrolls and number):
            if found[2] or all(option.number == number for option in exact):
                return number
            raise BabysitError(
                f"{word!r} is the number of one option and the label of another. "
                f"Say {number}. or {exact[0].number}. with the dot."
            )
    starts = re.compile(rf"{re.escape(wanted)}(?!\w)").match
    fitting = exact or [option for option in options if wanted and starts(_plain(option.label))]
    if len(fitting) == 1:
        return fitting[0].number
    listed = "; ".join(f"{option.number}. {option.label}" for option in fitting or options)
    raise BabysitError(
        f"{word!r} could be any of: {listed}."
        if fitting
        else f"No option is {word!r}. There are: {listed}."
    )


def _plain(text: str) -> str:
    return " ".join(text.replace("’", "'").casefold().split()).rstrip(".")


def _bare(label: str) -> str:
    """Without the key that an agent names beside it."""
    return _plain(re.sub(r" \((?:\w|esc|shift\+tab)\)$", "", label))
