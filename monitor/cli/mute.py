"""`babysit mute` and `unmute`."""

from functools import partial

import click
import msgspec
from msgspec.structs import replace

from monitor.cli.context import chosen_config, named, open_fleet
from monitor.cli.options import complete_names, host_option, json_option, place_options
from monitor.cli.target import elsewhere
from monitor.errors import BabysitError, described
from monitor.support.clock import span
from monitor.support.durations import Seconds
from monitor.support.text import one_line


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option("--for", "seconds", type=Seconds.parse, metavar="2h", help="Only for this long.")
@host_option
@json_option('Print {"workers": [...]}.')
@place_options
def mute(name: str, seconds: float | None, hosts: tuple[str, ...], as_json: bool) -> None:
    """Raise no alert about a worker. It stays listed, as muted."""
    if far := elsewhere(name, hosts):
        length = [] if seconds is None else [f"--for={seconds:.3f}"]
        far.relay(["mute", *length, "--", far.name], as_json)
    _change_muting(name, as_json, muted=True, seconds=seconds)


@click.command()
@click.argument("name", shell_complete=complete_names)
@host_option
@json_option('Print {"workers": [...]}.')
@place_options
def unmute(name: str, hosts: tuple[str, ...], as_json: bool) -> None:
    """Raise alerts about a muted worker again."""
    if far := elsewhere(name, hosts):
        far.relay(["unmute", "--", far.name], as_json)
    _change_muting(name, as_json, muted=False, seconds=None)


def _change_muting(name: str, as_json: bool, *, muted: bool, seconds: float | None) -> None:
    fleet = open_fleet(named([name]), chosen_config(), saving=True, asks_git=False)
    until = None if seconds is None else fleet.clock.now().wall + seconds
    for worker in fleet.look():
        if not fleet.records.claim(worker.key, partial(replace, muted=muted, muted_until=until)):
            why = described(fleet.records.problem) if fleet.records.problem else "it has just gone"
            raise BabysitError(f"That cannot be recorded for {worker.name}: {why}.")
    workers = fleet.look()
    if as_json:
        click.echo(msgspec.json.encode({"workers": [worker.as_json() for worker in workers]}))
        return
    length = "" if seconds is None else f" for {span(seconds)}"
    for worker in workers:
        click.echo(one_line(f"{worker.name}: {'muted' if muted else 'unmuted'}{length}"))
