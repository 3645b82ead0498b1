import os
import shutil
import subprocess

import pytest

from monitor.observe.process_facts import is_running
from tests.support.command import BABYSIT, babysit, snapshot
from tests.support.stage import eventually


@pytest.mark.parametrize("shell", ["bash --norc -i", "dash -i", "zsh -fi", "fish -N"])
def test_it_comes_back_in_its_shell_with_its_flags_and_without_its_prompt(shell, agent, home):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"{shell} is not installed")
    line = "export ANTHROPIC_MODEL=top-secret; claude --model opus 'Fix the total' --verbose"
    agent.in_a_shell(line, shell.split())
    agent.is_up()
    snapshot()  # a look that writes no file will do
    assert "its agent is alive" in babysit("restart", "-s", "work", code=1).stderr
    agent.kill()
    agent.keys("touch half-typed")
    assert "restarted in" in babysit("restart", "-s", "work").stdout
    flags = ["--model", "opus", "--verbose", "--permission-mode", "default"]
    again = {
        "words": ["--resume", agent.id, *flags],
        "folder": str(agent.folder),
        "model": "top-secret",
    }
    assert agent.starts[1:] == [again]
    assert not (agent.folder / "half-typed").exists()
    stored = [path for place in (".local", ".cache") for path in (home / place).rglob("*")]
    assert not any(b"top-secret" in path.read_bytes() for path in stored if path.is_file())


@pytest.mark.parametrize("loss", ["agent", "window", "server"])
def test_the_command_in_its_alert_brings_it_back_under_its_name(loss, agent, stage, rig):
    agent.start(agent.program, "--model", "opus")
    stage.tmux(
        "rename-window", "-t", "=work:", "api #1;x", ";", "set", "-w", "remain-on-exit", "on"
    )
    stage.tmux("new-window", "-d", "-t", "=work:", "-n", "web", agent.program)
    agent.is_up("work:0"), agent.is_up("work:1")
    watch = rig("work:0")
    worker = watch.step()
    if loss == "agent":
        os.kill(worker.seen.program.pid, 9)
        eventually(lambda: watch.step(1) and watch.alerts)
        assert 'Its last words: "The total is fixed."' in watch.alerts[0]
        subprocess.run(watch.alerts[0].partition(" it back: ")[2], shell=True, check=True)
    else:
        stage.tmux("kill-window", "-t", "=work:0") if loss == "window" else stage.close()
        eventually(lambda: not is_running(worker.seen.program.pid))
        babysit("restart", "-s", "work:api #1;x")
    assert agent.starts[2]["words"][2:4] == ["--model", "opus"]
    assert agent.starts[2]["folder"] == str(agent.folder)
    assert babysit("read", "work:api #1;x").stdout == "The total is fixed.\n"
    assert "alive" in babysit("restart", "-s", "work:api #1;x", code=1).stderr


@pytest.mark.parametrize("typed_there", [False, True])
def test_it_comes_back_with_the_home_that_it_had(typed_there, agent, home):
    agent.home = home / "second account"
    agent.home.mkdir()
    agent.in_a_shell(f"HOME='{agent.home}' claude")
    agent.is_up()
    snapshot()
    agent.kill()
    if typed_there:
        agent.keys(f"{BABYSIT} restart -s work", "Enter")
    else:
        babysit("restart", "-s", "work")
    eventually(lambda: len(agent.starts) == 2)
    assert agent.starts[1]["words"][:2] == ["--resume", agent.id]


def test_it_never_comes_back_with_more_permissions_than_it_last_had(agent):
    agent.in_a_shell("FOOTER='⏸ plan mode on' claude --dangerously-skip-permissions")
    agent.is_up()
    snapshot()
    agent.kill()
    babysit("restart", "-s", "work")
    assert agent.starts[1]["words"][2:] == ["--permission-mode", "plan"]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("claude --unheard-of 'Fix it'", "the word after --unheard-of may be a value or a prompt"),
        ('claude --settings \'{"API_KEY": "abc123"}\'', "held a secret"),
        ("timeout --foreground 99 claude", "it ran inside timeout"),
        ("ANTHROPIC_MODEL=opus claude", "it ran with ANTHROPIC_MODEL set"),
        ("claude; rm ~/.claude/projects/*/*", "cannot be read"),
        ("claude; cat -n", "cat is running in its pane"),
    ],
    ids=["flag", "secret", "launcher", "variable", "transcript", "busy"],
)
def test_what_cannot_be_repeated_faithfully_is_refused(line, why, agent):
    agent.in_a_shell(line)
    agent.is_up()
    snapshot()
    agent.kill()
    eventually(lambda: "Killed" in agent.stage.screen("work"))
    assert why in babysit("restart", "-s", "work", code=1).stderr
    assert len(agent.starts) == 1


def test_one_that_was_never_seen_alive_is_refused(agent):
    agent.in_a_shell("claude")
    agent.is_up()
    agent.kill()
    assert "never saw its agent alive" in babysit("restart", "-s", "work", code=1).stderr


def test_it_can_be_typed_into_the_dead_workers_own_shell(agent):
    agent.in_a_shell("claude")
    agent.is_up()
    snapshot()
    agent.kill()
    agent.keys(f"{BABYSIT} restart -s work", "Enter")
    eventually(lambda: agent.starts[1:])
    assert agent.starts[1]["words"][:2] == ["--resume", agent.id]
