"""Reads when a usage limit resets from the words that announce it."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from classifiers.durations import PART, seconds_in

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# The only abbreviations that en-US formatting prints; any other zone is a GMT offset.
_US_ZONES = {"A": -4, "E": -5, "C": -6, "M": -7, "P": -8, "AK": -9, "H": -10}

_LEAD = r"\b(?:resets?|try\sagain|retry|automatically|available\sagain)"
_EPOCH = re.compile(r"limit reached ?\| ?(\d{10})\b", re.IGNORECASE)
_DURATION = re.compile(rf"{_LEAD} (?:in|after) ((?:{PART},? ?(?:and )?){{1,4}})", re.IGNORECASE)
_MOMENT = re.compile(
    rf"""{_LEAD}\ (?:at\ |on\ )?
    (?:(?P<tomorrow>tomorrow),?\ |(?P<weekday>{"|".join(_DAYS)})[a-z]*,?\ )?
    (?:(?P<month>{"|".join(_MONTHS)})[a-z]*\.?\ (?P<day>\d{{1,2}})(?:st|nd|rd|th)?\b,?\ ?
       (?:(?P<year>\d{{4}}),?\ ?)?)?
    (?:at\ )?
    (?:(?P<hour>\d{{1,2}})(?=:\d\d|\ ?[ap]m\b)
       (?::(?P<minute>\d\d))?(?::\d\d)?\ ?(?P<half>[ap]m\b)?)?
    \ ?(?:\((?P<named>[\w/+\-\ ]{{1,60}})\)
         |(?P<short>(?:GMT|UTC)(?:\ ?[+\-−]\d{{1,2}}(?::?\d\d)?)?|(?:AK|[AECMPH])[SD]T)\b)?""",
    re.IGNORECASE | re.VERBOSE,
)


def reset_time(text: str, shown: datetime) -> datetime | None:
    """The moment that `text` names. With no date, it is the first such after `shown`.

    `shown` is when the text appeared. Its zone is the one for a time that names none; if it has
    no zone, that is the machine's.
    """
    if found := _EPOCH.search(text):
        return datetime.fromtimestamp(int(found[1]), UTC)
    moments = [found for found in _MOMENT.finditer(text) if found["hour"] or found["month"]]
    durations = list(_DURATION.finditer(text))
    try:
        if durations and (not moments or durations[-1].start() > moments[-1].start()):
            seconds = seconds_in(durations[-1][1]) or 0
            return shown.astimezone(UTC) + timedelta(seconds=seconds)
        if moments:
            # An agent may repeat the time without its zone.
            zoned = [found for found in moments if found["named"] or found["short"]]
            same = zoned and zoned[-1]["hour"] == moments[-1]["hour"]
            return _moment(zoned[-1] if same else moments[-1], shown).astimezone(UTC)
    except (ValueError, KeyError, OverflowError, OSError):  # 31 February, or no such zone
        pass
    return None


def _moment(found: re.Match[str], shown: datetime) -> datetime:
    zone = _zone(found["named"] or found["short"]) or shown.tzinfo
    local = shown.astimezone(zone).replace(tzinfo=zone)
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    clock = time(hour, int(found["minute"] or 0), tzinfo=zone)
    today = datetime.combine(local.date(), clock)
    if found["month"]:
        month = _MONTHS.index(found["month"].lower()) + 1
        nearest_year = local.year + round((local.month - month) / 12)
        day = date(int(found["year"] or nearest_year), month, int(found["day"]))
        return datetime.combine(day, clock)
    if found["tomorrow"]:
        return today + timedelta(1)
    ahead, cycle = 0, 1
    if found["weekday"]:
        ahead, cycle = (_DAYS.index(found["weekday"].lower()) - local.weekday()) % 7, 7
    # Agents drop the seconds, so a reset within this very minute has not passed.
    passed = today + timedelta(ahead) < local.replace(second=0, microsecond=0)
    return today + timedelta(ahead + cycle * passed)


def _zone(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    name = name.replace(" ", "").replace("−", "-")  # a line can wrap inside the name
    if offset := re.fullmatch(r"(?:GMT|UTC)(?:([+-])(\d\d?):?(\d\d)?)?", name, re.IGNORECASE):
        size = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    if us := re.fullmatch(r"(AK|[AECMPH])([SD])T", name.upper()):
        return timezone(timedelta(hours=_US_ZONES[us[1]] + (us[2] == "D")))
    return ZoneInfo(name) if "/" in name else None
