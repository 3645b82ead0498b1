import re

import pytest

from classifiers import ProfileError, Screen, classify, load_catalog
from tests.support.frames import DONE, ROOT, TRUST_ON_NO, WORKING


@pytest.fixture
def load(home):
    def write(text, name="mine.yaml"):
        (home / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_catalog(home)

    return write


def test_every_bundled_profile_passes_the_checks_for_a_users(catalog):
    assert load_catalog(ROOT / "classifiers/agents").profiles == catalog.profiles


def test_the_manuals_example_is_twenty_lines_and_works(load):
    manual = (ROOT / "docs/profiles.md").read_text(encoding="utf-8")
    example = re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]
    assert example.count("\n") <= 20
    catalog = load(b"\xef\xbb\xbf" + example.replace("\n", "\r\n").encode(), "Acme.YML")
    assert catalog.owner_of("/opt/bin/acme").name == "acme"
    for middle, state in (
        ("thinking (3s)", "WORKING"),
        ("acme: Fixed.", "COMPLETED"),
        ("error: 429", "RATE-LIMITED"),
    ):
        assert classify(Screen(f"you: Fix it\n{middle}\nacme> "), catalog).state == state


def test_extending_puts_own_rules_first_and_keeps_the_rest(load):
    rules = "[{id: mine, region: last, says: one test file, state: errored}]"
    catalog = load(f"extends: claude\nrules: {rules}", "claude.yaml")
    assert [classify(f.screen, catalog).state for f in (DONE, WORKING)] == ["ERRORED", "WORKING"]
    assert catalog.owner_of("claude").name == "claude"


def test_a_file_of_the_same_name_replaces_the_bundled_one(load):
    catalog = load("rules: [{id: all, region: title, match: x, state: IDLE}]", "claude.yaml")
    assert classify(TRUST_ON_NO.screen, catalog, "claude").accept is None


def test_a_wrapper_of_a_known_agent_under_its_own_name(load):
    catalog = load("extends: claude\nprocess: [corp-ai]", "corp.yaml")
    assert [catalog.owner_of(name).name for name in ("corp-ai", "claude")] == ["corp", "claude"]
    assert classify(WORKING.screen, catalog, "corp").state == "WORKING"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("rules: [{id: a, region: side, state: IDLE}]", "rule 'a': Invalid enum value 'side'"),
        ("rules: [{id: a, region: last, state: BORED}]", "rule 'a': Invalid enum value 'BORED'"),
        (
            "rules: [{id: a, region: last, mach: x, state: IDLE}]",
            "rule 'a': Object contains unknown field `mach`",
        ),
        (
            "rules: [{id: a, region: last, match: '(', state: IDLE}]",
            "rule 'a': `match` is not a regular",
        ),
        (
            "rules: [{id: a, region: last, says: '%{x}', state: IDLE}]",
            "rule 'a': %{x} is not one of",
        ),
        ("rules: [{id: a, region: last, rows: -1, state: IDLE}]", "rule 'a': Expected `int` >= 1"),
        (
            "rules: [{id: a, region: menu, state: TUI-BLOCKED, reason: trust}]",
            "rule 'a': `reason: trust` and",
        ),
        ("rules: [{id: a, region: last, state: HUNG}]", "rule 'a': HUNG comes from a timer"),
        ("rules: [{region: last, state: IDLE}]", "rule 1: Object missing required field `id`"),
        (
            "rules: [{id: a, region: last, state: IDLE}, {id: a, region: turn, state: IDLE}]",
            "another rule",
        ),
        ("layout: {input: [{prompt: '['}]}", "`prompt` is not a regular"),
        ("extends: claude\nsigns: [a, '(?i)b']", "`signs` is not a regular"),
        ("extends: claude\nlayout: {pointers: ''}", "pointers"),
        ("extends: hal", "`extends` must be one of"),
        ("", "it has no `rules`"),
        ("rules: [", "line 2"),
    ],
)
def test_an_error_names_the_file_and_the_rule(text, says, load, home):
    with pytest.raises(ProfileError) as caught:
        load(text)
    assert str(caught.value).startswith(f"{home}/mine.yaml: ")
    assert says in str(caught.value)


def test_an_empty_name_is_the_files(home):
    (home / "acme.yaml").write_text("name:\nextends: claude\n")
    assert load_catalog(home).named("acme").extends == "claude"
