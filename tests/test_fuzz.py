"""Damaged copies of good input: each parser answers, or refuses in a sentence."""

import io
import json
import random
import shutil
from contextlib import suppress
from hashlib import sha256

import pytest

from monitor.ci.logs.scan import find_failure
from monitor.config import load_config
from monitor.errors import BabysitError
from monitor.orchestration import approvals, views
from monitor.orchestration.store import values
from monitor.orchestration.store.run import Run
from monitor.orchestration.tasks import results
from monitor.remote.host import Host
from monitor.views import rows
from monitor.views.top.drawing import preview
from tests.support.frames import PERMISSION, ROOT

PIECES = (
    b"\0",
    b"\xff",
    b"\x1b[",
    b"\x1b]",
    b"{",
    b"[",
    b'"',
    b": ",
    b"\r\n",
    b"*",
    b"!!",
    b"9" * 30,
)
ODD = (None, 7, -1e300, "", "../x", "\ud800", [], [[]], {}, {"a": {}}, True)


def damaged(data, count):
    chance = random.Random(len(data))
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(copy) + 1)
            copy[at : at + chance.choice((0, 1, 8))] = chance.choice(PIECES)
        yield bytes(copy)


def with_odd_values(value):
    for key, inner in value.items():
        yield {name: kept for name, kept in value.items() if name != key}
        deeper = with_odd_values(inner) if isinstance(inner, dict) else ()
        yield from (value | {key: odd} for odd in (*ODD, *deeper))


def refusals(parse, inputs):
    count = 0
    for given in inputs:
        try:
            parse(given)
        except BabysitError as error:
            assert str(error)
            count += 1
    return count


def test_the_config(home):
    def parse(data):
        (home / "config").write_bytes(data)
        load_config(home / "config")

    assert refusals(parse, damaged((ROOT / "config/babysit.yaml").read_bytes(), 600))


@pytest.mark.parametrize(
    "text",
    [
        "poll: 2027-13-45",
        "poll: !!int x",
        "poll: !!timestamp x",
        "a: !!bool x",
        "? [a]\n: b",
        'yield_to: ["/\\0"]',
        "poll: !!int ''",
    ],
)
def test_yaml_that_is_not_what_it_claims(home, text):
    (home / "config").write_text(text)
    assert refusals(load_config, [home / "config"])


def test_values_and_patterns():
    assert refusals(lambda data: values.decode(data, "x"), damaged(b'{"a": [1.5, "b"]}', 500))
    patterns = damaged(b"a.*(tags contains 'x' AND expert = \"y\")", 500)
    assert refusals(approvals.parse, (data.decode(errors="replace") for data in patterns))


def test_ci_logs():
    for path in sorted((ROOT / "fixtures/ci").glob("*.*"))[::3]:
        for data in damaged(path.read_bytes(), 10):
            failure = find_failure(io.BytesIO(data), "test")
            assert failure is None or failure.path


def test_a_preview_holds_no_control_character():
    for data in damaged(PERMISSION.text.encode(), 100):
        assert not {*preview(data.decode(errors="replace"), 60, 50).plain} & {*"\0\x1b\r\x07"}


def test_another_machines_json():
    worker = {"session": "a", "pane": "%1", "state": "IDLE", "activity": "", "pr": 1}
    worker["since"] = "2027-01-01T00:00:00Z"
    lines = (json.dumps(odd) for odd in with_odd_values(worker))
    assert refusals(lambda line: rows.of_json(Host("h").document(line)), lines)


def test_a_journal_whose_checksums_are_right_and_whose_events_are_not(home):
    folder = shutil.copytree(ROOT / "fixtures/runs/waiting-parallel", home / "run")

    def opens(_):
        run = Run(folder, whole=True)
        views.status(run)
        for effect in run.ledger.effects.values():
            views.action(effect, run.definition(effect), 1)
            with suppress(BabysitError):
                results.outcome(run, effect)
        run.inputs()

    def rewritten(path):
        kept = path.read_bytes()
        event = {key: value for key, value in json.loads(kept).items() if key != "checksum"}
        for odd in with_odd_values(event):
            checksum = sha256(values.encode(odd)).hexdigest()
            yield path.write_bytes(values.encode(odd | {"checksum": checksum}))
        path.write_bytes(kept)

    paths = sorted((folder / "journal").iterdir())
    assert all(refusals(opens, rewritten(path)) for path in paths[:3])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("after:\n\tidle: 1m", "line 2: it is indented with a tab"),
        ("```yaml\npoll: 1\n```", "line 1: remove the ``` fence"),
        ("after:\n  idle:\xa01m", "line 2: a no-break space"),
    ],
)
def test_yaml_as_it_is_pasted(home, text, said):
    (home / "config").write_text(text)
    with pytest.raises(BabysitError, match=said):
        load_config(home / "config")
