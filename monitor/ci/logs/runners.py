"""Reads what test runners print, and finds the deepest frame that is the project's own."""

import re
from collections.abc import Iterable
from itertools import takewhile

from msgspec.structs import replace

from monitor.ci.logs.diagnostics import PLACE, Window, at_a_place, failure_at
from monitor.ci.logs.failures import Failure, Rank, project_path

_PYTEST_HEADING = re.compile(r"_+ (?P<test>(?!_ ).+?) _+$")
_PYTEST_END = re.compile(r"[=-]{3,} |_+ (?!_ ).+ _+$")
_PYTEST_FRAME = re.compile(rf"{PLACE}(?::(?: in \S+| [\w.]+)?$)")
_FIXTURE_FRAME = re.compile(r"file (?P<path>.+\.py), line (?P<line>\d+)$")
_PYTHON_FRAME = re.compile(r'E? +File "(?P<path>[^"]+)", line (?P<line>\d+)')
_EXCEPTION = re.compile(
    r"(?:E +)?(?P<text>(?P<code>[\w.]*(?:Error|Exception|Failed|Exit|Warning))\b(?::.*)?)$"
)
_CHAINED = ("The above exception was the direct cause", "During handling of the above exception")
_JS_HEADING = re.compile(
    r" +● (?!Console$)(?P<jest>.+)| *FAIL +(?:\|.*?\| +)?(?P<vitest>.+ (?:> .+|\[ .+ \]))"
)
_JS_FRAME = re.compile(rf" +(?:at (?:.*? \()?|❯ (?:\S+ )*)(?:file://)?{PLACE}:\d+\)?$")
_JS_END = re.compile(r" +● |(?:PASS|FAIL) |Test Suites:|⎯{3}")
_GO_LINE = re.compile(rf"[ \t]+{PLACE}:(?: (?P<rest>.*))?$")
_GO_FRAME = re.compile(rf"[ \t]+{PLACE}(?: \+0x\w+)?$")
_GO_COMPLAINT = re.compile(r"(?i)want|got|expect|error|fail|mismatch|should|!=")
_PANIC = re.compile(rf"thread '(?P<test>.*?)' (?:\(\d+\) )?panicked at (?:'(?P<old>.*)', )?{PLACE}")
_RUST_FRAME = re.compile(rf" +at {PLACE}")


def pytest_section(log: Window) -> Failure | None:
    heading = _PYTEST_HEADING.match(log.line)
    if heading is None:
        return None
    frame = None
    complaints: list[str] = []
    for row in takewhile(lambda row: not _PYTEST_END.match(row), log.after()):
        if row.startswith(_CHAINED):
            if frame and complaints:  # what follows is an echo of this
                break
            frame, complaints = None, []
        elif (
            found := _PYTEST_FRAME.match(row)
            or _PYTHON_FRAME.match(row)
            or _FIXTURE_FRAME.match(row)
        ):
            frame = found if project_path(found["path"]) else frame
        elif row.startswith("E ") or (_EXCEPTION.match(row) and frame):
            complaints.append(row)
    if frame is None or not complaints:
        return None
    named = next(filter(None, map(_EXCEPTION.match, complaints)), None)
    first = complaints[0][1:].strip()
    asserted = first.startswith("assert ") or named is None
    code = "AssertionError" if first.startswith("assert") else named["code"] if named else "error"
    text = first if asserted or named is None else named["text"]
    return failure_at(frame, "pytest", code.rpartition(".")[2], text, test=heading["test"])


def python_traceback(log: Window) -> Failure | None:
    """Outside a pytest section, where it may be only something that the code logged."""
    if not log.line.startswith("Traceback (most recent call last)"):
        return None
    frame = None
    for row in log.after(400):
        if found := _PYTHON_FRAME.match(row):
            frame = found if project_path(found["path"]) else frame
        elif not row.startswith(" "):
            code = row.partition(":")[0].rpartition(".")[2]
            return failure_at(frame, "python", code, row, rank=Rank.ECHO) if frame else None
    return None


def pytest_line(log: Window) -> Failure | None:
    """What `--tb=line` prints."""
    found = re.match(
        rf"{PLACE}: (?P<rest>assert .*|(?P<code>\w+(?:Error|Exception)): .*)", log.line
    )
    if found is None or not found["path"].endswith(".py"):
        return None
    return failure_at(
        found, "pytest", found["code"] or "AssertionError", found["rest"], rank=Rank.ECHO
    )


def javascript_test(log: Window) -> Failure | None:
    heading = _JS_HEADING.match(log.line)
    if heading is None:
        return None
    tool = "jest" if heading["jest"] else "vitest"
    rows = [row for row in takewhile(lambda row: not _JS_END.match(row), log.after(300)) if row]
    rows = [row for row in rows if not _JS_HEADING.match(row)]  # tests that share one error
    if not rows:
        return None
    if typed := at_a_place(Window([rows[0].strip()], ())):  # ts-jest passes on what tsc said
        return typed
    for row in rows:  # a file that does not parse has no frame of its own
        if found := re.match(
            r" *SyntaxError: (?P<path>\S+): (?P<rest>.*) \((?P<line>\d+):\d+\)", row
        ):
            return failure_at(found, tool, "SyntaxError", found["rest"])
    frame = _first_of_ours(_JS_FRAME, rows)
    text = rows[0].strip()
    wanted = [row.strip() for row in rows[1:6] if re.match(r" +(?:Expected|Received)[\w ]*: ", row)]
    named = re.match(r"(\w*Error)\b", text)
    code = named[1] if named else "AssertionError" if text.startswith("expect(") else "Error"
    text = "; ".join(" ".join(row.split()) for row in wanted[:2]) or text
    return failure_at(frame, tool, code, text, test=heading[tool]) if frame else None


def go_test(log: Window) -> Failure | None:
    heading = re.match(r" *--- FAIL: (\S+)", log.line)
    if heading is None:
        return None
    test = heading[1]
    below = list(takewhile(lambda row: row.startswith((" ", "\t")), log.after(200)))
    if any(row.startswith("panic: ") for row in log.after(len(below) + 1)):
        return None  # `go_panic` has the frame
    rows = below if any(map(_GO_LINE.match, below)) else _verbose_output(log, below, test)
    said = [found for row in rows if (found := _GO_LINE.match(row))]
    if not said:
        return None
    found = next((line for line in said if _GO_COMPLAINT.search(line["rest"] or "error")), said[-1])
    testify = (row.partition("Error:")[2] for row in rows if row.lstrip().startswith("Error:"))
    packages = (row.split()[1] for row in log.after() if re.match(r"FAIL\s+\S", row))
    text = found["rest"] or next(testify, "failed")
    failure = failure_at(found, "go test", "failed", text, test=test, package=next(packages, ""))
    # On GitHub, a package's name ends in its folder.
    hosted = failure and re.fullmatch(r"github\.com/[^/]+/[^/]+(?:/v\d+)?/(.+)", failure.package)
    if failure and hosted and "/" not in failure.path:
        return replace(failure, path=f"{hosted[1]}/{failure.path}", package="")
    return failure


def _verbose_output(log: Window, below: list[str], test: str) -> list[str]:
    """With -v, a test's lines come earlier, under its name, among those of tests that passed."""
    failed = {row.split()[2] for row in below if row.lstrip().startswith("--- FAIL: ")} | {test}
    rows: list[str] = []
    block: list[str] = []
    for row in log.before():
        if named := re.match(r"=== (?:RUN|CONT|NAME) +(\S+)", row):
            rows = block + rows if named[1] in failed else rows
            block = []
        else:
            block.insert(0, row)
    return rows


def go_panic(log: Window) -> Failure | None:
    if not log.line.startswith("panic: "):
        return None
    frames = (
        row for row in log.after(200) if not re.search(r"/src/(?:runtime|testing|reflect)/", row)
    )
    frame = _first_of_ours(_GO_FRAME, frames)
    text = re.sub(r" \[recovered.*\]$", "", log.line)
    return failure_at(frame, "go test", "panic", text) if frame else None


def rust_panic(log: Window) -> Failure | None:
    found = _PANIC.match(log.line)
    if found is None:
        return None
    frame = found if project_path(found["path"]) else _first_of_ours(_RUST_FRAME, log.after(100))
    # cargo repeats only a failing test's output; any other panic may be one that was expected.
    failing = any(row == f"---- {found['test']} stdout ----" for row in log.before())
    text = found["old"] or next(log.after(1), "")
    code = "AssertionError" if text.startswith("assertion") else "panic"
    rank = Rank.CAUSE if failing else Rank.ECHO
    return (
        failure_at(frame, "cargo test", code, text, test=found["test"], rank=rank)
        if frame
        else None
    )


def _first_of_ours(frame: re.Pattern[str], rows: Iterable[str]) -> re.Match[str] | None:
    frames = filter(None, map(frame.match, rows))
    return next((found for found in frames if project_path(found["path"])), None)
