"""The wrapper under other programs: pipes, exit codes, detaching and control."""

import json
import os
import random
import resource
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from monitor.wrapper import sessions
from monitor.wrapper.server import ControlServer
from tests.support.command import BABYSIT, Running, babysit, snapshot
from tests.support.frames import DONE
from tests.support.processes import has_ended
from tests.support.stage import eventually


def detach(script, id_="ci", **options):
    return babysit("-d", "--id", id_, "--", "sh", "-c", script, **options)


def log(*words):
    return babysit("log", *words).stdout


def label(id_="ci"):
    return sessions.load(id_).label


def test_a_run_and_what_it_leaves(home):
    script = "echo $BABYSIT_SESSION_ID; echo oops >&2; exit 2"
    done = babysit("--id", "ci", "--name", "tests", "--", "sh", "-c", script, code=2, umask=0)
    assert (done.stdout, sorted(log().split())) == ("ci\n", ["ci", "oops"])
    assert done.stderr.startswith("babysit session ci: sh -c ")
    assert done.stderr.endswith("\n  babysit log -s ci --tail 200\n  babysit status -s ci\noops\n")
    assert babysit("st", "-s", "tests").stdout.splitlines()[2:] == [
        "name:    tests",
        "state:   exit:2",
        "exit:    2",
    ]
    status = json.loads(babysit("info", "--json").stdout)
    assert (status["session"], status["status"]["state"], status["status"]["exit_code"]) == (
        "ci",
        "exited",
        2,
    )
    (listed,) = json.loads(babysit("ls", "--json").stdout)
    assert list(listed) == [
        "id",
        "name",
        "cmd",
        "state",
        "alive",
        "exit_code",
        "started_at",
        "last_change",
    ]
    assert babysit("list").stdout.startswith(
        "ID         NAME           STATE    AGE        CMD\nci  "
    )
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home / ".babysit").rglob("*"))


@pytest.mark.parametrize(
    ("command", "code", "state"),
    [
        (["sh", "-c", "kill -TERM $$"], 143, "killed"),
        (["no-such-program"], 127, "exit:127"),
        (["/"], 126, "exit:126"),
        (["sh", "-c", "read a; read b; cat; exit 7"], 7, "exit:7"),
    ],
)
def test_exit_codes(command, code, state):
    babysit("run", "--id", "ci", *command, code=code)
    assert label() == state


def test_a_detached_command_that_cannot_start_says_so():
    assert "nope: command not found" in babysit("-d", "--", "nope", code=127).stderr


def test_piped_input_arrives_whole_and_ends():
    data = random.Random(1).randbytes(3_000_000)
    done = subprocess.run([BABYSIT, "--", "cat"], input=data, capture_output=True, timeout=30)
    assert (
        done.stdout == data == subprocess.run([BABYSIT, "log", "--raw"], capture_output=True).stdout
    )


def test_output_that_cannot_be_written_is_a_failure(home):
    line = f"seq 20000 > out; ulimit -f 100; {BABYSIT} -q -- echo a >> out"
    done = subprocess.run(["sh", "-c", line], capture_output=True, text=True, cwd=home)
    assert (done.returncode, sessions.find("latest").label, log()) == (1, "exit:1", "a\n")
    assert "could not be written" in done.stderr


@pytest.mark.parametrize("how", [(), ("-d",)])
def test_what_the_command_leaves_running_goes_on_and_is_logged(how, home):
    script = "(until [ -e go ]; do sleep 0.05; done; echo late) & echo early"
    with (home / "out").open("w") as out:
        subprocess.run([BABYSIT, *how, "--", "sh", "-c", script], stdout=out, cwd=home, timeout=20)
    babysit("wait", "latest")
    (home / "go").touch()
    eventually(lambda: log() == "early\nlate\n")
    assert how or eventually(lambda: (home / "out").read_text() == "early\nlate\n")


def test_without_a_terminal_it_takes_ctrl_c_and_kill_but_no_text():
    script = "trap 'echo caught' INT; (env -i sleep 300 & echo $!; wait) & while :; do wait; done"
    with Running("--id", "ci", "--", "sh", "-c", script) as run:
        pid = int(eventually(lambda: sessions.load("ci") and log()))
        assert "own input" in babysit("send", "y", code=1).stderr
        babysit("send", "--key", "C-c")
        eventually(lambda: "caught" in log())
        babysit("kill")
        assert (run.wait(), has_ended(pid)) == (143, True)


def test_no_output_is_lost_at_exit():
    for number in range(8):
        detach("seq 20000", f"run{number}")
    for number in range(8):
        babysit("wait", f"run{number}")
        assert log("-s", f"run{number}", "--tail", 2) == "19999\n20000\n"


def test_a_stalled_reader_stalls_neither_command_nor_log():
    with subprocess.Popen(
        [BABYSIT, "--id", "ci", "--", "seq", "500000"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    ) as run:
        eventually(lambda: sessions.load("ci") and label() == "exit:0")
        assert log("--tail", 1) == "500000\n"
        assert run.stdout.read().split() == [b"%d" % n for n in range(1, 500001)]


def test_a_reader_that_leaves_ends_the_command_as_a_pipe_would():
    line = f"{BABYSIT} -- yes </dev/null | head -1; echo ${{PIPESTATUS[0]}}"
    assert (
        subprocess.run(["bash", "-c", line], capture_output=True, timeout=30).stdout == b"y\n141\n"
    )


def test_a_log_that_cannot_grow_ends_nothing():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert babysit("--", "seq", 50000, preexec_fn=limit).stdout.endswith("\n50000\n")
    assert "state:   exit:0\nexit:    0\nlog:     incomplete (" in babysit("status").stdout


def test_send_lines_keys_and_too_much():
    in_background = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    detach('read a; echo "got $a"; cat; echo over; sleep 60', **in_background)
    assert babysit("type", "--no-newline", "-s", "ci", "--", "-a").stdout == ""
    babysit("send", "-s", "latest", input="b\n")
    assert "would cut this line" in babysit("send", "x" * 5000, code=1).stderr
    babysit("send", "--key", "C-d", env=os.environ | {"BABYSIT_SESSION_ID": "ci"})
    eventually(lambda: log() == "-ab\ngot -ab\nover\n")
    assert "ci: ERRORED" in babysit("send", "--key", "ctrl-c", "--wait").stdout
    assert "not running" in babysit("send", "late", code=1).stderr


STUBBORN = "trap '' TERM HUP; set -m; sleep 300 & echo $$ $!; wait"


def test_kill_reaches_every_process():
    detach(STUBBORN)
    pids = eventually(lambda: log().split())
    assert babysit("stop").stdout == "killed session ci\n"
    assert (label(), [has_ended(int(pid)) for pid in pids]) == ("killed", [True, True])


def test_restart_while_running_and_afterwards(home):
    (home / "there").mkdir()
    detach("sleep 300 & echo $! ${PWD##*/}; wait", cwd=home / "there")
    first = eventually(lambda: log().split())[0]
    assert babysit("r").stdout == "restart queued for session ci\n"
    eventually(lambda: log().count("there") == 2)
    assert has_ended(int(first))
    babysit("kill"), babysit("restart")
    eventually(lambda: log().count("there") == 3)
    assert label() == "running"


def test_a_dead_owner_is_dead_though_its_pid_lives_on_and_prune_spares_the_living():
    detach("sleep 300"), detach("sleep 300", "live"), babysit("--id", "over", "--", "true")
    session = sessions.load("ci")
    os.kill(session.meta["babysit_pid"], signal.SIGKILL)
    sessions.write_meta("ci", session.meta | {"babysit_pid": os.getpid()})
    eventually(lambda: label() == "dead" and has_ended(session.status["child_pid"]))
    (sessions.root() / "junk").mkdir()
    assert babysit("prune", "--dry-run").stdout.count("would delete") == 2
    assert "deleted over  true" in babysit("prune").stdout
    assert sorted(path.name for path in sessions.root().iterdir()) == ["junk", "live"]
    assert babysit("prune").stdout == "(nothing to prune)\n"


def test_a_long_home(home, monkeypatch):
    (long := home / ("h" * 200)).mkdir()
    monkeypatch.setenv("HOME", str(long))
    detach("pwd; cat", cwd=home)
    babysit("send", "hello")
    eventually(lambda: log().count("hello") == 2 and f"{home}\n" in log())
    babysit("kill")


@pytest.mark.parametrize("id_", ["..", "a/b", "latest", "", "é", "ci"])
def test_ids_that_are_refused(id_):
    babysit("--id", "ci", "--", "echo", "first")
    babysit("run", f"--id={id_}", "true", code=1)
    assert [path.name for path in sessions.root().iterdir()] == ["ci"]
    assert log() == "first\n"


def test_the_socket_speaks_json_and_survives_abuse():
    def ask(data):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(sessions.root() / "ci/control.sock"))
            connection.sendall(data)
            return json.loads(connection.makefile().readline())

    detach("echo one; echo two; cat")
    with socket.socket(socket.AF_UNIX) as silent:
        silent.connect(str(sessions.root() / "ci/control.sock"))
        for bad in (
            b"\xff\n",
            b"[]\n",
            b'{"op": "send"}\n',
            b'{"op": "log", "tail": -1}\n',
            b"[" * (2 << 20),
        ):
            assert ask(bad)["ok"] is False
        eventually(
            lambda: ask(b'{"op": "log", "tail": 1}\n') == {"ok": True, "data": {"text": "two\n"}}
        )
        assert ask(b'{"op": "status"}\n')["data"]["state"] == "running"
        assert ask(b'{"op": "send", "text": "hi"}\n')["data"] == {"sent": 3}
        assert ask(b'{"op": "kill"}\n')["data"] == {"killed": True}


def test_a_crowd_of_callers_is_served_in_little_memory():
    def ask(data):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(sessions.root() / "ci/control.sock"))
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            return json.loads(connection.makefile().readline())["ok"]

    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (100 << 20, 100 << 20))
    detach("seq 200000; cat", preexec_fn=cap)
    requests = [b"[%s1]\n" % (b"[]," * 50_000), b'{"op": "log", "raw": true}'] * 40
    with ThreadPoolExecutor(len(requests)) as pool:
        assert list(pool.map(ask, requests)) == [False, True] * 40
    babysit("kill")


def test_a_request_that_drips_in_is_dropped_at_its_deadline(home, monkeypatch):
    def turn():
        return list(listener.requests(*select.select(*listener.interests(), (), 5)[:2]))

    with closing(ControlServer(home)) as listener, socket.socket(socket.AF_UNIX) as slow:
        slow.connect(str(home / "control.sock"))
        turn()
        began = time.monotonic()
        for seconds, kept in ((6, True), (12, False)):
            monkeypatch.setattr(time, "monotonic", lambda seconds=seconds: began + seconds)
            slow.send(b" ")
            assert (turn(), listener.busy) == ([], kept)


def test_polling_following_and_searching():
    detach(r"printf 'one\n\303'; read _; printf '\251\n10%%\r99%%\nend'")
    first = json.loads(eventually(lambda: "one" in (text := log("--since", 0, "--json")) and text))
    assert (first["text"], first["offset"]) == ("one\n", 5)
    with Running("log", "--follow") as follower:
        follower.expect("one")
        babysit("send", "")
        assert follower.wait() == 0
    assert follower.output.endswith("\n99%\nend")
    rest = babysit("log", "--since", first["offset"])
    assert "one\n" + rest.stdout == log() == follower.output
    assert log("--since", rest.stderr.split()[1]) == ""
    assert log("--grep", "^[o9]", "--tail", 1) == "99%\n"


def test_a_log_at_its_limit_keeps_its_end_and_its_offsets():
    printed = babysit("--max-log", "20K", "--", "seq", 50000).stdout
    assert sum(path.stat().st_size for path in sessions.every()[0].folder.iterdir()) < 200_000
    whole = babysit("log", "--since", 0)
    assert printed.endswith(whole.stdout)
    assert "were dropped" in whole.stderr
    assert whole.stderr.endswith(f"offset: {len(printed)}\n")


def test_wrapped_commands_are_workers_too(configure):
    configure()
    detach("read _; exit 3"), babysit("--id", "over", "--", "true")
    assert {name: (w["state"], w["pane"]) for name, w in snapshot().items()} == {
        "ci": ("WORKING", None)
    }
    assert snapshot("over")["over"]["state"] == "COMPLETED"
    with Running("watch", "ci", "--poll-sec", 0.1) as watch:
        watch.expect("ci: WORKING")
        babysit("send", "-s", "ci", "")
        watch.expect("[NOTIFY] ci: ERRORED — It failed: sh -c 'read _; exit 3' (exit:3). See: ")
        watch.expect("babysit log -s cmd:ci")
    assert babysit("watch", "ci", "--once").stderr == ""
    babysit("restart", "-s", "ci")
    os.kill(sessions.load("ci").meta["babysit_pid"], signal.SIGKILL)
    assert "ci: DEAD" in babysit("wait", "ci", code=3).stdout
    assert "[NOTIFY] ci: DEAD" in babysit("watch", "ci", "--once").stderr


def test_a_silent_command_never_hangs_and_a_failed_one_ends_the_watch(rig):
    detach("read _; false")
    watch = rig(commands=("ci",))
    assert (watch.tick(), watch.step(3600).state, watch.alerts) == (None, "WORKING", [])
    babysit("send", "--wait", "")
    watch.tick()
    assert watch.tick(11).message == "Ended: ci failed."


def test_status_and_log_take_a_worker_and_a_name_that_is_both_is_an_error(stage):
    stage.show("ci", DONE)
    assert "state:   COMPLETED" in babysit("status", "-s", "ci").stdout
    assert log("-s", "ci", "--grep", "test file") == "● Yes, it has one test file.\n"
    detach("echo wrapped; cat")
    for words in ("status -s ci", "log -s ci", "send -s ci x", "wait ci", "watch ci"):
        assert "Say cmd:ci or tmux:ci" in babysit(*words.split(), code=1).stderr
    assert "COMPLETED" in babysit("wait", "tmux:ci").stdout
    assert "running" in babysit("status", "-s", "cmd:ci").stdout
    assert "No wrapped session" in babysit("status", "-s", "absent", code=1).stderr


def test_help_and_misuse():
    assert "Did you mean status" in babysit("statsu", code=2).stderr
    assert "Aliases: st, info" in babysit("help", "status").stdout
    assert babysit("-V").stdout.startswith("babysit ")
    assert babysit("list").stdout == "(no sessions)\n"
    babysit("--", code=2), babysit("status", code=1)


def test_the_quick_commands_import_little(stage):
    stage.show("ao-1")
    detach("cat")
    for command in ("status -s ci", "log", "send hello", "kill"):
        words = [sys.executable, "-X", "importtime", BABYSIT, *command.split()]
        imports = subprocess.run(words, capture_output=True, text=True, check=True).stderr
        assert not [name for name in ("libtmux", "yaml", "msgspec", "psutil") if name in imports]
