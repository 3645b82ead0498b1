"""Which machine each name is on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from monitor.cli.options import chosen_address
from monitor.config import Config
from monitor.remote import heartbeat

if TYPE_CHECKING:
    from monitor.remote.host import Host

Plan = dict["Host", list[str]]


def this_machine() -> "Host":
    from monitor.remote.host import Host

    config = click.get_current_context().meta.get("babysit.config")
    return Host(None, (*chosen_address().options, *(("--config", str(config)) if config else ())))


def plan(names: Sequence[str], hosts: Sequence[str], config: Config) -> Plan:
    """Each machine's names, or nothing if only this one is concerned."""
    if heartbeat.asked():
        if heartbeat.asked() == heartbeat.FOLLOWING:
            heartbeat.hold()
        return {}
    known = hosts or config.hosts
    if not known:
        return {}
    from monitor.remote.host import Host

    here = this_machine()
    if not names:
        return {here: []} | {Host(name): [] for name in known}
    found: Plan = {}
    for name in names:
        host = next((h for h in (*hosts, *config.hosts) if name.startswith(f"{h}:")), None)
        machine = Host(host) if host else Host(hosts[0]) if len(hosts) == 1 else here
        found.setdefault(machine, []).append(name.removeprefix(f"{host}:") if host else name)
    return {} if set(found) == {here} else found
