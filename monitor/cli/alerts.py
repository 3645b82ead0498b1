"""`babysit alerts`, and the `--detach` of a watch that it reads from."""

import sys
import time
from collections.abc import Sequence

import click

from monitor.cli.options import not_nan
from monitor.errors import BabysitError
from monitor.support.programs import own_command
from monitor.support.text import one_line
from monitor.watch.detached import DetachedWatch, Fields

_GLANCE = 0.2
_STAY = 25 * 60  # Claude Code ends a monitor or a background command after 30 minutes
_INTRODUCTION = 30.0


@click.command()
@click.argument("id_", metavar="ID")
@click.option("-f", "--follow", is_flag=True, help="Go on after an alert.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=_STAY,
    callback=not_nan,
    metavar="SECONDS",
    help=f"Return after this long, though the watch goes on ({_STAY}).",
)
@click.option("--stop", is_flag=True, help="End the watch.")
def alerts(id_: str, follow: bool, timeout: float, stop: bool) -> None:
    """Wait for the alerts of a watch that has --detach.

    Each is printed once, however often this is run. The last line is [MORE] with the command to
    run next, or [END] with the watch's last word, and then the exit code is the watch's.
    """
    watch, deadline = DetachedWatch.named(id_), time.monotonic() + timeout
    if stop:
        watch.stop()
    while watch.running and time.monotonic() < deadline:
        if any(event.get("event") == "alert" for event in watch.untaken()[0]):
            time.sleep(_GLANCE)  # for others of the same pass, and the end that may follow
            if _show(watch) and not follow and not stop:
                break
        time.sleep(_GLANCE)
    if watch.running:
        _show(watch)
        click.echo(_more(watch, follow))
        return
    _show(watch)
    message, code = watch.ending()
    click.echo(f"[END] {one_line(message)}")
    raise SystemExit(code)


def detach() -> None:
    """Run this very command again by itself, and return once it has found its workers."""
    words = sys.argv[1:]
    watch = DetachedWatch.start(["--json" if word == "--detach" else word for word in words])
    deadline = time.monotonic() + _INTRODUCTION
    while watch.running and time.monotonic() < deadline and not _has_begun(watch.events()[0]):
        time.sleep(_GLANCE / 4)
    events, _ = watch.events()
    if not watch.running and not _has_begun(events):
        raise BabysitError(watch.ending()[0])
    for event in events:
        if event.get("event") in ("start", "note"):
            click.echo(one_line(event["message"]))
    click.echo(_more(watch, follow=False))


def _has_begun(events: Sequence[Fields]) -> bool:
    """`pr` says first which worker it found, and its watch can still fail after that."""
    return any(not str(event.get("message")).startswith("Resolved ") for event in events)


def _show(watch: DetachedWatch) -> bool:
    """Whether there was an alert. A warning goes along with the next line, and wakes nobody."""
    marks = {"alert": "[NOTIFY]", "warning": "babysit:"}
    with watch.taking() as events:
        told = [(marks[e["event"]], e["message"]) for e in events if e.get("event") in marks]
        if told:
            click.echo("\n".join(f"{mark} {one_line(message)}" for mark, message in told))
    return any(mark == marks["alert"] for mark, _ in told)


def _more(watch: DetachedWatch, follow: bool) -> str:
    command = f"{own_command('babysit')} alerts {watch.id}" + " --follow" * follow
    return f"[MORE] The watch goes on. For its next alerts, run: {command}"
