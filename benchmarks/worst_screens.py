"""Every pattern of every profile, on screens of 1,000 by 500 that invite backtracking."""

import resource
import sys
import time
from datetime import datetime

from classifiers import Screen, classify, load_catalog, read
from classifiers.resets import reset_time

STARTS = ("", "❯ ", "› ", "● ", "✻ ", "• ", "  ⎿  ", "  ┃  ", "│ ", "     ▣ ", "  ")
FILLS = (" x", "a", "1", "─", "1s ", "(", "…", "· ", "1. ", "Killed ", "--resume ", "resets ", "a:")
RULE = "─" * 500
BOTTOMS = ("", f"\n{RULE}\n❯ \n{RULE}", f"\n{RULE}\n› \n{RULE}", "\n\n  ┃\n  ┃  x\n  ╹" + "▀" * 497)
TOPS = ("", "❯\n\n", "› x\n\n", "✻ x\n", f"{RULE}\n", "╭─╮\n│ ● 1. x\n", f"{RULE}\n> \n{RULE}\n")


def screens(rows):
    for number, (start, fill) in enumerate((s, f) for s in STARTS for f in FILLS):
        if number % 5 == 0:  # 5 shares no factor with either length, so every one of each is used
            row = (start + fill * 500)[:499] + "!"
            yield (
                start + fill,
                TOPS[number % len(TOPS)] + "\n".join([row] * rows) + BOTTOMS[number % len(BOTTOMS)],
            )
    for top in TOPS:
        for count in (2, 5, 12, rows):
            yield top, top + "\n".join(["  x" * 166] * count)
    yield "blank", "x" + "\n" * rows + "x"
    yield "spaces", "\n".join([" " * 499 + "x"] * rows)
    yield "gaps", "\n".join(["x" + " " * 498 + "x"] * rows)
    yield "escapes", "\n".join(["\x1b]" * 125 + "\x1b[1;" * 60] * rows)


def main():
    rows = 1000
    if "--cpu-limit" in sys.argv:
        rows = 100
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    catalog, worst = load_catalog(), (0.0, "", "")
    for name, text in screens(rows):
        screen = Screen(text)
        for profile in (None, *catalog.profiles.values()):
            began = time.process_time()
            if profile:
                read(screen, profile, catalog.exited)
            else:
                classify(screen, catalog)
                reset_time(text[:4000], datetime.now())
            worst = max(
                worst, (time.process_time() - began, name, profile.name if profile else "any")
            )
    print(
        f"slowest reading of {rows:,} by 500: {1000 * worst[0]:.0f} ms ({worst[1]!r} as {worst[2]})"
    )


if __name__ == "__main__":
    main()
