"""Run as `claude`, it shows captured frames, and runs the line of a brief that begins `do:`."""

import json
import os
import re
import subprocess
import sys
import tty
from pathlib import Path

frames, typed, draft, turns = json.loads((Path.home() / "frames").read_text()), b"", "", 0


def paint(name, old="", new=""):
    os.write(1, frames[name].replace(old, new).encode())


tty.setraw(0)
paint("idle")
while more := os.read(0, 1 << 16):
    typed += more
    while found := re.match(rb"\x1b\[200~(.*?)\x1b\[201~|\r", typed, re.DOTALL):
        typed = typed[found.end() :]
        if found[1] is not None:
            draft += found[1].decode().replace("\r", "\n")
            paint("idle", "❯\xa0", "❯\xa0[Pasted text #1]")
            continue
        paint("working")
        result = re.search(r"as JSON to (.*) and end", draft)[1]
        if pointer := re.search(r"The task is in (.*)\. Read", draft):
            draft = Path(pointer[1]).read_text()
        with (Path.home() / "briefs").open("a") as briefs:
            print(json.dumps({"words": sys.argv[1:], "text": draft}), file=briefs)
        command = re.search(r"^do: (.*)", draft, re.MULTILINE)
        subprocess.run(["sh", "-c", command[1] if command else ":"], stdin=subprocess.DEVNULL)
        Path(result).write_text("1")
        draft, turns = "", turns + 1
        paint("done", "one test file", f"{turns + 1} test files")
