"""Each channel's waiting alerts on disk, and their passing to a channel that replaces it."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec

from monitor.config import default_path
from monitor.notify.alert import Alert
from monitor.notify.channel import Channel
from monitor.support import locks
from monitor.support.files import private_folder, small_file, state_folder, write_private
from monitor.support.secrets import masked


class _Lineage(msgspec.Struct):
    channels: list[str]  # as the config last listed them
    heirs: dict[str, list[str]] = {}  # for each that it has dropped, those that it added next


def folder_of(channel: str) -> Path:
    return state_folder() / "outbox" / channel


def waiting(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("[0-9]*.json"))
    except OSError:
        return []


def store(folder: Path, alert: Alert, name: str | None = None) -> None:
    data = msgspec.json.encode(msgspec.structs.replace(alert, text=masked(alert.text)))
    write_private(folder / (name or f"{time.time_ns():020}-{os.getpid()}.json"), data)


def load(path: Path) -> Alert | None:
    """None for a damaged one."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Alert)
    return None


def hand_down(channels: Mapping[str, Channel]) -> None:
    """A channel is named after its settings, so mending a typo would leave its queue behind."""
    names = [name for name, channel in channels.items() if channel.config]
    if not names:
        return
    with suppress(OSError), locks.held(private_folder(folder_of("")), 2):
        for dropped, heirs in _lineage(channels[names[0]].config, names).heirs.items():
            if heirs and waiting(folder_of(dropped)):
                with locks.held(folder_of(dropped), 0):  # a watch that still has it is delivering
                    _move(folder_of(dropped), {name: channels[name] for name in heirs})


def _lineage(config: str, names: list[str]) -> _Lineage:
    path = folder_of(f"config-{crc32(os.fsencode(config)):08x}.json")
    try:
        old = msgspec.json.decode(small_file(path) or b"", type=_Lineage)
    except msgspec.DecodeError:
        old = _Lineage(_unclaimed() if config == str(default_path().resolve()) else [])
    added = [name for name in names if name not in old.channels]
    dropped = dict.fromkeys(old.channels, added) | old.heirs
    heirs = {
        name: [heir for heir in theirs if heir in names] or added
        for name, theirs in dropped.items()
        if name not in names
    }
    if (new := _Lineage(names, heirs)) != old or not path.exists():
        write_private(path, msgspec.json.encode(new))
    return new


def _unclaimed() -> list[str]:
    """The queues that no config is known to have listed."""
    claims = b"".join(small_file(path) or b"" for path in folder_of("").glob("config-*.json"))
    queues = (path.name for path in folder_of("").glob("*-??????") if path.is_dir())
    return [name for name in queues if not name.startswith("tmux-") and name.encode() not in claims]


def _move(folder: Path, heirs: Mapping[str, Channel]) -> None:
    for path in waiting(folder):
        if alert := load(path):
            for name, channel in heirs.items():
                if channel.takes(alert):
                    store(folder_of(name), alert, path.name)
        path.unlink()
