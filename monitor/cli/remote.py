"""`watch`, `wait` and `send`, when they concern other machines."""

import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import click
import msgspec

from classifiers.screen import plain
from monitor.cli.context import chosen_channels, reporter
from monitor.cli.hosts import FarWorker, Plan
from monitor.config import Config
from monitor.errors import DIED, TIMED_OUT, BabysitError
from monitor.notify.outbox import RETRY_EVERY
from monitor.remote.forwarding import Forwarder
from monitor.remote.host import SSH_FAILED, Host, UnreachableError
from monitor.remote.streams import Ended, Streams
from monitor.support.text import one_line
from monitor.views.dialog import dialog_text
from monitor.views.report import state_line
from monitor.workers.asking import OpenDialog

_GRACE = 5.0  # for each machine to end by itself when the time is up


def watch(plan: Plan, config: Config, words: Sequence[str], minutes: float, as_json: bool) -> int:
    """`words` are the options of each machine's own watch."""
    deadline, once = time.monotonic() + 60 * minutes, "--once" in words

    def command(names: list[str]) -> list[str]:
        left = f"--max-min={max(deadline - time.monotonic(), 0) / 60:.2f}"
        return ["watch" if names else "watch-all", "--json", left, *words, "--", *names]

    report, codes = reporter(as_json=as_json), {0}
    forwarder = Forwarder(
        report, chosen_channels(config), once=once, saving="--dry-run" not in words
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _streams(plan, command, retry=not once) as streams:
            streams.periodic.every(RETRY_EVERY, forwarder.outboxes.retry)
            for host, news in (item or (None, None) for item in streams.news()):
                if host and isinstance(news, Ended):
                    if news.code != SSH_FAILED:
                        codes.add(news.code)
                        forwarder.reached(host)
                    if news.error:
                        forwarder.warn(str(news.error))
                elif host and isinstance(news, UnreachableError):
                    forwarder.lost(host, news)
                elif host and isinstance(news, dict):
                    forwarder.event(host, news)
                forwarder.outboxes.dispatch()
                if not once and time.monotonic() > deadline + _GRACE:
                    report.say("end", f"Time is up after {minutes:g} min.")
                    break
    except KeyboardInterrupt:
        report.say("end", "Stopped.")
    finally:
        forwarder.outboxes.finish()
    return max(codes)


def wait(plan: Plan, words: Sequence[str], timeout: float | None, as_json: bool) -> int:
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)

    def command(names: list[str]) -> list[str]:
        left = [] if timeout is None else [f"--timeout={max(deadline - time.monotonic(), 0):.2f}"]
        return ["wait", "--json", *left, *words, "--", *names]

    answers: dict[Host, dict[str, Any]] = {}
    codes: dict[Host, int] = {}
    lost = set()
    with _streams(plan, command, retry=True) as streams:
        for host, news in (item or (None, None) for item in streams.news()):
            if host and isinstance(news, Ended):
                if news.error:
                    raise news.error
                codes[host] = news.code
                if "--any" in words and news.code != TIMED_OUT:
                    answers, codes, plan = {host: answers[host]}, {host: news.code}, {host: []}
                    break
            elif isinstance(news, UnreachableError) and host not in lost:
                lost.add(host)
                click.echo(f"babysit: {news} It will be retried.", err=True)
            elif host and isinstance(news, dict):
                answers[host] = news
            if time.monotonic() > deadline + _GRACE:
                break
    timed_out = TIMED_OUT in codes.values() or len(codes) < len(plan)
    workers = [worker for answer in answers.values() for worker in answer["workers"]]
    _show({"timed_out": timed_out, "workers": workers}, as_json)
    return TIMED_OUT if timed_out else DIED if DIED in codes.values() else 0


def send(far: FarWorker, words: Sequence[str], text: str, as_json: bool) -> int:
    """It is never retried, for the message may have gone in."""
    host, name = far

    def hear(line: str) -> None:
        if line.startswith("babysit: "):
            click.echo(f"babysit: {host.name}: {line.removeprefix('babysit: ')}", err=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that ssh is ended too
    try:
        done = host.converse(["send", "--json", f"--session={name}", *words], text, hear)
    except UnreachableError as error:
        raise BabysitError(f"{error} Look at the worker before you send it again.") from error
    if not (answer := host.last_document(done.stdout)):
        raise host.failure(done.stderr)
    if not as_json:
        click.echo(one_line(f"{host.name}:{name}: {answer.get('delivery', 'sent')}"))
    _show(answer, as_json)
    return done.returncode


def _streams(
    plan: Plan, command: Callable[[list[str]], list[str]], *, retry: bool
) -> closing[Streams]:
    return closing(
        Streams({host: partial(command, names) for host, names in plan.items()}, retry=retry)
    )


def _show(answer: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(answer))
        return
    for worker in answer.get("workers", ()):
        click.echo(state_line(worker["name"], worker["state"], worker["activity"]))
        if worker.get("dialog") and "delivery" in answer:
            click.echo(dialog_text(msgspec.convert(worker["dialog"], OpenDialog)))
    if answer.get("answer"):
        click.echo(f"\n{plain(answer['answer'])}")
    if answer.get("timed_out"):
        click.echo("Timed out.", err=True)
