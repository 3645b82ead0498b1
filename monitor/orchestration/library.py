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
    digest,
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


def state_file() -> Path:
    return Path.home() / ".a5c/active/process-library.json"


def binding() -> JsonObject | None:
    bound = _state().get("defaultBinding")
    if bound is not None and not (isinstance(bound, dict) and isinstance(bound.get("dir"), str)):
        raise RunError("INVALID_LIBRARY", f"The binding in {state_file()} has no `dir`.")
    return bound


def bind(bound: JsonObject | None) -> None:
    disk.make_folder(folder := state_file().parent)
    with locks.held(folder):
        state = {"version": 1, "runBindings": {}, "sessionBindings": {}} | _state()
        state = present(**state | {"updatedAt": stamp(), "defaultBinding": bound})
        disk.write(state_file(), encode(state), folder)


def fetch(url: str, ref: str | None) -> JsonObject:
    """A binding for a git repository, fetched afresh."""
    import subprocess

    folder = Path.home() / ".a5c/process-library" / digest(os.fsencode(f"{url} {ref}"))[:12]
    disk.make_folder(folder)
    for words in (
        ("init", "-q"),
        ("fetch", "-q", "--depth=1", "--", url, ref or "HEAD"),
        ("checkout", "-q", "FETCH_HEAD"),
        ("rev-parse", "HEAD"),
    ):
        done = subprocess.run(["git", "-C", folder, *words], capture_output=True, errors="replace")
        if done.returncode:
            raise RunError("INVALID_LIBRARY", f"git {words[0]} failed: {done.stderr.strip()}")
    root = folder / "library" if (folder / "library").is_dir() else folder
    shown = re.sub(r"^(https?://)[^/]*@", r"\1", url)  # without any token
    return present(dir=str(root), repoUrl=shown, ref=ref, revision=done.stdout.strip())


def processes() -> Iterator[Found]:
    """An earlier one hides a later one of the same name."""
    names = set()
    for source, root in _roots():
        for path in _files(root):
            name = path.relative_to(root).with_suffix("").as_posix()
            if name not in names and _DEFINES.search(path.read_bytes()):
                names.add(name)
                yield Found(name, source, path)


def _roots() -> Iterator[tuple[str, Path]]:
    yield "project", Path.cwd() / ".a5c/processes"
    if bound := binding():
        yield "library", Path(bound["dir"])
    for pattern in ("skills/*/process", "plugins/cache/*/*/*/skills/*/process"):
        yield from (("plugin", root) for root in sorted(claude_folder().glob(pattern)))
    yield "bundled", BUNDLED


def _files(root: Path) -> Iterator[Path]:
    for folder, below, names in os.walk(root):
        below[:] = sorted(name for name in below if name[0] != "." and name != "node_modules")
        paths = (Path(folder, name) for name in sorted(names) if name.endswith(PYTHON + JAVASCRIPT))
        yield from filter(Path.is_file, paths)


def _state() -> JsonObject:
    try:
        state = decode_file(state_file())
    except FileNotFoundError:
        return {}
    if not isinstance(state, dict):
        raise RunError("INVALID_LIBRARY", f"{state_file()} is not a JSON object.")
    return state
