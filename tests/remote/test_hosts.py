"""Another machine, played by a real sshd on loopback with a home and a tmux of its own."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.asker import Asker
from tests.support.command import BABYSIT, Running, babysit, snapshot
from tests.support.frames import DONE, ERRORED, LIMITED, WORKING
from tests.support.processes import has_ended
from tests.support.stage import Listener, Stage, eventually

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
pytestmark = pytest.mark.skipif(
    not SSHD or (os.getuid() == 0 and not Path("/run/sshd").is_dir()), reason="needs sshd"
)


class Machine:
    def __init__(self, home):
        self.home = far = home / "far"
        (far / ".config/babysit").mkdir(parents=True)
        (far / ".config/babysit/config.yaml").write_text("notify: {desktop: false}\nhosts: [loop]")
        self.stage = Stage(far)
        for name in ("host", "user"):
            subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", far / name], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = port = probe.getsockname()[1]
        path = f"{BABYSIT.parent}:{os.environ['PATH']}"
        (far / "sshd").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {far}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {far}/user.pub\nPermitUserRC no\nPasswordAuthentication no\n"
            f"SetEnv HOME={far} TMUX_TMPDIR={far} PATH={path}\n"
        )
        (home / "known").write_text(f"[127.0.0.1]:{port} {(far / 'host.pub').read_text()}")
        (home / "ssh_config").write_text(
            f"Host *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {far}/user\n"
            f"IdentityAgent none\nUserKnownHostsFile {home}/known\n"
        )
        # ssh finds its config through the password file, not HOME.
        (shim := home / "bin/ssh").parent.mkdir()
        shim.write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {home}/ssh_config "$@"\n')
        shim.chmod(0o700)
        self.start()

    def start(self):
        with (self.home / "log").open("a") as log:
            self._sshd = psutil.Popen([SSHD, "-De", "-f", self.home / "sshd"], stderr=log)
        eventually(lambda: self._sshd.net_connections())

    def processes(self):
        return self._sshd.children(recursive=True)

    def drop(self):
        if self._sshd.poll() is None:
            family = [self._sshd, *self._sshd.children(recursive=True)]
            for process in family:
                with suppress(psutil.Error):
                    if process.name().startswith("sshd"):
                        process.kill()
            self._sshd.wait()

    def watches(self):
        return [p for p in self._sshd.children(recursive=True) if "watch-all" in p.cmdline()]


@pytest.fixture
def far(home, monkeypatch, configure):
    configure()
    machine = Machine(home)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=":")
    yield machine
    machine.drop()
    machine.stage.close()


def test_a_snapshot_covers_both_machines_over_one_connection(far, stage):
    stage.show("ao-1", WORKING)
    far.stage.show("ao-1", ERRORED)
    states = {name: worker["state"] for name, worker in snapshot("--host", "box").items()}
    assert states == {"ao-1": "WORKING", "box:ao-1": "ERRORED"}
    assert "box:ao-1" in babysit("snapshot", "--host", "box", "box:ao-1").stdout
    assert (
        "box: No worker is named '$(id) x'"
        in babysit("snapshot", "--host", "box", "$(id) x", code=1).stderr
    )
    assert (far.home / "log").read_text().count("Accepted publickey") == 1


def test_an_unknown_host_key_is_not_accepted(far, stage, home):
    stage.show("ao-1")
    (home / "known").write_text("")
    done = babysit("snapshot", "--host", "box", code=1)
    assert "ao-1" in done.stdout and "Host key verification failed" in done.stderr


def test_send_and_wait(far, configure):
    configure("hosts: [box]")
    worker = Listener(far.stage.show("ao-1"))
    text = "it's $HOME;\n`id`"
    assert babysit("send", "-s", "box:ao-1", input=text).stdout == "box:ao-1: submitted\n"
    assert [message.replace("\r", "\n") for message in worker.messages] == [text]
    babysit("wait", "box:ao-1", "--timeout", 0.5, code=124)
    worker.pane.paint(DONE)
    assert babysit("wait", "--host", "box", "ao-1").stdout.startswith("box:ao-1: COMPLETED")


def test_wait_returns_for_the_first_worker_on_any_machine(far, stage, configure):
    configure("hosts: [box]")
    stage.show("ao-1", WORKING)
    far.stage.show("ao-1", WORKING), far.stage.show("ao-2", ERRORED)
    said = babysit("wait", "ao-1", "box:ao-1", "box:ao-2", "--any", "--json").stdout
    assert [worker["session"] for worker in json.loads(said)["workers"]] == ["box:ao-2"]


def test_a_send_that_waits_there_says_so_here_and_ends_with_ours(far):
    far.stage.show("ao-7", WORKING)
    with Running("send", "--host", "box", "-s", "ao-7", "Later") as sender:
        sender.expect("babysit: box: waiting to send to ao-7")
        theirs = [p for p in far.processes() if "--session=ao-7" in p.cmdline()]
        sender.process.terminate()
        assert theirs and not psutil.wait_procs(theirs, 10)[1]


def test_send_waits_for_its_turn(far):
    worker = Listener(far.stage.show("ao-1"), then=ERRORED)
    said = babysit("send", "--host", "box", "-s", "ao-1", "--wait", "Go on").stdout
    assert said.startswith("box:ao-1: submitted\nbox:ao-1: ERRORED")
    assert worker.messages == ["Go on"]


def test_the_command_in_its_alert_works_from_here(far):
    asker = Asker(far.stage.show("ao-1"), "rm -r build")
    events = babysit("watch-all", "--host", "box", "--once", "--json").stdout.splitlines()
    (alert,) = [event["alert"] for event in map(json.loads, events) if "alert" in event]
    assert (alert["name"], alert["state"]) == ("box:ao-1", "TUI-BLOCKED")
    command = alert["suggestions"][-1]["command"].replace("OPTION", "no")
    subprocess.run(command, shell=True, cwd="/", input=b"", check=True)
    assert asker.answered == [("rm -r build", "No")]


def test_the_loop_works_on_the_other_machine(far):
    asker, there = Asker(far.stage.show("ao-1"), "rm -r build"), ("--host", "box")
    assert "rm -r build" in babysit("answer", "ao-1", 1, *there, code=1).stderr
    id_ = snapshot(*there)["box:ao-1"]["dialog"]["id"]
    done = json.loads(babysit("answer", "ao-1", "yes", "--dialog", id_, "--json", *there).stdout)
    assert (done["name"], done["chosen"], len(asker.answered)) == ("box:ao-1", ["Yes"], 1)
    asker.pane.paint(DONE)
    assert json.loads(babysit("read", "ao-1", "--json", *there).stdout)["source"] == "screen"
    babysit("mute", "ao-1", "--for", "1h", *there)
    assert snapshot(*there)["box:ao-1"]["muted"]
    assert "alive" in babysit("restart", "-s", "ao-1", *there, code=1).stderr


def test_a_dropped_host_is_one_alert_and_its_watch_ends_with_ours(far, stage, configure, home):
    configure("notify: {desktop: false, channels: [{command: cat >> ~/events}]}\nhosts: [box]")
    far.stage.show("ao-1", ERRORED)
    second = far.stage.show("ao-2", WORKING)
    stage.show("ao-3", WORKING)

    def events():
        lines = (home / "events").read_text().splitlines() if (home / "events").exists() else []
        return [(event["session"], event["state"]) for event in map(json.loads, lines)]

    with Running("watch-all") as watch:
        watch.expect("[NOTIFY] box:ao-1: ERRORED")
        watch.expect("] ao-3: WORKING")
        (first,) = far.watches()
        far.drop()
        watch.expect("[NOTIFY] box: UNREACHABLE")
        eventually(lambda: has_ended(first.pid))
        assert babysit("watch-all", "--once").stderr == ""
        second.paint(LIMITED)
        far.start()
        watch.expect("[NOTIFY] box:ao-2: RATE-LIMITED", 40)
        eventually(lambda: len(events()) == 3)
        children = far.watches() + psutil.Process(watch.process.pid).children()
    assert watch.output.count("[NOTIFY]") == 3 and "DEAD" not in watch.output
    assert events() == [
        ("box:ao-1", "ERRORED"),
        ("box", "UNREACHABLE"),
        ("box:ao-2", "RATE-LIMITED"),
    ]
    eventually(lambda: all(has_ended(child.pid) for child in children))


def test_the_dashboard_shows_the_other_machine(far, stage):
    far.stage.show("ao-1", ERRORED.edited("❯\xa0", "❯\xa0far away"))
    stage.start("top", BABYSIT, "top", "--host", "box")
    eventually(lambda: ">! box:ao-1" in stage.screen("top") and "far away" in stage.screen("top"))
    stage.tmux("send-keys", "-t", "=top:", "Enter")
    eventually(lambda: far.stage.tmux("list-clients", "-F", "#{client_session}") == "ao-1\n")
    far.stage.tmux("detach-client", "-s", "ao-1")
    eventually(lambda: "enter go" in stage.screen("top"))
