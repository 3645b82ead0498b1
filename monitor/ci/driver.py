"""Runs DRIVER mode inside a watch: starts polls and deliveries, and collects them."""

import threading
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from classifiers import State
from classifiers.states import RESTING
from monitor.ci import policy
from monitor.ci.advice import short_name
from monitor.ci.github import GitHubError
from monitor.ci.policy import Step
from monitor.ci.poll import Poll, head_of, poll
from monitor.errors import NotSentError
from monitor.observe.observer import Observation
from monitor.observe.repository import top_folder
from monitor.remediation import messages, readiness, sentinels
from monitor.remediation.steering import Voice
from monitor.support.background import BackgroundJobs
from monitor.support.clock import Now, span
from monitor.workers.fleet import Fleet
from monitor.workers.record import Check, Driving, Record
from monitor.workers.worker import Worker

_POLLS_AT_ONCE = 4
_AT_REST = 2.0


class Driver:
    def __init__(self, fleet: Fleet, voice: Voice) -> None:
        self._fleet, self._voice = fleet, voice
        self._polls: BackgroundJobs[Worker, Poll | GitHubError] = BackgroundJobs(_POLLS_AT_ONCE)
        self._sends: BackgroundJobs[Worker, messages.Delivery | NotSentError] = BackgroundJobs(16)
        self._sending: dict[str, tuple[str, Check]] = {}  # by worker: the check as it was before
        self._sentinels = sentinels.Sentinels(fleet.tmux.address)
        self._closed = threading.Event()
        self._paused_until = 0.0
        self._trouble = ""  # what is wrong with gh, for all workers

    def step(self, workers: Sequence[Worker], now: Now) -> Collection[str]:
        driven = [w for w in workers if w.seen and w.state is not State.DEAD and not w.stale]
        self._collect_polls(len(driven), now)
        self._collect_sends(now)
        waiting = [worker.key for worker in driven if self._poll(worker, len(driven), now)]
        for worker in driven:
            if worker not in self._sends:
                self._act(worker, now)
        return [*waiting, *self._polls.running, *self._sends.running]

    def expects_more(self, worker: Worker) -> bool:
        alive = worker.seen is not None and worker.state is not State.DEAD
        return alive and top_folder(worker.folder) is not None and not self._driving(worker).settled

    def close(self) -> None:
        self._closed.set()
        self._polls.close()
        self._sends.close()
        self._collect_sends(self._fleet.clock.now())

    def _poll(self, worker: Worker, count: int, now: Now) -> bool:
        """Start a poll if one is due. Returns whether it is, but must wait its turn."""
        driving, folder, config = (
            self._driving(worker),
            top_folder(worker.folder),
            self._fleet.config.driver,
        )
        if worker in self._polls or now.awake < max(driving.next_poll, self._paused_until):
            return False
        if len(self._polls.running) >= _POLLS_AT_ONCE:
            return True
        next_poll = now.awake + policy.interval(config.poll, count, driving.failures)

        def claim(latest: Driving) -> Driving | None:
            return replace(latest, next_poll=next_poll) if latest.next_poll <= now.awake else None

        if not self._change(worker, claim):
            return False
        if folder is None:
            self._note(worker, "its folder is not a git checkout, so it has no CI to follow", now)
            return False
        which = worker.identity.ao.pr_url if worker.identity.ao and worker.identity.ao.pr else None
        job = partial(poll, folder, which, driving.checks, config.verify, self._closed.is_set)
        self._polls.start(worker, job)
        return False

    def _collect_polls(self, count: int, now: Now) -> None:
        for worker, result in self._polls.finished():
            if isinstance(result, Poll):
                self._trouble = ""
                if not result.needs_person:
                    self._note(worker, result.note, now)
                elif self._is_news(worker, result.note):
                    self._voice.tell(worker, result.note)
                self._change(worker, partial(policy.absorb, poll=result))
                continue
            failures = self._driving(worker).failures + 1
            pause = policy.interval(self._fleet.config.driver.poll, count, failures)
            self._change(worker, partial(replace, failures=failures, next_poll=now.awake + pause))
            if not result.general:
                self._note(worker, str(result), now)
                continue
            self._paused_until = now.awake + pause
            if self._is_news(worker, str(result)) and self._trouble != str(result):
                message = f"{result} Still watching; CI will be tried again in {span(pause)}."
                self._voice.say("warning", message)
            self._trouble = str(result)

    def _act(self, worker: Worker, now: Now) -> None:
        repeat = self._fleet.config.repeat.driver
        for name, check in self._driving(worker).checks.items():
            step = policy.due(check, repeat, now.awake)
            if step is None or (
                step is Step.INSTRUCT and not self._may_instruct(worker, name, check, now)
            ):
                continue
            if not self._swap(worker, name, check, policy.taken(check, step, repeat, now.awake)):
                continue
            failing = f"CI check {short_name(name)} is failing"
            if step is Step.INSTRUCT:
                self._instruct(worker, name, check, now)
                return
            if step is Step.NOT_LOCATED:
                lack = "cannot be fetched" if check.unread else "names no file and line"
                text = f"{failing}, and its log {lack}, so nothing was sent."
            else:
                text = f"{failing} in the same way after the worker was told what to fix."
            self._voice.tell(worker, f"{text} See {check.job or 'its pull request'}")

    def _may_instruct(self, worker: Worker, name: str, check: Check, now: Now) -> bool:
        seen, record = worker.seen, worker.record
        at_rest = record.state in RESTING and now.awake - record.since >= _AT_REST
        if seen is None or not at_rest or readiness.refusal(seen):
            return False
        # The record knows what each message was about. A sentinel that it lacks could be this one.
        last = self._sentinels.read_time(
            worker.name, sentinels.last_driver(name), seen.pane.created
        )
        return (
            bool(check.sent)
            or last is None
            or abs(now.wall - last) >= self._fleet.config.repeat.driver
        )

    def _instruct(self, worker: Worker, name: str, check: Check, now: Now) -> None:
        folder, seen, text = top_folder(worker.folder), worker.seen, check.message or ""
        if not self._fleet.records.saving or folder is None or seen is None:
            self._voice.say("note", f"would send, but this is a dry run: {text}", worker)
            return
        try:
            self._sentinels.write_time(worker.name, sentinels.last_driver(name), now.wall)
        except OSError as error:
            self._not_sent(worker, name, f"its sentinel cannot be written ({error.strerror})", now)
            return
        self._sending[worker.key] = name, check
        job = partial(_deliver, self._fleet, seen, folder, check.commit, text)
        self._sends.start(worker, partial(messages.attempt, job))

    def _collect_sends(self, now: Now) -> None:
        for worker, result in self._sends.finished():
            name, check = self._sending.pop(worker.key)
            if not isinstance(result, NotSentError):
                self._voice.say("sent", f"{result}: {check.message}", worker)
            elif result.typed:
                self._not_sent(worker, name, str(result), now)
            else:  # nothing happened: let the next poll decide afresh
                self._swap(
                    worker, name, self._driving(worker).checks[name], replace(check, polls=1)
                )
                if not check.sent:
                    self._sentinels.remove(worker.name, sentinels.last_driver(name))

    def _not_sent(self, worker: Worker, name: str, why: str, now: Now) -> None:
        self._voice.tell(worker, f"It could not be told how to fix {short_name(name)}: {why}.")

    def _note(self, worker: Worker, text: str, now: Now) -> None:
        if self._is_news(worker, text):
            self._voice.say("note", text, worker)

    def _is_news(self, worker: Worker, note: str) -> bool:
        return self._change(
            worker, lambda old: None if old.note == note else replace(old, note=note)
        )

    def _driving(self, worker: Worker) -> Driving:
        return (self._fleet.records.get(worker.key) or worker.record).driving

    def _swap(self, worker: Worker, name: str, old: Check, new: Check) -> bool:
        def swap(driving: Driving) -> Driving | None:
            unchanged = driving.checks.get(name) == old
            return replace(driving, checks=driving.checks | {name: new}) if unchanged else None

        return self._change(worker, swap)

    def _change(self, worker: Worker, change: Callable[[Driving], Driving | None]) -> bool:
        def apply(record: Record) -> Record | None:
            driving = change(record.driving)
            return None if driving is None else replace(record, driving=driving)

        return self._fleet.records.claim(worker.key, apply)


def _deliver(
    fleet: Fleet, seen: Observation, folder: Path, commit: str, text: str
) -> messages.Sent:
    if head_of(folder) != commit:
        raise NotSentError("it has committed since", typed=False)
    return messages.send(fleet, seen, text)
