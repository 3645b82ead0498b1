"""A command does the same wrapped and bare, whatever its three streams are."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from monitor.wrapper.terminal import waiting_lines
from tests.support.command import BABYSIT

KINDS = "terminal", "pipe", "file", "null"
INPUT = b"one\ntwo\nthree\n"
# It leads the terminal's session, and exits as a shell reports a command's end.
LEADER = """
import fcntl, os, sys, termios
os.setsid()
fcntl.ioctl(terminal := int(sys.argv[1]), termios.TIOCSCTTY, 0)
os.set_inheritable(terminal, False)
code = os.spawnvp(os.P_WAIT, sys.argv[2], sys.argv[2:])
sys.exit(128 - code if code < 0 else code)
"""
COMMANDS = (
    "read a; echo got $a; for n in 0 1 2; do test -t $n; echo $? >&2; done; "
    r"printf 'a\r\n\0\377'; seq 20000; ls /nowhere",
    "sort -r; env | grep -v ^BABYSIT_SESSION | sort | cksum; kill $$",
)
_SWITCH = Path("/proc/sys/dev/tty/legacy_tiocsti")
GIVES_KEYS_BACK = os.geteuid() == 0 or not _SWITCH.exists() or _SWITCH.read_text() == "1\n"


def to_the_end(descriptor):
    data = b""
    with suppress(OSError):  # a terminal's end
        while more := os.read(descriptor, 1 << 16):
            data += more
    os.close(descriptor)
    return data


def outcome(words, kinds, folder):
    """The exit code, the unread input, and the bytes of each output and of the terminal."""
    master, slave = os.openpty()
    theirs, pipes = [], {}
    for number, kind in enumerate(kinds):
        (path := folder / str(number)).write_bytes(b"" if number else INPUT)
        if kind == "pipe":
            pipes[number], end = os.pipe()[:: 1 if number else -1]
        elif kind == "terminal":
            end = os.dup(slave)
        else:
            end = os.open(path if kind == "file" else os.devnull, os.O_RDWR)
        theirs.append(end)
    if 0 in pipes:
        with os.fdopen(pipes.pop(0), "wb") as inlet:
            inlet.write(INPUT)
    elif kinds[0] == "terminal":
        os.write(master, INPUT + b"\x04")
    with ThreadPoolExecutor() as pool:
        shown = pool.submit(to_the_end, master)
        piped = [pool.submit(to_the_end, end) for end in pipes.values()]
        streams = dict(zip(("stdin", "stdout", "stderr"), theirs, strict=True))
        command = [sys.executable, "-ISc", LEADER, str(slave), *words]
        code = subprocess.run(command, pass_fds=[slave], timeout=30, **streams).returncode
        if kinds[0] == "terminal":
            unread = waiting_lines(slave) if GIVES_KEYS_BACK else None
        else:
            unread = os.read(theirs[0], 100)
        for descriptor in (slave, *theirs):
            os.close(descriptor)
    files = [(folder / name).read_bytes() for name in "12"]
    return code, unread, [each.result() for each in piped], files, shown.result()


@pytest.mark.parametrize("kinds", list(itertools.product(KINDS, repeat=3)), ids="-".join)
def test_each_combination_of_streams(kinds, home):
    for script in COMMANDS:
        bare = outcome(["sh", "-c", script], kinds, home)
        assert outcome([BABYSIT, "-q", "--", "sh", "-c", script], kinds, home) == bare, script
    log = b"".join(path.read_bytes() for path in home.glob(".babysit/sessions/*/output.log"))
    assert all(said in log for said in (b"got", b"19999", b"/nowhere"))
