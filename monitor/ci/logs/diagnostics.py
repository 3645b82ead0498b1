"""Reads what compilers, type checkers and linters print. A reader gets the log at one line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from urllib.parse import unquote

from monitor.ci.logs.failures import Failure, Rank, located, project_path

PLACE = r"(?P<path>(?:[A-Za-z]:)?[^\s:\"'`<>|][^:\"'`<>|]{0,300}?\.\w{1,8}):(?P<line>\d{1,7})"
_AT_PLACE = re.compile(rf"(?:vet:)? *{PLACE}(?::\d+)?(?::| -) +(?P<rest>.+)")
_TSC = re.compile(
    r"(?:\S+: )?(?P<path>[^\s:][^:]{0,300}?)\((?P<line>\d+),\d+\): (?P<rest>error TS\d+: .*)"
)
_ARROW = re.compile(rf" *--> {PLACE}")
_RUFF = re.compile(
    r"(?P<code>[A-Z]{1,5}\d{3,4}|[a-z]+(?:-[a-z0-9]+)+(?=:)|SyntaxError):? (?:\[\*\] )?(?P<text>.+)"
)
_RUST = re.compile(r"error(?:\[(?P<code>[\w-]+)\])?: (?P<text>.+)")
_ESLINT = re.compile(
    r" +(?P<line>\d+):\d+ +(?P<level>error|warning) +(?P<text>.+?)(?:  +(?P<code>[\w@/-]+))?$"
)
_ANNOTATION = re.compile(r"::error (?P<fields>.+?)::(?P<text>.*)")
_C_FILE = re.compile(r"\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx|tcc|m|mm|cu)$")
_C_CONTEXT = re.compile(rf"{PLACE}:\d+: +(?:required from|note: in (?:instantiation|expansion))")
_COMMON = re.compile(
    r"\W{0,12}?(?:(?i:error|fatal|failed|at)\W{1,4}?)?(?P<path>[\w./\\@+-]{1,300}):(?P<line>[1-9]\d{0,6})"
    r"(?::\d+)?(?![\w.])[:,\s-]*(?P<rest>.*)"
)
_HARMLESS = re.compile(
    r"(?i)warn|deprecat|\b(?:note|notice|info|debug|hint|skip\w*|pass\w*|ok)\b|[✓✔]"
)
_COMPLAINT = re.compile(r"(?i)error|fail|fatal|invalid|undefined|expected|missing|cannot|not ")


class Window:
    """A line of the log, `rows[0]`, with what follows it, and what went `before`."""

    def __init__(self, rows: Sequence[str], before: Sequence[str]) -> None:
        self.line, self._rows, self._before = rows[0], rows, before

    def after(self, count: int | None = None) -> Iterator[str]:
        return islice(self._rows, 1, None if count is None else count + 1)

    def before(self) -> Iterator[str]:
        """Nearest first."""
        return reversed(self._before)


def failure_at(
    place: re.Match[str], tool: str, code: str, text: str, **more: object
) -> Failure | None:
    path = project_path(place["path"])
    return Failure(tool, code, path, int(place["line"]), text.strip(), **more) if path else None  # type: ignore[arg-type]


def at_a_place(log: Window) -> Failure | None:
    """`path:line: message`, which most tools print."""
    found = _TSC.match(log.line) or _AT_PLACE.match(log.line)
    if found is None:
        return None
    path, rest = found["path"], found["rest"]
    if tsc := re.match(r"error (TS\d+): (.*)", rest):
        return failure_at(found, "tsc", tsc[1], tsc[2])
    if path.endswith(".rs") and (rust := _RUST.match(rest)):
        return failure_at(found, "cargo", rust["code"] or gist(rust["text"]), rust["text"])
    if error := re.match(r"(?:fatal )?error: (.*?)(?: +\[([\w=,+-]+)\])?$", rest):
        if path.endswith((".py", ".pyi")):
            wrapped = (re.search(r"\[([a-z-]+)\]$", row) for row in log.after(2))  # by --pretty
            code = error[2] or next((end[1] for end in wrapped if end), "error")
            return failure_at(found, "mypy", code, error[1])
        if path.endswith((".com", ".net", ".org", ".io", ".dev")):  # a host and its port
            return None
        tool = "cc" if _C_FILE.search(path) or "/include/" in path else "compiler"
        code = (error[2] or "").rpartition("=")[2].rpartition(",")[2] or gist(error[1])
        if project_path(path) is None:  # in a header: blame the line that used it
            near = (*islice(log.before(), 40), *log.after(40))
            uses = (use for row in near if (use := _C_CONTEXT.match(row)))
            found = next((use for use in uses if project_path(use["path"])), found)
        return failure_at(found, tool, code, error[1])
    if path.endswith((".py", ".pyi", ".ipynb")) and (ruff := _RUFF.match(rest)):
        return failure_at(found, "ruff", ruff["code"], ruff["text"])
    if path.endswith(".go") and not log.line.startswith((" ", "\t")):
        has_column = log.line[found.end("line") :][1:2].isdigit()  # a program's own log has none
        return failure_at(found, "go build", gist(rest), rest) if has_column else None
    return None


def linker(log: Window) -> Failure | None:
    found = re.search(rf"(?:^|: ){PLACE}:(?:\(.*\):)? (?P<rest>undefined reference .*)", log.line)
    return failure_at(found, "cc", "undefined reference", found["rest"]) if found else None


def above_an_arrow(log: Window) -> Failure | None:
    """rustc's and ruff's form: the message, and under it ` --> path:line:column`."""
    place = _ARROW.match(log.line)
    heading = next((row for row in islice(log.before(), 4) if row[:1].strip()), "")
    if place is None:
        return None
    if place["path"].endswith(".rs"):
        error = _RUST.match(heading)
        if error is None:
            return None
        lint = (re.search(r"clippy(?:::|/.*#)(\w+)$", row) for row in log.after(20))
        if name := next(filter(None, lint), None) if not error["code"] else None:
            return failure_at(place, "clippy", name[1], error["text"])
        return failure_at(place, "cargo", error["code"] or gist(error["text"]), error["text"])
    found = _RUFF.match(heading) or _RUST.match(heading)
    return failure_at(place, "ruff", found["code"] or "error", found["text"]) if found else None


def eslint(log: Window) -> Failure | None:
    found = _ESLINT.match(log.line)
    if found is None:
        return None
    heading = next((row for row in log.before() if not _ESLINT.match(row)), "")
    path = project_path(heading) if re.search(r"\.\w+$", heading) else None
    rank = Rank.CAUSE if found["level"] == "error" else Rank.WARNING
    code = found["code"] or "syntax"
    return Failure("eslint", code, path, int(found["line"]), found["text"], rank) if path else None


def ruff_grouped(log: Window) -> Failure | None:
    found = re.match(rf" +(?P<line>\d+):\d+ +{_RUFF.pattern}", log.line)
    heading = next((row for row in log.before() if not row.startswith(" ")), "") if found else ""
    path = project_path(heading[:-1]) if heading.endswith((".py:", ".pyi:")) else None
    return (
        Failure("ruff", found["code"], path, int(found["line"]), found["text"])
        if found and path
        else None
    )


def annotation(log: Window) -> Failure | None:
    found = _ANNOTATION.match(log.line)
    if found is None:
        return None
    fields = dict(pair.strip().partition("=")[::2] for pair in found["fields"].split(","))
    path, line = project_path(unquote(fields.get("file", ""))), fields.get("line", "")
    if not path or not re.fullmatch(r"[1-9]\d{0,6}", line) or path == ".github":
        return None
    text = unquote(found["text"]).strip().partition("\n")[0]
    inner = at_a_place(Window([text], ()))
    if inner:
        return Failure(inner.tool, inner.code, path, int(line), inner.text, Rank.ECHO)
    return Failure("annotation", gist(text), path, int(line), text, Rank.ECHO)


def in_the_common_form(log: Window, files: Mapping[str, list[str]]) -> Failure | None:
    """Any tool's `path:line`, if that is one of the repository's `files`, which are by name."""
    found = _COMMON.match(log.line)
    path = project_path(found["path"]) if found and not _HARMLESS.search(log.line) else None
    if found is None or path is None:
        return None
    rank = Rank.COMPLAINT if _COMPLAINT.search(log.line) else Rank.MENTION
    text = found["rest"].strip() or log.line.strip()
    failure = Failure("the check", gist(text), path, int(found["line"]), text, rank)
    return located(failure, files.get(path.rpartition("/")[2], ()))


def gist(message: str) -> str:
    """For a tool that has no error codes: the message's first plain words."""
    words = re.findall(
        r"[a-z]+",
        re.sub(r"[`'‘\"].*?['’\"`]|\S*[\d_(.A-Z]\S*", " ", message[:1].lower() + message[1:]),
    )
    return " ".join(words[:3]) or "error"
