"""Runs the installed `babysit` command."""

import json
import subprocess
import sys
import threading
from pathlib import Path

from tests.support import forking
from tests.support.stage import eventually

BABYSIT = Path(sys.executable).with_name("babysit")
# These start processes that inherit from them, so they are run as the installed program.
_NEED_A_PROCESS = {"--", "run", "restart", "r", "--detach", "demo"}


def babysit(*words, code=0, timeout=60, **options):
    if options.keys() <= {"input", "cwd"} and _NEED_A_PROCESS.isdisjoint(words):
        done = forking.run(BABYSIT, words, timeout=timeout, **options)
    else:
        given = {} if "input" in options else {"stdin": subprocess.DEVNULL}
        how = {"capture_output": True, "encoding": "utf-8", "timeout": timeout} | given | options
        done = subprocess.run([BABYSIT, *map(str, words)], **how)
    assert "Traceback" not in done.stderr, done.stderr
    assert code is None or done.returncode == code, done.stdout + done.stderr
    return done


def snapshot(*words, **options):
    """The workers by name."""
    workers = json.loads(babysit("snapshot", "--json", *words, **options).stdout)["workers"]
    return {worker["name"]: worker for worker in workers}


class Running:
    """The command in the background, with both of its streams in `output`."""

    def __init__(self, *words, **options):
        self.process = subprocess.Popen(
            [BABYSIT, *map(str, words)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )
        self.output = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.wait()
        print(self.output)  # pytest shows it if the test fails
        assert "Traceback" not in self.output

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output += line

    def expect(self, text, timeout=20):
        eventually(lambda: text in self.output, timeout)

    def wait(self, timeout=40):
        code = self.process.wait(timeout)
        self._reader.join(5)
        return code
