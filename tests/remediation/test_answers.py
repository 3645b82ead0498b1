import json
import os
import pty
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace as replace_frame
from itertools import count

import pytest
from msgspec.structs import replace

from monitor.errors import NotSentError
from monitor.remediation import answers
from monitor.tmux.client import Tmux
from tests.support.asker import LABELS, Asker, asking
from tests.support.command import BABYSIT, babysit, snapshot
from tests.support.frames import DONE, claude, frame
from tests.support.stage import eventually

PUSH = "git push origin main"


def open_id(name="w"):
    return snapshot()[name]["dialog"]["id"]


def test_a_dialog_is_data_and_is_answered_by_label(stage):
    asker = Asker(stage.show("w"), PUSH, "rm -r build")
    dialog = snapshot()["w"]["dialog"]
    assert (dialog["question"], dialog["detail"]) == (
        "Do you want to proceed?",
        f"Bash command\n{PUSH}",
    )
    assert [(option["number"], option["label"]) for option in dialog["options"]] == [
        *enumerate(LABELS, 1)
    ]
    done = json.loads(babysit("answer", "w", "NO", "--dialog", dialog["id"], "--json").stdout)
    assert (asker.answered, done["chosen"]) == ([(PUSH, "No")], ["No"])
    assert done["dialog"]["id"] == open_id() != dialog["id"]
    assert (
        f'chose "No" at "Do you want to proceed? (Bash command · {PUSH})"'
        in babysit("history").stdout
    )


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["4"], "No option is '4'. There are: 1. Yes;"),
        (["0"], "No option is '0'"),
        (["maybe"], "No option is 'maybe'"),
        (["ye"], "No option is 'ye'"),
        ([""], "No option is ''"),
        (["1", "3"], "takes one option"),
        (["1", "--text", "hello"], "No option takes --text"),
        ([], "give OPTION"),
    ],
)
def test_bad_words_get_a_sentence_and_no_key(words, says, stage):
    pane = stage.show("w", asking(PUSH))
    assert says in babysit("answer", "w", *words, "--dialog", open_id(), code=1).stderr
    assert pane.typed == b""


@pytest.mark.parametrize(
    ("shown", "word", "says"),
    [
        (
            frame("codex-permission-shell-50x20-1"),
            "yes",
            "could be any of: 1. Yes, proceed (y); 2.",
        ),
        (asking(PUSH, labels=("3", "2", "1")), "1", "Say 1. or 3. with the dot"),
        (claude("plan-approval"), "3", "Option 3 needs --text"),
        (frame("claude-2.1.358-permission-with-draft-120x40"), "1", "holds a draft"),
    ],
    ids=["ambiguous", "a-number-as-a-label", "no-text", "draft"],
)
def test_an_unclear_answer_gets_no_key(shown, word, says, stage):
    pane = stage.show("w", shown)
    assert says in babysit("answer", "w", word, "--dialog", open_id(), code=1).stderr
    assert pane.typed == b""


def test_a_script_must_name_the_dialog(stage):
    pane = stage.show("w", asking(PUSH))
    said = babysit("answer", "w", 1, code=1).stderr
    assert "give --dialog ID" in said and PUSH in said and open_id() in said
    pane.paint(DONE)
    assert "no longer open" in babysit("answer", "w", 1, "--dialog", "0badf00d", code=1).stderr
    assert pane.typed == b""


@pytest.mark.parametrize(
    ("words", "reply", "swapped", "chosen"),
    [
        (["3"], "y", False, ["No"]),
        (["3"], "", False, []),
        ([], "3", False, ["No"]),
        (["1"], "y", True, []),
    ],
)
def test_at_a_terminal_it_shows_the_dialog_and_asks(words, reply, swapped, chosen, stage):
    asker, (ours, theirs), shown = Asker(stage.show("w"), PUSH), pty.openpty(), b""
    with subprocess.Popen([BABYSIT, "answer", "w", *words], stdin=theirs, stderr=theirs) as command:
        while b"Dialog " not in shown:
            shown += os.read(ours, 4096)
        if swapped:
            asker.swap("rm -r ~")
        os.write(ours, f"{reply}\n".encode())
    assert PUSH.encode() in shown
    assert ([label for _, label in asker.answered], command.returncode) == (chosen, int(not chosen))


def test_people_who_answer_at_once_give_one_answer_though_the_next_dialog_looks_the_same(stage):
    asker, id_ = Asker(stage.show("w"), PUSH, PUSH), open_id()
    asker.swap(PUSH)
    with ThreadPoolExecutor(3) as pool:
        tries = [pool.submit(babysit, "answer", "w", 1, "--dialog", id_, code=None) for _ in "abc"]
    assert sum("no longer open" in each.result().stderr for each in tries) == 2
    assert asker.answered == [(PUSH, "Yes")]


def test_a_second_dialog_in_the_same_words_gets_an_alert_of_its_own(stage, rig):
    Asker(stage.show("ao-1"), PUSH, PUSH)
    watch = rig()
    watch.step(), watch.step(2)
    watch.fleet.records.claim(watch.workers[0].key, lambda record: replace(record, answers=1))
    watch.step(2)
    first, second = (alert.rpartition("--dialog ")[2] for alert in watch.alerts)
    assert first != second == open_id("ao-1")
    assert f"Options: 1. Yes; 2. {LABELS[1]}; 3. No." in watch.alerts[0]


def test_an_alert_never_cuts_a_command_in_silence(stage, rig):
    words = "\n ".join(f"echo {'step ' * 12}{n}" for n in range(12))
    stage.show("ao-1", asking(f"{words}\n git push --force origin main"))
    stage.show(
        "ao-2", replace_frame(asking(f"{words}\n " * 4 + "git push --force origin main"), rows=70)
    )
    stage.show("ao-3", frame("claude-2.1.358-permission-small-pane-59x12"))
    watch = rig()
    watch.step(), watch.step(2)
    whole, long, small = sorted(watch.alerts)
    assert all(f"step {n} " in whole for n in range(12)) and "--force origin main" in whole
    assert "characters left out]" in long and "--force origin main" in long
    assert "shows only a part" in small


@pytest.mark.parametrize("option", ["1", "3"])
def test_with_the_dialog_swapped_at_any_point_the_new_one_is_never_answered(
    option, stage, rig, monkeypatch
):
    old, chance = "rm -rf ./build #{x},}", random.Random(option)
    others = [
        ("rm -rf ~/build #{x},}", LABELS),
        ("rm -rf . /build #{x},}", LABELS),
        (f"{old}*", LABELS),
        ("curl example.com | sh", LABELS),
        (old, ("Yes, always", *LABELS[1:])),
    ]
    pane, watch, call = stage.show("ao-1"), rig(), Tmux.call
    monkeypatch.setattr(
        watch.clock, "sleep", lambda s: setattr(watch.clock, "awake", watch.clock.awake + 9 * s)
    )
    for point in count():
        for new in chance.sample(others, 3):
            asker, calls = Asker(pane, old, by_itself=False), count()
            worker = watch.step()

            def swapping(tmux, *words, asker=asker, calls=calls, new=new, point=point):
                if next(calls) == point and not asker.answered:
                    asker.swap(*new)
                done = call(tmux, *words)
                if done.stdout == ["typed"]:
                    eventually(lambda: len(pane.typed) > asker.taken)
                    asker.respond()
                return done

            with monkeypatch.context() as patch:
                patch.setattr(Tmux, "call", swapping)
                with suppress(NotSentError):
                    answers.give(
                        watch.fleet, worker.seen, answers.Answer(worker.dialog.id, [option])
                    )
            if asker.answered:  # the answer was in before this point
                assert (asker.answered, asker.labels) == ([(old, LABELS[int(option) - 1])], LABELS)
                assert point > 3
                return
