"""Has ao bring back one of its own workers."""

import os
import subprocess
from pathlib import Path
from urllib.parse import quote

from monitor.errors import NotRestartedError
from monitor.observe.ao import AoLayout, AoWorker
from monitor.observe.repository import main_folder, top_folder
from monitor.remediation.starting import literal
from monitor.support.files import json_in, small_file
from monitor.support.programs import find_program
from monitor.support.text import one_line
from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane

_PORT = 3001
_PATIENCE = 120


def restore(tmux: Tmux, ao: AoWorker, pane: Pane | None) -> None:
    if ao.layout is AoLayout.DATABASE and pane:
        _ask_its_daemon(ao)  # its command refuses a worker whose pane is open
        return
    if (program := find_program("ao")) is None:
        raise NotRestartedError("it is one of ao's workers, and ao is not on PATH")
    config = None if ao.layout is AoLayout.DATABASE else _config_of(ao)
    if ao.layout is not AoLayout.JSON or pane is None:
        _run(program, ao, config)
        return
    # It restores only a worker whose session has gone. If it refuses, the last screen is kept.
    tmux.run("rename-session", "-t", pane.id, f"ended-{pane.id[1:]}")
    try:
        _run(program, ao, config)
    except BaseException:
        tmux.run("rename-session", "-t", pane.id, literal(pane.session))
        raise
    tmux.run("kill-pane", "-t", pane.id)


def _run(program: str, ao: AoWorker, config: str | None) -> None:
    try:
        done = subprocess.run(
            [program, "session", "restore", ao.id],
            env=os.environ | ({"AO_CONFIG_PATH": config} if config else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE,
        )
    except subprocess.TimeoutExpired:
        raise NotRestartedError(f"ao did not finish in {_PATIENCE} s") from None
    if done.returncode:
        said = one_line((done.stderr or done.stdout).strip().rpartition("\n")[2][:300]).rstrip(".")
        raise NotRestartedError(f"ao said: {said}")


def _ask_its_daemon(ao: AoWorker) -> None:
    from http.client import HTTPConnection, HTTPException

    port = json_in(ao.project.parent / "running.json").get("port")
    daemon = HTTPConnection("127.0.0.1", port if isinstance(port, int) else _PORT, _PATIENCE)
    try:
        daemon.request("POST", f"/api/v1/sessions/{quote(ao.id, safe='')}/resume-agent")
        reply = daemon.getresponse()
        if reply.status >= 300:
            raise NotRestartedError(
                f"ao said: {one_line(reply.read(300).decode(errors='replace'))}"
            )
    except (OSError, HTTPException) as error:
        raise NotRestartedError(f"ao's daemon does not answer ({error})") from error
    finally:
        daemon.close()


def _config_of(ao: AoWorker) -> str | None:
    """ao itself looks for it from the working folder."""
    if origin := small_file(ao.project / ".origin"):
        return os.fsdecode(origin).strip()
    root = Path.home() / ".agent-orchestrator"
    running = json_in(root / "running.json")
    projects, config = running.get("projects"), running.get("configPath")
    if isinstance(projects, list) and ao.project.name in projects and isinstance(config, str):
        return config
    main = [main_folder(top)] if (top := top_folder(ao.worktree or "")) else []
    folders = [above for folder in main for above in (folder, *folder.parents)]
    local = [f / f"agent-orchestrator.{ending}" for f in folders for ending in ("yaml", "yml")]
    return next((str(path) for path in (*local, root / "config.yaml") if path.is_file()), None)
