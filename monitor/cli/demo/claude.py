"""A scripted worker that draws screens in the manner of Claude Code.

It is copied to a file named `claude`, so babysit finds it the way it finds the real one.
"""

import json
import os
import re
import sys
import time
import tty
from pathlib import Path

RULE = "─" * 78


def draw(*rows: str) -> None:
    sys.stdout.write("\x1b[?25l\x1b[H\x1b[2J" + "\r\n".join(rows))
    sys.stdout.flush()


def at_prompt(task: str, *rows: str, pr: int, hint: str = "? for shortcuts") -> None:
    draw(f"❯ {task}", "", *rows, "", RULE, "❯\xa0", RULE, f"  PR #{pr} | ctx 31%", f"  {hint}")


def work(task: str, seconds: float, pr: int) -> None:
    for tick in range(int(seconds * 4)):
        spinner = f"{'·✢✶✻✽'[tick % 5]} Cogitating… ({tick // 4}s · ↓ {40 + tick * 9} tokens)"
        at_prompt(task, spinner, pr=pr, hint="esc to interrupt")
        time.sleep(0.25)


def ask_for_trust() -> None:
    options, selected = ("No, exit", "Yes, I trust this folder"), 0
    while True:
        menu = (f" {'❯' if at == selected else ' '} {text}" for at, text in enumerate(options))
        hint = " enter to confirm · esc to cancel"
        draw(RULE, " Trust this folder?", "", " ~/shop-api", "", *menu, "", hint)
        key = os.read(0, 16)
        if key == b"\r" and selected:
            return
        if key in (b"\r", b""):
            sys.exit("This folder is not trusted.")
        selected = 1 - selected


def write_transcript(prompt: str, answer: str) -> None:
    folder = Path.home() / ".claude/projects" / re.sub("[^0-9A-Za-z]", "-", str(Path.cwd()))
    folder.mkdir(parents=True)
    asked = {"type": "user", "message": {"content": prompt}}
    said = {"type": "assistant", "message": {"content": answer, "stop_reason": "end_turn"}}
    (folder / "demo.jsonl").write_text(f"{json.dumps(asked)}\n{json.dumps(said)}\n")


def play(part: str) -> None:
    tty.setraw(0)
    if part == "working":
        work("Add discount codes", 60, pr=661)
    elif part == "stalled":
        at_prompt("Migrate prices", "● Prices are in cents.", "", "✻ Baked for 42m", pr=657)
    elif part == "limited":
        at_prompt("Fix the tax rules", "  ⎿  You've hit your session limit · resets 4pm", pr=659)
    elif part == "trust":
        ask_for_trust()
        work("Clean the build", 2.5, pr=664)
        asked = RULE, " Bash command", "", " rm -rf build", "", " Do you want to proceed?"
        draw("❯ Clean the build", *asked, " ❯ 1. Yes", "   2. No", "", " esc to cancel")
        os.read(0, 16)
        answer = "Removed build/, which held 214 stale files."
        write_transcript("Clean the build", answer)
        at_prompt("Clean the build", f"● {answer}", "", "✻ Baked for 4s", pr=664)
    os.read(0, 1)


if __name__ == "__main__":
    play(sys.argv[1])
