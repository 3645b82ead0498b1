"""Which machine each name is on."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import click

from classifiers.screen import plain
from monitor.cli.context import chosen_config
from monitor.cli.name_kinds import TMUX, window_names
from monitor.cli.options import chosen_address
from monitor.config import Config
from monitor.errors import BabysitError
from monitor.remote import heartbeat

if TYPE_CHECKING:
    from monitor.remote.host import Host

_LONGEST = 240
Plan = dict["Host", list[str]]


class FarWorker(NamedTuple):
    host: "Host"
    name: str  # as its own machine has it

    def relay(self, words: Sequence[str], as_json: bool) -> NoReturn:
        """Run a command there, once, and end as it did."""
        command, *rest = words
        done = self.host.run(command, *["--json"] * as_json, *rest, timeout=_LONGEST)
        if as_json and (fields := self.host.last_document(done.stdout)):
            click.echo(json.dumps(fields))
        else:
            click.echo(plain(done.stdout), nl=False)
        click.echo(plain(done.stderr), nl=False, err=True)
        raise SystemExit(done.returncode)


def far_worker(name: str, hosts: Sequence[str]) -> FarWorker | None:
    if hosts[1:] and not any(name.startswith(f"{host}:") for host in hosts):
        raise click.UsageError("With several --host, say HOST:NAME.")
    machines = plan([name], hosts, chosen_config())
    return next((FarWorker(host, names[0]) for host, names in machines.items()), None)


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
        if host and host not in hosts and name in window_names(chosen_address()):
            raise BabysitError(
                f"{name!r} is both a window here and a worker on {host}. "
                f"Say {TMUX}{name}, or add --host {host}."
            )
        machine = Host(host) if host else Host(hosts[0]) if len(hosts) == 1 else here
        found.setdefault(machine, []).append(name.removeprefix(f"{host}:") if host else name)
    return {} if set(found) == {here} else found
