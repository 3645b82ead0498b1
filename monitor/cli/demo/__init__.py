"""`babysit demo`."""

import click

from monitor.cli.demo import tour


@click.command()
def demo() -> None:
    """See it work on scripted workers, in ten seconds.

    The demo has a tmux server and folders of its own, and needs no agent.
    """
    tour.run()
