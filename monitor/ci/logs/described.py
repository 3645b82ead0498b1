"""Reads the tools that tools.yaml describes."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Literal

import msgspec

from classifiers.documents import parse
from classifiers.profile import pattern
from monitor.ci.logs.diagnostics import Window, gist
from monitor.ci.logs.failures import Failure, project_path

_ROWS, _ADDING_ROWS, _FRAMES = 300, 3, 30


class Report(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One form of failure. Its patterns' groups give `path`, `line`, `code`, `text` and `test`."""

    tool: str
    starts: str
    holds: str = ""  # text in that line, which spares most lines the pattern
    files: str = ""  # in the path
    next: str | None = None  # the first row after it that is not blank
    later: str | None = None  # some row after it
    adds: str = "(?!)"  # to the text, from the first few rows after it
    frames: str | None = None
    innermost: Literal["first", "last"] = "first"
    until: str = "(?!)"
    code: str | None = None
    verify: str | None = None


def _loaded() -> list[Report]:
    document = parse(Path(__file__).with_name("tools.yaml").read_bytes())

    def spelt_out(source: str) -> str:
        return re.sub(r"%\{(\w+)\}", lambda found: document["fragments"][found[1]], source)

    tools = [{key: spelt_out(value) for key, value in each.items()} for each in document["tools"]]
    return msgspec.convert(tools, list[Report])


REPORTS = _loaded()
# Worth trying on a line that has no `path:line`.
SIGNS = "|".join(
    re.escape(each.holds)
    if each.holds
    else "^(?:" + re.sub(r"\(\?P<\w+>", "(?:", each.starts) + ")"
    for each in REPORTS
    if "):(?P<line>" not in each.starts
)


def described(log: Window) -> Failure | None:
    likely = (report for report in REPORTS if report.holds in log.line)
    return next(filter(None, (_read(report, log) for report in likely)), None)


def _read(report: Report, log: Window) -> Failure | None:
    if (first := pattern(report.starts).match(log.line)) is None:
        return None
    found: list[re.Match[str] | None] = [first]
    if report.next:
        found.append(pattern(report.next).match(next(filter(None, log.after(_ROWS)), "")))
    ends = pattern(report.until).match
    below = () if None in found else log.after(_ROWS)
    rows = [row for row in takewhile(lambda row: not ends(row), below) if row]
    if report.later:
        found.append(next(filter(None, map(pattern(report.later).search, rows)), None))
    if None in found:
        return None
    facts = {k: v for each in filter(None, found) for k, v in each.groupdict().items() if v}
    frames = filter(None, map(pattern(report.frames or "(?!)").match, rows))
    places = list(filter(None, map(_place, [frame.groupdict() for frame in frames] or [facts])))
    if not places or not re.search(report.files, places[0][0]):
        return None
    (path, line), *others = places if report.innermost == "first" else reversed(places)
    added = list(filter(None, map(pattern(report.adds).match, rows[:_ADDING_ROWS])))[:2]
    said = facts.get("text", "failed").strip()
    text = "; ".join([said, *(" ".join(each["text"].split()) for each in added)])
    codes = [facts.get("code"), *(each.groupdict().get("code") for each in added), report.code]
    code = next(filter(None, codes), gist(said))
    return Failure(
        report.tool,
        code,
        path,
        line,
        text,
        test=facts.get("test", ""),
        callers=tuple(others[:_FRAMES]),
        verify=report.verify or _usual_command(report.tool),
    )


def _place(facts: dict[str, str]) -> tuple[str, int] | None:
    """The JVM gives a file's `folder` as its package."""
    path = project_path(facts.get("folder", "").replace(".", "/") + facts.get("path", ""))
    return (path, int(facts.get("line", "1")[:7])) if path else None


def _usual_command(tool: str) -> str | None:
    return next((each.verify for each in REPORTS if each.tool == tool and each.verify), None)
