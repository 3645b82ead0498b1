"""Where processes are found: the project, the bound library, other plugins, and our own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from monitor.orchestration.engine.process import JAVASCRIPT, PYTHON
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import disk
from monitor.orchestration.store.values import (
    JsonObject,
    decode_file,
    encode,
    present,
    stamp,
)
from monitor.support import locks
from monitor.support.files import claude_folder

BUNDLED = Path(__file__).with_name("processes")
_DEFINES = re.compile(
    rb"^(?:async def|export (?:async )?function|export const) process\b|exports\.process\b", re.M
)


class Found(NamedTuple):
    name: str
    source: str
    path: Path


class Shelf(NamedTuple):
    """Whose binding is meant, and the folder that the bindings are kept in."""

    state_dir: Path | None = None
    run: str | None = None
    session: str | None = None

    @property
    def folder(self) -> Path:
        return self.state_dir or Path.home() / ".a5c"

    @property
    def file(self) -> Path:
        return self.folder / "active/process-library.json"

    @property
    def default_clone(self) -> Path:
        return self.folder / "process-library/babysitter-repo"

    @property
    def scopes(self) -> dict[str, str]:
        """The narrowest first, each with its key."""
        return present(run=self.run, session=self.session)


def binding(shelf: Shelf) -> tuple[str, JsonObject]:
    """Its scope, and the binding. With none, the scope is `cloned` or `bundled`."""
    state = _state(shelf)
    found = {scope: _of_scope(state, scope).get(key) for scope, key in shelf.scopes.items()}
    for scope, bound in present(**found, default=state.get("defaultBinding")).items():
        if not (isinstance(bound, dict) and isinstance(bound.get("dir"), str)):
            raise RunError("INVALID_LIBRARY", f"The binding in {shelf.file} has no `dir`.")
        return scope, bound
    if shelf.default_clone.is_dir():
        return "cloned", {"dir": str(processes_in(shelf.default_clone))}
    return "bundled", {"dir": str(BUNDLED)}


def bind(shelf: Shelf, bound: JsonObject | None) -> None:
    disk.make_folder(folder := shelf.file.parent)
    with locks.held(folder):
        state = {"version": 1, "runBindings": {}, "sessionBindings": {}} | _state(shelf)
        for scope, key in shelf.scopes.items():
            state[f"{scope}Bindings"] = present(**_of_scope(state, scope) | {key: bound})
        state |= {"updatedAt": stamp()} | ({} if shelf.scopes else {"defaultBinding": bound})
        disk.write(shelf.file, encode(present(**state)), folder)


def processes_in(clone: Path) -> Path:
    return clone / "library" if (clone / "library").is_dir() else clone


def processes(shelf: Shelf) -> Iterator[Found]:
    """An earlier one hides a later one of the same name."""
    names = set()
    for source, root in _roots(shelf):
        for path in _files(root):
            name = path.relative_to(root).with_suffix("").as_posix()
            if name not in names and _DEFINES.search(path.read_bytes()):
                names.add(name)
                yield Found(name, source, path)


def _roots(shelf: Shelf) -> Iterator[tuple[str, Path]]:
    yield "project", Path.cwd() / ".a5c/processes"
    scope, bound = binding(shelf)
    if scope != "bundled":
        yield "library", Path(bound["dir"])
    for pattern in ("skills/*/process", "plugins/cache/*/*/*/skills/*/process"):
        yield from (("plugin", root) for root in sorted(claude_folder().glob(pattern)))
    yield "bundled", BUNDLED


def _files(root: Path) -> Iterator[Path]:
    for folder, below, names in os.walk(root):
        below[:] = sorted(name for name in below if name[0] != "." and name != "node_modules")
        paths = (Path(folder, name) for name in sorted(names) if name.endswith(PYTHON + JAVASCRIPT))
        yield from filter(Path.is_file, paths)


def _state(shelf: Shelf) -> JsonObject:
    try:
        state = decode_file(shelf.file)
    except FileNotFoundError:
        return {}
    if not isinstance(state, dict):
        raise RunError("INVALID_LIBRARY", f"{shelf.file} is not a JSON object.")
    return state


def _of_scope(state: JsonObject, scope: str) -> JsonObject:
    found = state.get(f"{scope}Bindings")
    return found if isinstance(found, dict) else {}
