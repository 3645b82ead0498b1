"""`babysit read`."""

import click
import msgspec

from monitor.cli.context import look_at
from monitor.cli.options import complete_names, host_option, json_option, place_options
from monitor.cli.target import elsewhere
from monitor.errors import BabysitError
from monitor.workers.words import last_answer


@click.command()
@click.argument("name", shell_complete=complete_names)
@host_option
@json_option('Print {"answer": ..., "source": "transcript" or "screen", ...}.')
@place_options
def read(name: str, hosts: tuple[str, ...], as_json: bool) -> None:
    """Print a worker's last answer, whole.

    It comes from the agent's own transcript. If none is known to be this worker's, it is what the
    screen has, and a line on stderr says so.
    """
    if far := elsewhere(name, hosts):
        far.relay(["read", "--", far.name], as_json)
    fleet, worker, _ = look_at(name, asks_git=False)
    answer = last_answer(fleet, worker)
    if as_json:
        fields = {"answer": answer.text, "source": answer.source, "note": answer.note}
        every = worker.as_json()
        who = {key: every[key] for key in ("name", "session", "pane", "state", "task")}
        click.echo(msgspec.json.encode(who | fields))
    elif answer.text is None:
        raise BabysitError(f"{worker.name} has given no answer yet.")
    else:
        click.echo(answer.text)
        if answer.note:
            click.echo(f"babysit: {answer.note}.", err=True)
