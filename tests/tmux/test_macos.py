"""What macOS does differently, as far as Linux can be made to do it."""

import os
import shutil
import subprocess
import sys

import pytest

from monitor.notify import desktop
from monitor.notify.alert import Alert
from monitor.tmux.keys import Key, press
from tests.support.command import babysit
from tests.support.frames import DONE, PERMISSION
from tests.support.stage import Listener, eventually

# Apple's isspace() is true for the bytes 0x85 and 0xA0, and its regexec() refuses a cut character.
APPLE = r"""
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

const unsigned short **__ctype_b_loc(void) {
    static unsigned short table[384];
    static const unsigned short *start;
    const unsigned short **(*real)(void) = dlsym(RTLD_NEXT, "__ctype_b_loc");
    if (!start) {
        memcpy(table, *real() - 128, sizeof table);
        table[128 + 0x85] = table[128 + 0xA0] = _ISspace;
        start = table + 128;
    }
    return &start;
}

int regexec(const regex_t *r, const char *text, size_t n, regmatch_t found[n], int flags) {
    __typeof__(regexec) *real = dlsym(RTLD_NEXT, "regexec");
    return mbstowcs(NULL, text, 0) == (size_t)-1 ? REG_NOMATCH : real(r, text, n, found, flags);
}
"""


@pytest.fixture
def mac(stage, home, monkeypatch):
    """A stage whose tmux server searches a pane as it does on macOS."""
    with monkeypatch.context() as patch:
        if sys.platform == "linux":
            if not shutil.which("cc"):
                pytest.skip("needs a C compiler")
            command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", home / "apple.so", "-ldl"]
            subprocess.run(command, input=APPLE, text=True, check=True)
            patch.setenv("LD_PRELOAD", str(home / "apple.so"))
        stage.tmux("start", ";", "set", "exit-empty", "off", ";", "setenv", "-gu", "LD_PRELOAD")
    return stage


@pytest.mark.parametrize("text", ["hello", "voilà", "five ★"])
def test_send_into_a_row_that_ends_in_such_a_byte(text, mac):
    agent = Listener(mac.show("ao-1"))
    assert mac.tmux("display", "-p", "-t", agent.pane.id, "#{C/r:^❯\xa0}") == "0\n"
    babysit("send", "-s", "ao-1", text)
    assert agent.messages == [text]


@pytest.mark.parametrize(
    "then", [DONE.edited("❯\xa0", "❯\xa0mine"), PERMISSION], ids=["draft", "dialog"]
)
@pytest.mark.parametrize("platform", ["mac", "stage"])
def test_such_a_row_still_guards_a_key(platform, then, request, rig):
    pane = request.getfixturevalue(platform).show("ao-1", DONE)
    watch = rig(saving=False)
    seen = watch.step().seen
    pane.paint(type(then)(then.text, cursor_x=DONE.cursor_x, cursor_y=DONE.cursor_y))
    assert not press(watch.fleet.tmux, seen, Key.ENTER, list(seen.reading.box_rows))
    pane.paint(DONE)
    assert press(watch.fleet.tmux, seen, Key.TAB, list(seen.reading.box_rows))
    assert eventually(lambda: pane.typed) == b"\t"


def test_the_desktop_is_told_through_osascript_and_text_stays_text(home, monkeypatch):
    (home / "osascript").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {home}/arguments\n')
    (home / "osascript").chmod(0o700)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    monkeypatch.setattr(sys, "platform", "darwin")
    text = '" & (do shell script "id") & "<b>'
    desktop.send([Alert(0, "ao-1", "DEAD", text)])
    *script, title, body = (home / "arguments").read_text().splitlines()
    assert (title, body) == ("babysit: ao-1 DEAD", text)
    assert script[::2] == ["-e"] * 3 and "display notification (item 2" in script[3]
