"""Finds the failure that matters in a CI log of any size, holding only a window of it."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import IO

from classifiers.screen import plain
from monitor.ci.logs import described, diagnostics, runners
from monitor.ci.logs.diagnostics import Window
from monitor.ci.logs.failures import Failure, Rank

MAX_LINE = 1000  # bytes; the rest of a line is passed over
_AHEAD, _BEHIND = 3000, 400
_GH_COLUMNS = re.compile(r"[^\t]+\t[^\t]+\t")  # the job and the step
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z ?")
_MARKER = re.compile(r"##\[(?:error|warning|notice)\]")
_SPELT_COLOUR = re.compile(r"\^\[(?:\[[\d;]*[mK]|]8;.*?\^\[\\)")  # gh may spell an escape out
_WORTH_READING = re.compile(
    r"\.\w{1,8}[:(]\d|^[\w./-]+:\d|^(?:_|===|::error|Traceback|panic: |##\[)"
    r"|^ *(?:\d+:\d|●|FAIL|--- FAIL)|too many warnings|" + described.SIGNS
)
Reader = Callable[[Window], Failure | None]
_READERS: tuple[Reader, ...] = (
    diagnostics.annotation,
    described.described,
    diagnostics.above_an_arrow,
    diagnostics.linker,
    diagnostics.eslint,
    diagnostics.ruff_grouped,
    runners.pytest_section,
    runners.pytest_line,
    runners.python_traceback,
    runners.javascript_test,
    runners.go_test,
    runners.go_panic,
    runners.rust_panic,
    diagnostics.at_a_place,
)


def find_failure(log: IO[bytes], check: str, files: Iterable[str] = ()) -> Failure | None:
    """The failure in the job named `check`, or if there is no such job, the first in any.

    With the repository's `files`, a tool that we do not know can be read too.
    """
    by_name = defaultdict(list)
    for path in files:
        by_name[path.rpartition("/")[2]].append(path)
    readers: list[Reader] = [*_READERS, partial(diagnostics.in_the_common_form, files=by_name)]
    other = None
    named = False
    for job, rows in groupby(_lines(log), itemgetter(0)):
        if job.casefold() == check.casefold():
            named = True
            if failure := _in_job(map(itemgetter(1), rows), readers):
                return failure
        elif other is None and not named:
            other = _in_job(map(itemgetter(1), rows), readers)
    return None if named else other


def _lines(log: IO[bytes]) -> Iterator[tuple[str, str]]:
    """Each line's job, and its text as the tool printed it."""
    job, columns, whole = "", None, True
    while raw := log.readline(MAX_LINE):
        starts_line, whole = whole, raw.endswith(b"\n")
        if not starts_line:
            continue
        line = raw.decode(errors="replace")
        if columns is None and line.strip():
            line = line.removeprefix("\ufeff")
            columns = _GH_COLUMNS.match(line) is not None
        if columns and line.count("\t") >= 2:
            job, _, line = line.split("\t", 2)
        line = line.removeprefix("\ufeff")
        if line[10:11] == "T" and (stamp := _STAMP.match(line)):
            line = line[stamp.end() :]
        line = line.rstrip().rpartition("\r")[2]
        if "\x1b" in line or "^[" in line:
            line = plain(_SPELT_COLOUR.sub("", line)).rstrip()
        if line.startswith("##[") and "Process completed" not in line:
            line = _MARKER.sub("", line, 1)
        yield job, line


def _in_job(lines: Iterator[str], every_reader: Sequence[Reader]) -> Failure | None:
    """The first failure of the best rank, in the step that failed."""
    firsts: dict[Rank, Failure] = {}
    earlier: Failure | None = None
    warnings_fail = in_script = in_pytest = False
    ahead: deque[str] = deque()
    behind: deque[str] = deque(maxlen=_BEHIND)

    def verdict() -> Failure | None:
        counted = (found for rank, found in firsts.items() if rank != Rank.WARNING or warnings_fail)
        return min(counted, key=lambda found: found.rank, default=None)

    for incoming in chain(lines, [None] * _AHEAD):
        if incoming is not None:
            ahead.append(incoming)
            if len(ahead) < _AHEAD:
                continue
        if not ahead:
            break
        line = ahead[0]
        if ": warning: " in line or not _WORTH_READING.search(line):
            pass
        elif line.startswith("##[group]Run "):
            # The step before passed, unless it was an action: those give no exit code.
            known = verdict()
            earlier = known if known and known.rank < Rank.COMPLAINT else earlier
            firsts, warnings_fail, in_script = {}, False, True
        elif line.startswith("##[endgroup]"):
            in_script = False
        elif line.startswith("##[error]Process completed"):
            return verdict()
        elif line.startswith("===") and line.endswith("="):
            in_pytest = line.strip("= ") in ("FAILURES", "ERRORS")
        elif "too many warnings" in line:
            warnings_fail = True
        elif not in_script and Rank.CAUSE not in firsts:
            window = Window(ahead, behind)
            # pytest repeats what a test printed, which may look like any tool's error.
            readers = (runners.pytest_section, runners.pytest_line) if in_pytest else every_reader
            if found := next(filter(None, (read(window) for read in readers)), None):
                firsts.setdefault(found.rank, found)
        behind.append(ahead.popleft())
    last = verdict()
    return last if last and last.rank < Rank.COMPLAINT else earlier or last
