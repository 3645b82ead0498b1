"""The channels that a config turns on."""

import json
import sys
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from monitor.config import Config, Destination, default_path
from monitor.errors import TmuxError
from monitor.notify import channel_process, desktop
from monitor.notify.alert import Alert
from monitor.notify.channel import Channel, ChannelError, digest
from monitor.support.clock import iso
from monitor.support.text import in_tmux_format
from monitor.tmux.address import Address

TIMEOUT = 15.0
_APPRISE = """
import json, sys
url, title, body = json.load(sys.stdin)
try:
    import apprise
except ImportError:
    sys.exit(3)
service = apprise.Apprise()
sys.exit(not service.notify(body, title, body_format="text") if service.add(url) else 4)
"""
_APPRISE_SAYS = {
    3: "Apprise is not installed; install babysit with its `notify` extra",
    4: "Apprise does not know this URL",
}


def configured(config: Config, server: Address, path: Path | None = None) -> dict[str, Channel]:
    """A channel's name shows nothing of its URL or command, and outlasts a reordered list.

    `path` is the config's file, if not the default one.
    """
    channels = {"desktop": Channel(desktop.send)} if config.notify.desktop else {}
    for wanted in config.notify.channels:
        kind, channel = _channel(wanted, server)
        identity = repr((wanted, server.socket if wanted.tmux else None)).encode(errors="replace")
        if not wanted.tmux:
            channel = replace(channel, config=str((path or default_path()).resolve()))
        channels[f"{kind}-{sha256(identity).hexdigest()[:6]}"] = channel
    return channels


def _channel(wanted: Destination, server: Address) -> tuple[str, Channel]:
    if wanted.url:
        return wanted.url.partition(":")[0], Channel(partial(_to_url, wanted.url), wanted.states)
    if wanted.command:
        send = partial(_to_command, wanted.command)
        return "command", Channel(send, wanted.states, digests=False)
    return "tmux", Channel(partial(_to_tmux, server), wanted.states)


def _to_url(url: str, alerts: Sequence[Alert]) -> None:
    title, body = digest(alerts)
    given = json.dumps([url, f"babysit: {title}", body])
    if code := channel_process.run([sys.executable, "-P", "-c", _APPRISE], given, TIMEOUT):
        raise ChannelError(_APPRISE_SAYS.get(code, "the service did not take it"))


def _to_command(command: str, alerts: Sequence[Alert]) -> None:
    for time, name, state, message in ((n.time, n.name, n.state, n.message) for n in alerts):
        event = {"event": "alert", "time": iso(time), "name": name, "session": name, "state": state}
        given = json.dumps(event | {"message": message}) + "\n"
        if code := channel_process.run(["/bin/sh", "-c", command], given, TIMEOUT):
            raise ChannelError(f"it exited with {code}")


def _to_tmux(server: Address, alerts: Sequence[Alert]) -> None:
    from monitor.tmux.client import Tmux, version_number

    tmux, text = Tmux(server), "babysit: " + " ".join(digest(alerts)).replace("\n", " ")
    text = in_tmux_format(text if len(text) <= 500 else f"{text[:490]} [cut]").replace("%", "%%")
    try:
        if not (clients := tmux.run("list-clients", "-F", "#{client_name}").split()):
            raise ChannelError("nobody is attached")
        # tmux 3.2 cannot be given a client, and takes the latest.
        chosen = version_number(tmux.run("-V")) >= (3, 3)
        for target in [("-c", client) for client in clients] if chosen else [()]:
            tmux.run("display-message", *target, "-d", "10000", f"{text} ")
    except TmuxError as error:
        raise ChannelError(str(error).rstrip(".")) from error
