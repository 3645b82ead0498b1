"""Alerts by URL, command and tmux message."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from monitor.config import load_config
from monitor.notify import channels
from monitor.notify.alert import Alert
from monitor.notify.channel import ChannelError
from monitor.tmux.address import Address
from tests.support.command import babysit
from tests.support.frames import ERRORED, LIMITED
from tests.support.stage import eventually


@pytest.fixture
def service():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.open.wait(30)
            server.taken += [body] * (server.status == 200)
            self.send_response(server.status)
            self.end_headers()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.taken, server.status, server.open = [], 200, threading.Event()
    server.url = f"json://127.0.0.1:{server.server_port}/s3cret"
    server.open.set()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.open.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def use(configure):
    return lambda *wanted: configure(f"notify: {{desktop: false, channels: {json.dumps(wanted)}}}")


def test_a_failed_url_is_retried_and_its_token_is_never_shown(stage, service, use, home):
    use({"url": service.url})
    stage.show("ao-1", ERRORED)
    service.status = 500
    said = babysit("watch-all", "--once").stderr + babysit("doctor", "--notify", code=1).stdout
    assert said.count("did not take it") == 2 and "s3cret" not in said
    kept = [path for path in home.glob(".[cl][ao]*/**/*") if ".config" not in path.parts]
    assert not [
        p for p in kept if "s3cret" in str(p) or (p.is_file() and b"s3cret" in p.read_bytes())
    ]
    service.status = 200
    for _ in range(2):
        babysit("watch-all", "--once")
    (body,) = service.taken
    assert body["title"] == "babysit: ao-1 ERRORED" and "\n" not in body["message"]


def test_a_slow_url_is_given_up_on(service, use, monkeypatch):
    use({"url": service.url})
    service.open.clear()
    monkeypatch.setattr(channels, "TIMEOUT", 1)
    (channel,) = channels.configured(load_config(), Address()).values()
    with pytest.raises(ChannelError, match="no answer in 1 s"):
        channel.send([Alert(0, "ao-1", "DEAD", "gone")])


def test_a_command_gets_each_event_of_its_states(stage, use, home):
    use({"command": "cat >> ~/events; echo run >> ~/runs", "states": ["errored"]})
    for number in range(5):
        stage.show(f"ao-{number}", ERRORED)
    stage.show("ao-9", LIMITED)
    babysit("watch-all", "--once")
    events = [json.loads(line) for line in (home / "events").read_text().splitlines()]
    assert [(e["session"], e["state"]) for e in events] == [
        (f"ao-{n}", "ERRORED") for n in range(5)
    ]
    assert (home / "runs").read_text() == "run\n" * 5


def test_a_tmux_message_stays_text(stage, use):
    use({"tmux": True})
    stage.show("ao-1")
    (channel,) = channels.configured(load_config(), Address()).values()
    alert = Alert(0, "a", "DEAD", "100%d #{pid} #(id) #661;")
    with pytest.raises(ChannelError, match="nobody is attached"):
        channel.send([alert])
    stage.start("person", "env", "-u", "TMUX", "tmux", "-S", stage.socket, "attach", "-t", "=ao-1")
    eventually(lambda: stage.tmux("list-clients"))
    channel.send([alert])
    eventually(lambda: "babysit: a DEAD 100%d #{pid} #(id) #661;" in stage.screen("person"))


@pytest.mark.parametrize(
    ("channel", "said"),
    [
        ("ntfy://s3cret", "Expected `object`"),
        ({"ntfy://s3cret": 1}, "unknown key"),
        ({"url": "s3cret"}, "starts with its service"),
        ({"url": "ntfy://s3cret", "tmux": True}, "one of"),
        ({"url": "ntfy://s3cret", "states": ["SAD"]}, "SAD is not one of"),
    ],
)
def test_a_bad_channel_is_explained_without_its_token(use, channel, said):
    use(channel)
    error = babysit("doctor", "--notify", code=1).stderr
    assert said in error and "s3cret" not in error


def sessions_in(path):
    return [json.loads(line)["name"] for line in path.read_text().splitlines()]


def test_alerts_that_a_channel_rejects_hold_up_no_other(stage, use, home):
    use({"command": "grep -v scratch >> ~/got && [ ! -e ~/down ]"})
    for number in range(3):
        stage.show(f"ao-scratch{number}", ERRORED)
    babysit("watch-all", "--once")
    stage.show("ao-1", ERRORED)
    (home / "down").touch()
    babysit("watch-all", "--once")
    assert sessions_in(home / "got") == ["ao-1"]
    (home / "down").unlink()
    for _ in range(3):
        babysit("watch-all", "--once")
    assert sessions_in(home / "got") == ["ao-1"] * 2  # it has had its turn among the retries


def test_a_mended_channel_gets_the_queue_of_its_typo_and_nobody_else_does(stage, use, home):
    working = {"command": "cat >> ~/working"}
    use(working, {"command": "catt >> ~/mended"})
    stage.show("ao-1", ERRORED)
    babysit("watch-all", "--once")
    (home / "other.yaml").write_text("notify: {channels: [{command: cat >> ~/other}]}")
    babysit("watch-all", "--once", "--config", home / "other.yaml")
    for mended in ("kat", "cat", "cat"):
        use(working, {"command": f"{mended} >> ~/mended"})
        babysit("watch-all", "--once")
    assert sessions_in(home / "mended") == sessions_in(home / "working") == ["ao-1"]
    assert not (home / "other").exists()
