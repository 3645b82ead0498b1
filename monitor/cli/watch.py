"""`babysit watch` and `babysit watch-all`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from math import inf
from typing import Any

import click
from msgspec import Struct
from msgspec.structs import replace

from monitor.cli.alerts import detach
from monitor.cli.context import chosen_channels, chosen_config, named, open_fleet, reporter
from monitor.cli.hosts import plan
from monitor.cli.options import (
    Command,
    complete_names,
    host_option,
    json_option,
    not_nan,
    place_options,
)
from monitor.config import MIN_POLL, Config
from monitor.errors import BabysitError
from monitor.support.durations import MAX_SECONDS, Seconds
from monitor.watch.lifecycle import Lifecycle, yielding
from monitor.watch.schedule import run_once, run_watch
from monitor.watch.supervisor import Supervisor
from monitor.workers.selection import Selection

LONG_WATCH = 180
_LAST_LINES = 1.0  # how long a watch that is told to stop waits for a stalled reader


class WatchOptions(Struct, frozen=True):
    max_min: float
    allow_long: bool
    poll_sec: float | None
    once: bool
    dry_run: bool
    keep_watching: bool
    forever: bool
    driver: bool
    detach: bool
    as_json: bool

    def __post_init__(self) -> None:
        if self.max_min > LONG_WATCH and not (self.allow_long or self.forever):
            raise click.UsageError(f"--max-min above {LONG_WATCH} needs --allow-long.")
        if self.detach and (self.once or self.as_json):
            raise click.UsageError("--detach does not go with --once or --json.")

    @property
    def minutes(self) -> float:
        return inf if self.forever else self.max_min

    def passed_on(self) -> list[str]:
        """The options for another machine's watch."""
        flags = ("allow_long", "once", "dry_run", "keep_watching", "forever", "driver")
        words = [f"--{flag.replace('_', '-')}" for flag in flags if getattr(self, flag)]
        return words + [f"--poll-sec={self.poll_sec}"] * (self.poll_sec is not None)


def watch_options(command: Command) -> Command:
    for option in reversed(
        (
            click.option(
                "--max-min",
                type=click.FloatRange(0),
                default=90,
                metavar="N",
                callback=not_nan,
                help="End after N minutes (90).",
            ),
            click.option(
                "--allow-long", is_flag=True, help=f"Allow more than {LONG_WATCH} minutes."
            ),
            click.option(
                "--poll-sec",
                type=click.FloatRange(MIN_POLL, MAX_SECONDS),
                metavar="N",
                callback=not_nan,
                help="Look at the whole server every N seconds.",
            ),
            click.option(
                "--once", is_flag=True, help="One pass for cron; silent if nothing is new."
            ),
            click.option(
                "--dry-run", is_flag=True, help="Only print: type, send and save nothing."
            ),
            click.option("--keep-watching", is_flag=True, help="Go on when all workers are done."),
            click.option(
                "--forever", is_flag=True, help="For a service: go on, with no time limit."
            ),
            click.option("--driver", is_flag=True, help="Tell workers what to fix when CI fails."),
            click.option("--detach", is_flag=True, help="Run by itself, for `babysit alerts`."),
            json_option("Print one JSON event a line."),
            place_options,
        )
    ):
        command = option(command)
    return command


def _fleet_options(command: Command) -> Command:
    match = click.option(
        "--match", "globs", multiple=True, metavar="GLOB", help="These sessions, instead of ao's."
    )
    agents = click.option("--agents", is_flag=True, help="Every agent pane too.")
    return match(agents(host_option(command)))


@click.command()
@click.argument("names", shell_complete=complete_names, nargs=-1, metavar="NAME...")
@click.option("--all", "everything", is_flag=True, help="The same as watch-all.")
@_fleet_options
@watch_options
def watch(
    names: tuple[str, ...], everything: bool, globs: tuple[str, ...], agents: bool, **options: Any
) -> None:
    """Watch the named workers until they finish.

    A NAME is a whole session name, an ao id, a pane id or a wrapped command. Trust dialogs are
    answered; all else that needs a person prints a [NOTIFY] line. Exits 0 when finished or out of
    time, 3 if a worker died.
    """
    if bool(names) == (everything or bool(globs) or agents):
        raise click.UsageError("Give either NAME, or --all, --match or --agents.")
    _watch(names, globs, agents, options.pop("hosts"), WatchOptions(**options))


@click.command("watch-all")
@_fleet_options
@watch_options
def watch_all(globs: tuple[str, ...], agents: bool, **options: Any) -> None:
    """Watch all of ao's workers, or all that match.

    Workers that appear later are picked up.
    """
    _watch((), globs, agents, options.pop("hosts"), WatchOptions(**options))


def _watch(
    names: Sequence[str],
    globs: tuple[str, ...],
    agents: bool,
    hosts: Sequence[str],
    options: WatchOptions,
) -> None:
    config = chosen_config()
    if options.detach:
        detach()
        return
    if machines := plan(names, hosts, config):
        from monitor.cli import remote

        words = [f"--match={glob}" for glob in globs] + ["--agents"] * agents + options.passed_on()
        raise SystemExit(remote.watch(machines, config, words, options.minutes, options.as_json))
    start(
        named(names) if names else Selection((), globs or config.workers, agents), config, options
    )


def start(selection: Selection, config: Config, options: WatchOptions) -> None:
    if options.detach:
        detach()
        return
    if options.poll_sec is not None:
        config = replace(config, poll=Seconds(options.poll_sec))
    if options.driver:
        config = replace(config, driver=replace(config.driver, enabled=True))
    selection = replace(selection, own_pane=False)
    fleet = open_fleet(selection, config, saving=not options.dry_run, take_over=options.once)
    report = reporter(as_json=options.as_json)
    end = yielding(config.yield_to, fleet.clock.now())
    if end is None:
        supervisor = Supervisor(fleet, chosen_channels(config), report, once=options.once)
        with closing(supervisor), _telling_of_a_crash(supervisor):
            if options.once:
                run_once(supervisor)
                return
            staying = options.keep_watching or options.forever
            lifecycle = Lifecycle(
                supervisor, report, minutes=options.minutes, keep_watching=staying
            )
            end = run_watch(supervisor, lifecycle)
    report.say("end", end.message, {"exit_code": end.exit_code})
    report.close(_LAST_LINES if end.by_signal else None)
    raise SystemExit(end.exit_code)


@contextmanager
def _telling_of_a_crash(supervisor: Supervisor) -> Iterator[None]:
    try:
        yield
    except BabysitError:  # the command was wrong, or the channels have been told
        raise
    except Exception as error:
        supervisor.announce_crash(error)
        raise
