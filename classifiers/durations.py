"""The one reader of durations, whether an agent drew them or a user wrote them."""

from classifiers.profile import pattern

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_UNIT = r"ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
PART = rf"(?<![\d.])(\d{{1,9}}(?:\.\d{{1,9}})?) ?({_UNIT})(?![a-z])"


def seconds_in(text: str) -> float | None:
    """The sum of every part, such as `1h 30m` or `2 days`. None if there is none."""
    parts = pattern(PART).findall(text.lower())
    each = (float(count) * _SECONDS[unit if unit == "ms" else unit[0]] for count, unit in parts)
    return sum(each) if parts else None
