"""Knows the files that ao writes into a worker's folder, which are not the worker's work."""

import json
import re
from collections.abc import Callable

from monitor.observe.git import Git
from monitor.support.files import small_file

_FOLDERS = (".ao/", ".claude/", ".cursor/", ".gemini/")
_HOOK = re.compile(r"(?:metadata|activity)-updater\.(?:sh|c?js)")
_INSTRUCTIONS = "AGENTS.md"
_SECTION = re.compile(
    r"## Agent Orchestrator \(ao\) Session\n.*?\n```\n"
    r"|<!-- AO_ORCHESTRATOR_PROMPT_START -->.*?<!-- AO_ORCHESTRATOR_PROMPT_END -->",
    re.DOTALL,
)


def may_hold(path: str) -> bool:
    """Whether this file is, or this folder holds, one that ao writes."""
    return path.startswith(_FOLDERS) or path == _INSTRUCTIONS


def is_aos_doing(git: Git, path: str, *, tracked: bool) -> bool:
    """Whether ao alone made this file differ from what is committed."""
    folder, _, name = path.rpartition("/")
    if path.startswith(".ao/"):
        return not tracked
    if path == _INSTRUCTIONS:
        return _same(git, path, tracked, lambda text: _SECTION.sub("", text).strip())
    if f"{folder}/" not in _FOLDERS:
        return False
    if name == "settings.json":
        return not tracked or _same(git, path, tracked, lambda text: _unhooked(json.loads(text)))
    return _HOOK.fullmatch(name) is not None


def _same(git: Git, path: str, tracked: bool, without_ao: Callable[[str], object]) -> bool:
    committed = git("cat-file", "blob", f"HEAD:{path}") if tracked else ""
    present = small_file(git.top / path)
    if committed is None or present is None:
        return False
    try:
        return without_ao(committed) == without_ao(present.decode().replace("\r\n", "\n"))
    except (ValueError, RecursionError):
        return False


def _unhooked(node: object) -> object:
    """Settings without ao's hooks, or whatever held only those. None if nothing is left."""
    if isinstance(node, list):
        return [kept for kept in map(_unhooked, node) if kept is not None] or None
    if not isinstance(node, dict):
        return node
    if _HOOK.search(str(node.get("command"))):
        return None
    rest = {key: kept for key, value in node.items() if (kept := _unhooked(value)) is not None}
    return rest if rest.keys() - {"matcher"} else None
