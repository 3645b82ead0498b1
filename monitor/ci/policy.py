"""Pure: what a poll changes in a worker's record, and what is then due."""

from enum import Enum, auto

from msgspec.structs import replace

from monitor.ci.poll import Poll
from monitor.workers.record import Check, Driving

WORKERS_AT_FULL_RATE = 20  # at the default poll, 1,200 of GitHub's 5,000 calls an hour
_LONGEST_PAUSE = 15 * 60
_POLLS = 2


class Step(Enum):
    INSTRUCT = auto()
    NOT_LOCATED = auto()  # tell the person, for the worker would get only a vague nudge
    DID_NOT_HELP = auto()


def interval(poll: float, workers: int, failures: int) -> float:
    usual = poll * max(1, workers / WORKERS_AT_FULL_RATE)
    return max(usual, min(usual * 2.0 ** min(failures, 20), _LONGEST_PAUSE))


def absorb(driving: Driving, poll: Poll) -> Driving:
    checks = {}
    for name, old in driving.checks.items():
        told = None if name in poll.passed else old.told
        # A run in between, for the next commit, neither confirms a failure nor clears it.
        checks[name] = replace(old, polls=0, told=told)
    for name, seen in poll.failing.items():
        old = driving.checks.get(name, Check())
        polls = old.polls + 1 if old.kind == seen.kind else 1
        told = old.told if old.kind == seen.kind else None
        checks[name] = replace(
            old,
            job=seen.job,
            commit=seen.commit,
            kind=seen.kind,
            message=seen.message,
            unread=seen.unread,
            polls=polls,
            told=told,
        )
    return replace(driving, checks=checks, note=poll.note, settled=poll.settled, failures=0)


def due(check: Check, repeat: float, now: float) -> Step | None:
    if check.polls < _POLLS:
        return None
    recently = now - check.sent.get(check.kind, float("-inf")) < repeat
    if check.told != check.kind:
        return None if recently else Step.INSTRUCT if check.message else Step.NOT_LOCATED
    tried_again = check.commit != check.told_commit
    if check.message and not check.escalated and (tried_again or not recently):
        return Step.DID_NOT_HELP
    return None


def taken(check: Check, step: Step, repeat: float, now: float) -> Check:
    if step is Step.DID_NOT_HELP:
        return replace(check, escalated=True)
    sent = {kind: at for kind, at in check.sent.items() if now - at < repeat} | {check.kind: now}
    return replace(check, told=check.kind, told_commit=check.commit, escalated=False, sent=sent)
