"""Tells a running agent's version from the files that it was installed as. Nothing is run."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec.structs import replace

from classifiers import Profile
from monitor.observe.processes import script_at
from monitor.support.files import json_in

_IN_A_PATH = re.compile(r"(?:^|[-@])v?(\d+\.\d+\.\d+)")


def version_of(pid: int) -> str | None:
    with suppress(psutil.Error, OSError, IndexError):
        process = psutil.Process(pid)
        words, variables = process.cmdline(), process.environ()
        word = words[script_at(words) or 0]
        found = None if "/" in word else shutil.which(word, path=variables.get("PATH"))
        path = Path(process.cwd(), found or word)
        return _installed_as((path if path.exists() else Path(variables.get("_", path))).resolve())
    return None


def is_newer(version: str, than: str) -> bool:
    return _numbers(version) > _numbers(than)


def for_version(profile: Profile, version: str | None) -> Profile:
    later = profile.later
    if later is None or version is None or is_newer(later.version, version):
        return profile
    return replace(profile, files=later.files, restart=later.restart)


def _installed_as(path: Path) -> str | None:
    """By npm, pip or conda; or else in a folder that is named after the version."""
    for folder in path.parents[:5]:
        if "node_modules" in folder.parts and (
            found := json_in(folder / "package.json").get("version")
        ):
            return str(found)
        name = path.stem.partition("-")[0]
        kinds = f"lib/*/site-packages/*{name}*.dist-info", f"conda-meta/{name}-[0-9]*.json"
        named = sorted((each.name for kind in kinds for each in folder.glob(kind)), key=len)
        if named and (match := _IN_A_PATH.search(named[0])):
            return match[1]
    parts = [part for part in reversed(path.parts[-4:]) if not part.startswith(("node", "python"))]
    return next((match[1] for part in parts if (match := _IN_A_PATH.search(part))), None)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version.partition("-")[0])]
