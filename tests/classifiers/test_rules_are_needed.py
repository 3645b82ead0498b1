"""A rule that changes the reading of no screen is dead weight, and nothing would show it wrong."""

from dataclasses import replace as with_changed

from msgspec.structs import replace

from classifiers import Screen, classify, read
from tests.classifiers.test_unseen_screens import CASES
from tests.support.frames import ROOT, frames

UNCAPTURED = ("antigravity", "generic")  # nothing runs here that they describe
# Users have reported these, of a subscription or a version that cannot be run here.
REPORTED = {("claude", "usage-limit-notice"), ("claude", "retrying-without-a-spinner")}


def outcome(reading):
    is_a_guess = bool(reading.hits) and reading.hits[0].rule.catch_all
    facts = reading.state, reading.reason, reading.accept, reading.unsure, reading.passing
    return *facts, is_a_guess


def captured(catalog):
    for frame in frames():
        exited = catalog.exited if frame.state == "DEAD" else ()
        for each in {frame, with_changed(frame, title="")}:  # tmux can be set to ignore titles
            yield each.screen, catalog.named(frame.agent), exited


def drawn(catalog):
    minimal = [path.read_text("utf-8") for path in (ROOT / "fixtures/spec").iterdir()]
    for text in (*minimal, *(text for text, _, _ in CASES.values())):
        yield Screen(text), catalog.named(classify(Screen(text), catalog).agent), ()


def needed(screens):
    """Each (agent, rule) without which one of the screens would read differently."""
    found = set()
    for screen, profile, exited in screens:
        reading = read(screen, profile, exited)
        for rule in (hit.rule for hit in reading.hits if (profile.name, hit.rule) not in found):
            rest = replace(profile, rules=tuple(each for each in profile.rules if each != rule))
            without = read(screen, rest, tuple(each for each in exited if each != rule))
            if outcome(without) != outcome(reading):
                found.add((profile.name, rule))
    return found


def test_each_rule_is_needed_by_a_frame(catalog):
    used = {rule for _, rule in needed(captured(catalog))} | {
        rule
        for agent, rule in needed(drawn(catalog))
        if agent in UNCAPTURED or (agent, rule.id) in REPORTED
    }
    rules = [(name, rule) for name, each in catalog.profiles.items() for rule in each.rules]
    rules += [("exited", rule) for rule in catalog.exited]
    assert [f"{name}: {rule.id}" for name, rule in rules if rule not in used] == []
