"""The commands that alerts suggest. Each works in any folder, inside tmux or outside it."""

import os
import shlex
from pathlib import Path
from urllib.parse import quote

from monitor.observe.ao import AoLayout, AoWorker, json_in
from monitor.observe.repository import main_folder, top_folder
from monitor.support.files import small_file
from monitor.support.programs import own_command
from monitor.tmux.address import Address
from monitor.workers.worker import Worker

_AO_PORT = 3001


def visit(worker: Worker, server: Address) -> str:
    place = [] if server.is_default else server.absolute_options
    name = ["--", worker.name] if worker.name.startswith("-") else [worker.name]
    return f"{own_command('babysit')} {shlex.join(['jump', *place, *name])}"


def tmux(server: Address, *words: str) -> str:
    """The server is always named, for inside tmux the default is the one that the shell is in."""
    # tmux expands formats in some arguments, and a format can run a command.
    return shlex.join(["tmux", *server.absolute_options, *(w.replace("#", "##") for w in words)])


def respawn(worker: Worker, server: Address, command: str | None) -> str:
    """`command` starts the agent."""
    record = worker.record
    if worker.identity.ao and not worker.identity.shares_session:
        return _restore(worker, worker.identity.ao, server)
    where = ["-c", record.folder] if record.folder else []
    start = f" {command}" if command else ""
    if worker.seen:
        return tmux(server, "respawn-pane", "-k", "-t", worker.pane, *where) + start
    window = tmux(server, "new-window", "-d", "-t", f"={record.session}:", *where) + start
    session = tmux(server, "new-session", "-d", "-s", record.session, *where) + start
    return window if worker.identity.session_lives else session


def _restore(worker: Worker, ao: AoWorker, server: Address) -> str:
    restore = shlex.join(["ao", "session", "restore", ao.id])
    if ao.layout is AoLayout.DATABASE:
        if worker.seen is None:
            return restore
        # That refuses a worker whose pane is open, and ao has no command for what its app does.
        port = json_in(ao.project.parent / "running.json").get("port")
        daemon = f"http://127.0.0.1:{port if isinstance(port, int) else _AO_PORT}"
        return f"curl -X POST {daemon}/api/v1/sessions/{quote(ao.id, safe='')}/resume-agent"
    if config := _config_of(ao):  # ao looks for it from the working folder
        restore = f"env {shlex.quote(f'AO_CONFIG_PATH={config}')} {restore}"
    if ao.layout is AoLayout.JSON and worker.seen:  # it restores only a worker whose pane has gone
        return f"{tmux(server, 'kill-pane', '-t', worker.pane)}; {restore}"
    return restore


def _config_of(ao: AoWorker) -> str | None:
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
