"""One failure in a CI log, and where in the project it is."""

import re
from collections.abc import Collection
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

_WORKSPACE = re.compile(r"^.*?/(?:work|_work|__w|a)/([^/]+)/\1/|^/github/workspace/")
_LIBRARY = re.compile(
    r"(?:^|/)(?:node_modules|(?:site|dist)-packages|\.?venv|\.tox|vendor|\.cargo|\.rustup|pkg/mod"
    r"|hostedtoolcache|gems|lib/python[\d.]+)/|^/(?:usr/(?!src/)|rustc/|Library/|Applications/)"
    r"|^(?:node:|internal/|library/(?:core|std|alloc)/|<|_testmain\.go)"
)
_SAFE_PATH = re.compile(r"[\w/.@+\[\]()$ -]{1,300}")


class Rank(IntEnum):
    CAUSE = 0
    ECHO = 1  # a second report of something that the log may say better elsewhere
    WARNING = 2  # counts only if warnings are what failed the step
    COMPLAINT = 3  # of a tool that we do not know
    MENTION = 4  # the same, with no word that says that it is an error


class Failure(Struct, frozen=True):
    tool: str
    code: str  # the tool's name for this kind of error
    path: str
    line: int
    text: str
    rank: Rank = Rank.CAUSE
    test: str = ""
    package: str = ""  # Go prints a test's file without its folder
    callers: tuple[tuple[str, int], ...] = ()  # for when its own file is not the project's
    verify: str | None = None  # the command that shows it

    @property
    def kind(self) -> str:
        """The error class. It leaves out the line, which every edit moves."""
        return f"{self.tool}:{self.code}:{self.path}:{self.test}"


def project_path(path: str) -> str | None:
    """The path without the runner's folders, or None if it is a library's or no path at all."""
    path = re.sub(r"\\+", "/", path.strip()).removeprefix("file://")
    in_workspace = _WORKSPACE.match(path)
    path = path[in_workspace.end() :] if in_workspace else path
    if _LIBRARY.search(path) and not (path.startswith("internal/") and path.endswith(".go")):
        return None
    path = re.sub(r"^(?:\.\.?/)+", "", path)
    return path if _SAFE_PATH.fullmatch(path) and path.count(" ") <= 3 else None


def located(failure: Failure, files: Collection[str]) -> Failure | None:
    """The failure at the first of its places that is in the repository, under its name there."""
    places = ((failure.path, failure.line), *failure.callers)
    found = (_in_the_repository(replace(failure, path=p, line=n), files) for p, n in places)
    return next(filter(None, found), None)


def _in_the_repository(failure: Failure, files: Collection[str]) -> Failure | None:
    """If exactly one file fits. A tool prints paths from the folder that it ran in."""
    path = failure.path
    if path in files and not failure.package:
        return failure
    if path.startswith("/"):  # in a container, or on a runner that we do not know
        fits = [name for name in files if path.endswith(f"/{name}")]
    else:
        fits = [name for name in files if f"/{name}".endswith(f"/{path}")]
    if len(fits) > 1:
        whole = f"/{failure.package}/{path}" if failure.package else f"/{path}"
        tails = [name for name in fits if whole.endswith(f"/{name}")]
        fits = [max(tails, key=len)] if tails else []
    return replace(failure, path=fits[0]) if fits else None
