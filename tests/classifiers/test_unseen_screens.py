"""Shapes that no fixture has, drawn from descriptions of them."""

import pytest

from classifiers import Screen, classify
from tests.support.frames import PERMISSION, WORKING

RULE = "─" * 60
TASKS = "\n  3 tasks (1 done, 2 open)\n  ✔ Read the cart\n  ◼ Fix the total\n  ◻ Add a test"
AGY = f"{RULE}\n> Fix the total\n\n● Read(cart.py)\n  The total ignores the quantity.\n"
AGY_BOX = f"{RULE}\n>\n{RULE}\n"
CASES = {
    "antigravity-fresh": (f"  Antigravity CLI 1.1.2\n{AGY_BOX}? for shortcuts", "IDLE", None),
    "antigravity-done": (f"{AGY}{AGY_BOX}? for shortcuts     Gemini 3 Flash", "COMPLETED", None),
    "antigravity-working": (f"{AGY}⣾ Generating...\n{AGY_BOX}esc to cancel", "WORKING", None),
    "antigravity-streaming": (f"{AGY}{AGY_BOX}esc to cancel", "WORKING", None),
    "antigravity-quoting": (
        f"{AGY}  ⣾ Generating...\n  esc to cancel\n{AGY_BOX}? for shortcuts",
        "COMPLETED",
        None,
    ),
    "antigravity-permission": (
        f"{AGY}Command\n{RULE}\nRequesting permission for:\n   make\nRun this command?\n"
        "> 1. Yes\n  2. No\n  ↑/↓ Navigate · tab Amend\nesc to cancel",
        "TUI-BLOCKED",
        "permission",
    ),
    "antigravity-spinner-alone": (
        f"{AGY}⣾ Generating...\n{AGY_BOX}  Gemini 3 Flash\nAntigravity CLI",
        "WORKING",
        None,
    ),
    "antigravity-picker": (
        f"{AGY}{RULE}\nSettings\n  ↑/↓ Navigate · enter Select",
        "TUI-BLOCKED",
        "question",
    ),
    "antigravity-interrupted": (
        f"{AGY}  ⎿ Interrupted\n{AGY_BOX}? for shortcuts",
        "IDLE",
        "interrupted",
    ),
    "antigravity-error": (f"{AGY}⚠ The request failed\n{AGY_BOX}? for shortcuts", "ERRORED", "api"),
    "antigravity-copy-of-trust": (
        f"{AGY}  Do you trust the contents of this project?\n  > Yes, I trust this folder\n"
        f"    No, exit\n{AGY_BOX}? for shortcuts",
        "COMPLETED",
        None,
    ),
    "codex-marker-as-a-rule": (
        "› Fix it\n\n• Fixed.\n\n─ Worked for 1m 50s ─────\n\n› Summarize recent commits\n\n  81% context left",
        "COMPLETED",
        None,
    ),
    "codex-numbered-draft": (
        "• Fixed.\n\n› 1. Yes, continue\n  2. No, quit\n\n  81% context left",
        "COMPLETED",
        None,
    ),
    "codex-switch-model-is-no-limit": (
        "• Fixed.\n\n  Approaching rate limits\n\n› 1. Switch to a smaller model\n  2. Keep current model",
        "TUI-BLOCKED",
        "setup",
    ),
    "claude-tasks-below-a-dialog": (PERMISSION.text.rstrip() + TASKS, "TUI-BLOCKED", "permission"),
    "claude-tasks-below-the-spinner": (
        f"❯ Go\n✳ Fixing the total… (9s){TASKS}\n{RULE}\n❯ \n{RULE}",
        "WORKING",
        None,
    ),
    "claude-logo-in-motion": (
        f"  ▄▄▄▄▄    Claude Code v2.1.358\n ▗█▛█▛█▖   Opus\n  ▝▝▁▝▝    ~/shop\n  a notice\n{RULE}\n❯ \n{RULE}",
        "IDLE",
        None,
    ),
    "claude-retrying": (
        f"❯ Go\n  ⎿  API Error (529) · Retrying in 4 seconds…\n{RULE}\n❯\xa0\n{RULE}",
        "WORKING",
        "api-retry",
    ),
    "claude-limit-notice": (
        f"❯ Go\n⏺ Done.\n{RULE}\n❯\xa0\n{RULE}\n  ⚠ Usage limit reached · limit resets 6:30pm",
        "RATE-LIMITED",
        "usage-limit",
    ),
    "claude-named-session": (f"❯ Go\n⏺ Done.\n{RULE} cart ──\n❯\xa0\n{RULE}", "COMPLETED", None),
    "claude-no-input-box": ("❯ Go\n  on\n\n✻ Thinking… (3s)", "WORKING", None),
    "claude-tall-footer": (WORKING.text.rstrip() + "\n  a status line" * 12, "WORKING", None),
    "claude-unfamiliar-menu": (
        f"⏺ Done.\n{RULE}\n Pick one\n ❯ Red\n   Blue",
        "TUI-BLOCKED",
        "question",
    ),
    "claude-unfamiliar-trust": (
        f"{RULE}\n Trust this folder?\n ❯ Yes, for ever\n   No, exit\n enter to confirm · esc to cancel",
        "TUI-BLOCKED",
        "question",
    ),
    "gemini-radio-buttons": (
        "✦ Ok\n╭────╮\n│ Allow execution? │\n│ ● Yes, allow once │\n│ ○ No (esc) │\n╰────╯",
        "TUI-BLOCKED",
        "permission",
    ),
    "gemini-restarting": (
        " ╭────╮\n │ Do you trust this folder? │\n │ ● 1. Trust folder │\n │   2. Don't trust │\n ╰────╯\n"
        " Gemini CLI is restarting to apply the trust changes...",
        "WORKING",
        "starting",
    ),
    "opencode-transparent-theme": (
        "     Done.\n\n     ▣  Build · m · 2s\n\n  ┃\n  ┃\n  ┃  Build m\n\n   ~/x   ctrl+p commands",
        "COMPLETED",
        None,
    ),
    "generic-busy": ("Reading cart.py\n⠹ Thinking", "WORKING", None),
    "generic-spinner": (f"  ✶ Pondering…\n  {RULE}\n  ›\n  {RULE}", "WORKING", None),
    "generic-menu": ("Deploy where?\n> 1. staging\n  2. production", "TUI-BLOCKED", "question"),
    "generic-yes-or-no": ("Overwrite cart.py? [y/N] ", "TUI-BLOCKED", "question"),
    "generic-copy-of-trust": (
        "Trust this folder?\n▶ 1. Yes, I trust this folder\n  2. No, exit",
        "TUI-BLOCKED",
        "question",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_and_its_agent_told(name, catalog):
    text, state, reason = CASES[name]
    reading = classify(Screen(text), catalog)
    assert (reading.agent, reading.state, reading.reason) == (name.split("-")[0], state, reason)
