import random
import shlex

import pytest

from classifiers.arguments import sorted_out, to_resume


@pytest.mark.parametrize(
    ("agent", "given", "modes", "again"),
    [
        ("claude", "'Fix it' --model opus -c", [], "--resume ID --model opus"),
        ("claude", "--add-dir a b --resume old", [], "--resume ID --add-dir a b"),
        ("claude", "--verbose -- --model", [], "--resume ID --verbose"),
        ("claude", "-w tree '- first, fix it'", [], "--resume ID"),
        ("claude", "", ["default"], "--resume ID --permission-mode default"),
        (
            "claude",
            "--permission-mode=auto",
            ["auto", "plan"],
            "--resume ID --permission-mode plan",
        ),
        (
            "claude",
            "--dangerously-skip-permissions go",
            ["bypassPermissions", None],
            "--resume ID --dangerously-skip-permissions",
        ),
        ("codex", "resume old -mo3 -c a=b go", ["read-only"], "resume ID -mo3 -c a=b"),
        ("codex", "--yolo", ["read-only"], "resume ID -s read-only"),
        ("codex", "-sdanger-full-access", ["read-only"], "resume ID -s read-only"),
        ("gemini", "-y -i 'Fix it' -s", ["default"], "--resume ID -s --approval-mode default"),
        ("qwen", "--prompt-interactive=go -m coder", [], "--resume ID -m coder"),
        ("opencode", ". --prompt go -m a/b", [], "--session ID -m a/b"),
    ],
)
def test_the_arguments_that_bring_it_back(agent, given, modes, again, catalog):
    restart = catalog.named(agent).restart
    flags = sorted_out(shlex.split(given), restart).flags
    assert to_resume(flags, restart, "ID", modes) == shlex.split(again)


def test_no_mode_is_ever_wider_than_one_that_was_seen(catalog):
    chance = random.Random(5)
    for restart in (profile.restart for profile in catalog.profiles.values() if profile.restart):
        for _ in range(50 if restart.modes else 0):
            started, seen = chance.choices(restart.modes, k=2)
            given = chance.choice(started.flags or [""]).split()
            again = to_resume(sorted_out(given, restart).flags, restart, "ID", [seen.name])
            words = f" {' '.join(again)} "
            wider = restart.modes[restart.modes.index(seen) + 1 :]
            assert not [flag for mode in wider for flag in mode.flags if f" {flag} " in words]
