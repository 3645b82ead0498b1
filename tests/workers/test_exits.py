"""An agent's exit is told from its death, whichever moment of it a look falls on."""

import psutil
import pytest

from monitor.observe.process_facts import is_running
from monitor.observe.processes import Processes
from tests.support.stage import eventually


@pytest.fixture(params=["IDLE", "COMPLETED"])
def watched(request, agent, stage, rig, monkeypatch):
    """Starts the agent at rest, at a prompt or in a script, and gives a watch that has seen it."""
    if request.param == "IDLE":
        monkeypatch.setenv("UNUSED", "1")
    stage.show("keep")

    def start(script):
        if script:
            agent.start("sh", "-c", script, agent.program)
        else:  # not the pane's own process, which tmux would not let be suspended
            agent.in_a_shell("claude", ("sh", "-c", "bash --norc -i; true"))
        eventually(lambda: "for shortcuts" in stage.screen("work"))
        watch = rig("work")
        assert watch.step().state == request.param
        return watch

    return start


def leave(agent, pid):
    agent.keys("/exit", "Enter")
    eventually(lambda: not is_running(pid))


def is_gone(stage):
    return "work:" not in stage.tmux("list-sessions")


def assert_no_alarm(watch):
    eventually(lambda: watch.step().state == "DEAD")
    assert not watch.step(60).needs_person
    assert (watch.alerts, watch.workers[0].died) == ([], False)


@pytest.mark.parametrize("script", [None, 'exec "$0"', '"$0"; true'])
def test_leaving_on_purpose_is_no_alarm(script, watched, agent):
    watch = watched(script)
    agent.keys("/exit", "Enter")
    assert_no_alarm(watch)


def test_its_shell_may_be_slow_to_notice(watched, agent):
    watch = watched(None)
    pid = watch.workers[0].seen.program.pid
    shell = psutil.Process(pid).parent()
    shell.suspend()
    try:
        leave(agent, pid)
        assert watch.step().state != "WORKING"
    finally:
        shell.resume()
    assert_no_alarm(watch)


@pytest.mark.parametrize("prints", [False, True])
def test_its_launcher_may_tidy_up_after_it(prints, watched, agent, stage):
    watch = watched('"$0"; read a; read b')
    leave(agent, watch.workers[0].seen.program.pid)
    assert watch.step().state != "WORKING"
    agent.keys(*["tidying"] * prints, "Enter")
    eventually(lambda: not prints or "tidying" in stage.screen("work"))
    watch.step()
    agent.keys("Enter")
    assert_no_alarm(watch)


@pytest.mark.parametrize("script", [None, '"$0"; read a'], ids=["shell", "launcher"])
def test_it_may_go_between_the_reading_of_its_screen_and_of_its_process(
    script, watched, agent, stage, monkeypatch
):
    watch = watched(script)
    pid, program_in = watch.workers[0].seen.program.pid, Processes.program_in

    def just_then(self, pane):
        if is_running(pid):
            leave(agent, pid)
            eventually(lambda: script or "bash" in stage.screen("work"))
        return program_in(self, pane)

    with monkeypatch.context() as patch:
        patch.setattr("monitor.observe.observer._same_program", lambda *_: False)
        patch.setattr(Processes, "program_in", just_then)
        watch.step()
    if script:
        agent.keys("Enter")
        eventually(lambda: is_gone(stage))
    else:
        watch.step(60)
    assert_no_alarm(watch)


@pytest.mark.parametrize(
    ("output", "after"), [("Error: no disk", 0), ("building", 60)], ids=["crash", "other-work"]
)
def test_a_launcher_that_fails_or_goes_on_to_other_work_still_alerts(
    output, after, watched, agent, stage
):
    watch = watched(f'"$0"; echo {output}; read a')
    leave(agent, watch.workers[0].seen.program.pid)
    eventually(lambda: output in stage.screen("work"))
    watch.step()
    agent.keys("Enter")
    eventually(lambda: is_gone(stage))
    assert watch.step(after).died
    assert watch.step(60).needs_person and len(watch.alerts) == 1
