"""A duration as users write it in settings and options."""

import re

from classifiers.durations import PART, seconds_in

MAX_SECONDS = 365 * 86400


class Seconds(float):
    """Written `90s`, `10m`, `1h30m` or as a number of seconds."""

    @classmethod
    def parse(cls, value: object) -> "Seconds":
        text = re.sub(r"(?<=\d)$", "s", str(value).strip().lower())
        if not re.fullmatch(f"(?:{PART} ?){{1,5}}", text):
            raise ValueError(f"{value!r} is not a duration such as 90s, 10m or 1h")
        if (seconds := cls(seconds_in(text) or 0)) > MAX_SECONDS:
            raise ValueError(f"{value!r} is longer than a year")
        return seconds
