"""Seeded properties of the whole classifier."""

import random
import re
import subprocess
import sys
from datetime import datetime

import pytest

from classifiers import Screen, State, classify, read
from classifiers.resets import reset_time
from classifiers.screen import plain
from tests.support.frames import ROOT, frames

HOSTS = [f for f in frames() if f.needs == "screen" and f.state != "DEAD"]
TRUST = [f for f in frames() if f.reason == "trust"]
# How each agent draws an answer, a tool's output, and the later rows of a draft.
ANSWERS = {"claude": "● ", "codex": "• ", "gemini": "✦ ", "qwen": "  ✦ ", "opencode": "     "}
OUTPUTS = {
    "claude": "     ",
    "codex": "    ",
    "gemini": "│ ",
    "qwen": "  │    ",
    "opencode": "  ┃  ",
}
DRAFTS = {"claude": "  ", "codex": "  ", "gemini": "   ", "qwen": "  ", "opencode": "  ┃  "}


def quotations(chance, count):
    """Whole screens, and their last rows. Trust dialogs come up most."""
    for quoted in chance.sample(frames(), count) + chance.sample(TRUST, count // 2):
        rows = [row.replace("\xa0", " ") for row in Screen(quoted.text).rows]
        yield quoted, rows if chance.random() < 0.7 else rows[-chance.randint(1, 8) :]


def places(host, reading, rows):
    """Each (row, indent) at which quoted text could follow."""
    bullet = ANSWERS[host.agent]
    if host.reason == "login" or host.scenario.startswith(("command-", "picker-")):  # no transcript
        return
    above = max(reading.regions["turn"], default=0)
    for at, row in enumerate(rows[: above + 1]):
        is_answer = row.startswith(bullet) and row[len(bullet) :][:1].isalpha()
        if is_answer and not row.startswith(
            ("• Queued", "• Work", "● Request", "● API Error", "● Please run")
        ):
            yield at, " " * len(bullet)
            if at < above:
                yield at, OUTPUTS[host.agent]
    if reading.draft and reading.box_rows:
        at = reading.regions["draft"][0]
        bar = re.match(r" *┃ {2}|▌ |│ ", rows[at])
        inset = "  " if host.agent == "qwen" and rows[at].startswith("  ") else ""
        yield at, bar[0] if bar else inset + DRAFTS[host.agent]


@pytest.mark.parametrize("agent", ANSWERS)
def test_a_quoted_screen_changes_no_state_and_is_never_trust(agent, catalog):
    chance, profile, tried, wrong = random.Random(agent), catalog.named(agent), 0, []
    for host in chance.sample([host for host in HOSTS if host.agent == agent], 90):
        rows = plain(host.text).split("\n")
        alone = read(Screen("\n".join(rows), host.title), profile)
        for at, indent in list(places(host, alone, rows))[-3:]:
            for quoted, quote in quotations(chance, 4):
                inside = [*rows[: at + 1], *(indent + row for row in quote), *rows[at + 1 :]]
                screen = Screen("\n".join(inside), host.title)
                for reading in (read(screen, profile), classify(screen, catalog)):
                    tried += 1
                    if reading.state != alone.state or (reading.accept is None) != (
                        alone.accept is None
                    ):
                        wrong.append(
                            (
                                host.id,
                                at,
                                quoted.id,
                                reading.agent,
                                [hit.rule.id for hit in reading.hits],
                            )
                        )
    assert tried > 300
    assert wrong == []


def test_arbitrary_bytes_never_crash_it_or_yield_trust(catalog):
    chance = random.Random(2)
    pieces = [
        row for f in frames()[::9] if f.reason != "trust" for row in f.text.split("\n") if row
    ]
    for _ in range(400):
        rows = [
            chance.randbytes(chance.randint(0, 40)).decode(errors="replace")
            if chance.random() < 0.2
            else chance.choice(pieces)[: chance.choice((3, 12, 999))]
            for _ in range(chance.randint(0, 25))
        ]
        screen = Screen("\n".join(rows), chance.choice(pieces), chance.choice((None, 0, 7, 99)))
        for reading in [
            classify(screen, catalog),
            *(read(screen, p) for p in catalog.profiles.values()),
        ]:
            assert reading.state in State
            assert reading.accept is None
            reset_time(reading.notice, datetime.now())


def test_cutting_a_screen_anywhere_never_makes_it_trust(catalog):
    for host in HOSTS:
        if host.reason != "trust" and host.decoy and "trust" in plain(host.text).lower():
            rows = Screen(host.text).rows
            for start in (at for at, row in enumerate(rows) if row):
                assert classify(Screen("\n".join(rows[start:])), catalog).accept is None, host.id


def test_no_rule_backtracks_on_a_huge_screen():
    """Linear work takes a few seconds of CPU in all; one bad pattern would take hours."""
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.worst_screens", "--cpu-limit"],
        cwd=ROOT,
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout[-300:] + done.stderr


def test_no_trim_starts_again_at_every_space_of_a_gap(catalog):
    """It is searched for in every row, so that would cost the square of a pane's width."""
    trims = {name: profile.layout.trim or "" for name, profile in catalog.profiles.items()}
    assert [name for name, trim in trims.items() if re.search(r"(?:^|\|) [+*]", trim)] == []
