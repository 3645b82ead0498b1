"""`babysit restart`."""

import json

import click

from monitor.cli.options import host_option, json_option, place_options
from monitor.cli.run import exit_with
from monitor.cli.target import as_worker, chosen_target, elsewhere, session_option
from monitor.wrapper import client, launch


@click.command()
@session_option
@host_option
@json_option("Print JSON.")
@place_options
def restart(name: str | None, hosts: tuple[str, ...], as_json: bool) -> None:
    """Bring a dead worker back, or start a wrapped command again.

    A worker gets its folder, its flags and its conversation. A live one is refused.

    A command that has ended runs in the background, in its first folder, with this shell's
    environment.
    """
    if far := elsewhere(name, hosts):
        far.relay(["restart", f"--session={far.name}"], as_json)
    session = chosen_target(name)
    if isinstance(session, str):
        from monitor.cli.restart_worker import restart_worker

        with as_worker(session):
            restart_worker(session, as_json)
        return
    if session.running:
        client.ask(session, "restart")
    else:
        exit_with(launch.run_again(session))
    said = json.dumps({"session": session.id, "restart": "queued"})
    click.echo(said if as_json else f"restart queued for session {session.id}")
