"""The wrapper as a person uses it: under a real shell, in a real terminal."""

import os
import shlex
import shutil
import signal
import sys

import psutil
import pytest

from monitor.wrapper import sessions
from tests.support.command import babysit
from tests.support.stage import eventually
from tests.wrapper.conftest import Shell

SAME_MODES = '[ "$(stty -g)" = "$before" ] && echo modes-$((1 + 1))'


def running():
    return eventually(
        lambda: (found := sessions.find("latest")) and found.label == "running" and found
    )


def test_colour_size_and_ctrl_c(shell):
    shell.run("before=$(stty -g)")
    script = r"trap 'stty size' WINCH; printf '\033[31mred\033[m\n'; stty size"
    script += "; while :; do sleep 0.1; done"
    shell.run(f'babysit -- sh -c "{script}"')
    shell.expect("24 80")
    assert "\x1b[31mred" in shell.stage.tmux("capture-pane", "-pe", "-t", "=shell:")
    shell.stage.tmux("resize-window", "-t", "=shell:", "-x", 100, "-y", 30)
    shell.expect("30 100")
    shell.keys("C-c")
    shell.expect("ready>", 3)
    shell.run(f"echo code-$?; {SAME_MODES}")
    shell.expect("code-130\nmodes-2")


def test_ctrl_z_bg_and_fg(shell):
    shell.run("before=$(stty -g); babysit -- sh -c 'while read a; do echo got-$a; done'")
    running()
    shell.keys("C-z")
    shell.expect("Stopped")
    shell.run(f"{SAME_MODES}; bg")
    shell.expect("modes-2")
    babysit("send", "one")
    shell.expect("got-one")
    shell.run("fg")
    shell.run("two")
    shell.expect("got-two")
    shell.keys("C-z")
    shell.expect("Stopped", 2)
    assert babysit("kill").stdout.startswith("killed")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_the_terminal_is_restored(number, stage):
    shell = Shell(stage, "sh", "-i")  # bash would restore the terminal by itself
    shell.run(f"before=$(stty -g); babysit -- sleep 300; echo code-$?; {SAME_MODES}")
    os.kill(running().meta["babysit_pid"], number)
    shell.expect(f"code-{128 + number}\nmodes-2")
    assert sessions.find("latest").label == "killed"


def test_a_detached_command_outlives_its_terminal_and_can_be_joined(shell, stage):
    shell.run(
        "babysit -d -- sh -c 'echo early-$((1 + 1)); while read a; do echo got-$a; done'; exit"
    )
    running()
    stage.close()
    shell = Shell(stage, "bash", "--norc", "-i")
    shell.run("babysit attach")
    shell.expect("early-2")
    shell.run("hello")
    shell.expect("got-hello")
    shell.keys("C-]")
    shell.expect("ready>", 2)
    assert sessions.find("latest").label == "running"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@needs("vim")
def test_vim(shell, home):
    shell.run("babysit -- vim -u NONE note; echo code-$?")
    shell.expect("~\n~\n")
    shell.keys("ihello", "Escape", "C-z")
    shell.expect("Stopped")
    shell.run("fg")
    shell.expect("~\n~\n")
    shell.run(":wq")
    eventually(lambda: sessions.find("latest").label == "exit:0")
    assert (home / "note").read_text() == "hello\n"


@needs("less")
def test_less(shell, home):
    (home / "numbers").write_text("".join(f"{n}\n" for n in range(500)))
    for times, line in enumerate(("babysit -- less numbers", "seq 499 | babysit -- less"), 2):
        shell.run(line)
        shell.expect("\n20\n")
        shell.keys("G")
        shell.expect("499\n")
        shell.keys("q")
        shell.expect("ready>", times)


@needs("less")
def test_a_pager_after_it_has_the_keyboard(shell):
    shell.run("babysit -- sh -c 'seq 99; sleep 300' | less")
    shell.expect("\n20\n")
    shell.keys(*"j" * 30)
    shell.expect("\n53\n")
    shell.keys("C-z")
    shell.expect("Stopped")
    shell.run("fg")
    shell.expect("\n53\n")
    babysit("kill")


ASK = f"{sys.executable} -c 'import getpass; print(len(getpass.getpass()) * 11)'"


@pytest.mark.parametrize(
    "line",
    [
        f"babysit -q -- {ASK}",
        f"babysit -q -- {ASK} > out; cat out",
        f"echo | babysit -q -- {ASK}",
        f"echo | babysit -q -- {ASK} > out; cat out",
        f"babysit -q -- {ASK} | cat",
        f"{ASK} | babysit -q -- cat",
    ],
    ids=["alone", "to a file", "from a pipe", "both", "to a pipe", "before it"],
)
def test_a_password_arrives_unseen(line, shell):
    shell.run(line)
    shell.expect("Password:")
    running()
    shell.run("hunter2")
    shell.expect("\n77\n")
    assert "hunter2" not in shell.screen + babysit("log").stdout


def test_with_piped_input_a_question_at_the_terminal_is_answered(shell):
    shell.run("echo | babysit -q -- sh -c 'read a < /dev/tty; echo got-$a'")
    running()
    shell.run("yes")
    shell.expect("\nyes\ngot-yes\n")


@pytest.mark.parametrize("after", ["", "| cat"])
def test_ctrl_c_arrives_once_and_ends_a_loop(after, shell):
    count = "trap 'echo caught-$((1 + 1))' INT; sleep 9; sleep 1; trap - INT; kill -INT $$"
    shell.run(
        f"for n in 1 2; do babysit -q -- sh -c {shlex.quote(f'exec >&2; {count}')} {after}; done"
    )
    running()
    eventually(lambda: psutil.Process(running().status["child_pid"]).children())
    shell.keys("C-c")
    shell.expect("ready>", 2)
    assert (shell.screen.count("caught-2"), len(sessions.every())) == (1, 1)


def test_what_was_sent_and_not_read_never_reaches_the_shell(shell, home):
    shell.run("babysit -q -- sh -c 'until [ -e go ]; do sleep 0.05; done'; echo over-$?")
    running()
    babysit("send", "touch ran")
    (home / "go").touch()
    shell.expect("over-0")
    shell.run("echo next-$?")
    shell.expect("next-0")
    assert not (home / "ran").exists()


SHELLS = {
    "bash": (("bash", "--norc", "-i"), 'eval "$(babysit config bash)"'),
    "zsh": (("zsh", "-fi"), 'eval "$(babysit config zsh)"'),
    "fish": (("fish", "--no-config", "-i"), "babysit config fish | source"),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name)) for name in SHELLS])
def test_completion(name, stage, home):
    babysit("--id", "nightly", "--", "true")
    stage.show("my worker")
    (home / "saved-screen").touch()
    command, setup = SHELLS[name]
    shell = Shell(stage, *command)
    shell.run(f"{setup}; echo set''up")
    shell.expect("setup")
    for typed, completed in (
        ("babysit snap", "babysit snapshot"),
        ("babysit log -s nig", "-s nightly"),
        ("babysit watch my", r"watch my\ worker"),
        ("babysit logs --fol", "--follow"),
        ("babysit classify saved", "classify saved-screen"),
        ("babysit run -d hostnam", "-d hostname"),
    ):
        shell.keys("C-u")
        shell.keys("-l", typed)
        shell.keys("Tab")
        shell.expect(completed)
