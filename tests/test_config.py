import plistlib

import msgspec
import pytest
import yaml

from monitor.config import Config, load_config
from monitor.errors import BabysitError
from monitor.support.durations import Seconds
from tests.support.frames import ROOT

EXAMPLE = ROOT / "config/babysit.yaml"


def test_the_example_shows_every_key_at_its_default():
    def keys(mapping):
        return {k: keys(v) if isinstance(v, dict) else None for k, v in mapping.items()}

    assert load_config(EXAMPLE) == Config()
    defaults = msgspec.to_builtins(Config(), enc_hook=str)
    assert keys(yaml.safe_load(EXAMPLE.read_bytes())) == keys(defaults)


def test_the_launchd_example_is_a_property_list():
    job = plistlib.loads((ROOT / "config/local.babysit.plist").read_bytes())
    assert "watch-all" in job["ProgramArguments"][-1]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("10M", 600), ("1h 30m", 5400), ("0.5", 0.5), (2, 2), ("250ms", 0.25)],
)
def test_durations(text, seconds):
    assert Seconds.parse(text) == seconds


@pytest.mark.parametrize(
    "data",
    [b"\xef\xbb\xbfpoll: 2s\r\n\r\nafter:\r\n", "poll: 2s".encode("utf-16"), b"---\npoll: 2"],
)
def test_a_file_as_people_save_it(data, home):
    (home / "c.yaml").write_bytes(data)
    assert load_config(home / "c.yaml") == Config(poll=Seconds(2))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("pol: 1s", "unknown key `pol`"),
        ("pol:", "unknown key `pol`"),
        ("after: {idel: 1m}", "unknown key `after.idel`"),
        ("after: {idle: soon}", "`after.idle`: 'soon' is not a duration"),
        ("after: {idle: -5}", "`after.idle`"),
        ("after: {idle: true}", "`after.idle`"),
        ("poll: 0", "`poll` must be at least"),
        ("trust: {enabled: maybe}", "`trust.enabled`"),
        ("trust: {folders: [src]}", "`trust.folders[0]`"),
        ("workers: ao-1", "`workers`"),
        ("trust: {enabled: false}\ntrust: {}", "line 2: `trust` is given twice"),
        ("a: [", "line 2"),
        ("- poll", "key: value"),
        ("a: &a [1]\nb: *a", "aliases"),
        pytest.param("a: " + "[" * 5000, "nest", id="deep"),
        pytest.param("#" * (2 << 20), "larger than", id="huge"),
    ],
)
def test_an_error_names_the_file_and_the_key(text, says, home):
    (home / "c.yaml").write_text(text)
    with pytest.raises(BabysitError) as caught:
        load_config(home / "c.yaml")
    assert str(caught.value).startswith(f"{home}/c.yaml: ")
    assert says in str(caught.value)
