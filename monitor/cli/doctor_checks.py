"""Checks what babysit depends on, and gives each problem its remedy."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from classifiers import Catalog, load_catalog
from monitor.config import Config, default_path, load_config
from monitor.errors import BabysitError, TmuxDownError, TmuxError
from monitor.notify import desktop, queues
from monitor.notify.alert import Alert
from monitor.notify.channel import ChannelError
from monitor.notify.channels import configured
from monitor.observe.observer import Observation, observe_once
from monitor.observe.profiles import user_catalog
from monitor.observe.versions import is_newer, version_of
from monitor.support import files
from monitor.support.clock import Clock
from monitor.support.programs import find_program
from monitor.tmux.address import Address
from monitor.tmux.client import Tmux, version_number
from monitor.tmux.panes import list_panes
from monitor.workers.fleet import Fleet
from monitor.workers.selection import Selection

OLDEST_TMUX = (3, 2)
_INSTALL = "brew install" if sys.platform == "darwin" else "sudo apt-get install"


class Finding(Struct, frozen=True):
    level: Literal["ok", "warn", "fail"]
    topic: str
    text: str
    remedy: str | None = None


def examine(open_tmux: Callable[[], Tmux], config_path: Path | None) -> Iterator[Finding]:
    config, catalog = Config(), load_catalog()
    try:
        config = load_config(config_path)
        path = config_path or default_path()
        yield Finding("ok", "config", str(path) if path.exists() else f"defaults (no {path})")
    except BabysitError as error:
        yield Finding("fail", "config", str(error), "Correct it, or remove it to use the defaults.")
    try:
        catalog = user_catalog()
        yield Finding("ok", "profiles", ", ".join(sorted(catalog.marks)))
    except BabysitError as error:
        yield Finding("fail", "profiles", str(error), "Correct that file, or remove it.")
    yield _folder("cache", files.cache_folder(), "XDG_CACHE_HOME")
    yield _folder("outbox", files.state_folder(), "XDG_STATE_HOME")
    yield _desktop(config)
    if git := find_program("git"):
        yield Finding("ok", "git", git)
    else:
        yield Finding("warn", "git", "not found: uncommitted work goes unseen", f"{_INSTALL} git")
    try:
        tmux = open_tmux()
        version = tmux.run("-V")
    except TmuxError as error:
        yield Finding("fail", "tmux", str(error), f"{_INSTALL} tmux")
        return
    if version_number(version) < OLDEST_TMUX:
        yield Finding("fail", "tmux", f"{version} is too old", "Install tmux 3.2 or later.")
    else:
        yield Finding("ok", "tmux", f"{version} at {tmux.program}")
    try:
        yield from _panes(tmux, config, catalog)
    except TmuxDownError as error:
        yield Finding("warn", "server", str(error), "Start your workers, or choose with -L or -S.")
    except TmuxError as error:
        yield Finding("fail", "server", str(error), "Check that it is not stopped, or restart it.")


def try_channels(config: Config, server: Address) -> Iterator[Finding]:
    alert = Alert(Clock().now().wall, "doctor", "TEST", "This channel works.")
    for name, channel in configured(config, server).items():
        try:
            channel.send([alert])
        except (ChannelError, OSError) as error:
            yield Finding(
                "fail", name, f"the test was not sent: {error}", "Check it in the config."
            )
        else:
            yield Finding("ok", name, "a test was sent")


def _folder(topic: str, folder: Path, variable: str) -> Finding:
    try:
        files.private_folder(folder)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"probe")
    except OSError as error:
        remedy = f"Make it a folder that you can write to, or set {variable}."
        return Finding("fail", topic, f"{folder}: {error.strerror}", remedy)
    return Finding("ok", topic, str(folder))


def _desktop(config: Config) -> Finding:
    if not config.notify.desktop:
        return Finding("ok", "desktop", "off; alerts are [NOTIFY] lines only")
    off = "or set notify.desktop to false."
    if sys.platform == "linux" and desktop.session_bus() is None:
        remedy = f"Run in a desktop session, set DBUS_SESSION_BUS_ADDRESS, {off}"
        return Finding("warn", "desktop", "no session bus: alerts are [NOTIFY] lines only", remedy)
    if count := len(queues.waiting(queues.folder_of("desktop"))):
        remedy = f"Start a notification service, {off}"
        return Finding("warn", "desktop", f"undelivered alerts: {count}", remedy)
    return Finding("ok", "desktop", "on")


def _versions(observed: Sequence[Observation], catalog: Catalog) -> Iterator[Finding]:
    agents = ((seen.program.agent, seen.program.pid) for seen in observed)
    for name, version in sorted({(a, version_of(pid) or "") for a, pid in agents if a}):
        newest = catalog.named(name).newest
        if version and newest and is_newer(version, newest):
            remedy = "If a state looks wrong, see `babysit explain NAME`, and upgrade babysit."
            said = f"{version} is newer than any that babysit has seen ({newest})"
            yield Finding("warn", name, said, remedy)


def _panes(tmux: Tmux, config: Config, catalog: Catalog) -> Iterator[Finding]:
    panes, clock = list_panes(tmux), Clock()
    yield Finding("ok", "server", f"{tmux.socket}, with {len(panes)} panes")
    observed = observe_once(tmux, catalog, panes, clock.now())
    fleet = Fleet(tmux, Selection(globs=config.workers), config, catalog, clock)
    workers = {worker.pane: worker for worker in fleet.look(panes=panes)}
    fleet.close()
    yield from _versions(observed, catalog)
    for seen in observed:
        pane = seen.pane.id
        where = f"{seen.pane.session} ({seen.agent or seen.pane.command})"
        if pane in workers:
            yield Finding("ok", pane, f"{where}: a worker of watch-all, {workers[pane].state}")
        elif seen.agent:
            remedy = "Name it in `babysit watch`, use --agents, or add it to `workers`."
            yield Finding("warn", pane, f"{where}: an agent that watch-all leaves out", remedy)
        else:
            yield Finding("ok", pane, f"{where}: not a worker")
