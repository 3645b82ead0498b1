"""Runs the installed `babysitter` command on a process that a test writes."""

import json
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

from tests.support import forking
from tests.support.stage import eventually

BABYSITTER = Path(sys.executable).with_name("babysitter")
SDK = Path(__file__).parents[2] / ".agents/sdk/node_modules/.bin/babysitter"
PRELUDE = """\
from monitor.orchestration import TaskFailed, define_task
ask = define_task("ask")(lambda args, task: {"kind": "agent", "agent": {"prompt": "Do it."}})
other = define_task("other")(lambda args, task: {"kind": "skill", "skill": {"name": "tidy"}})
sh = define_task("sh")(lambda args, task: {"kind": "shell", "shell": args})
job = define_task("job")(lambda do, task: {"kind": "agent", "agent": {"prompt": {"do": do}}})
given = define_task("given")(lambda args, task: args)
async def process(inputs, ctx):
"""


def babysitter(*words, code=0, **options):
    if options.keys() <= {"input", "cwd"}:
        done = forking.run(BABYSITTER, words, **options)
    else:
        command = [BABYSITTER, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert code is None or done.returncode == code, done.stdout + done.stderr
    return done


def answer(*words, **options):
    return json.loads(babysitter(*words, "--json", **options).stdout)


def write_process(body, path="main.py"):
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    Path(path).write_text(f"{PRELUDE}{body}\n")


def begin(body, *words):
    """A new run of a process with this body."""
    write_process(body)
    return Flow.create("--process-id", "dev/test", "--entry", "main.py#process", *words)


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@contextmanager
def driving(run, *words):
    with (
        Path.home().joinpath("log").open("w") as log,
        run.start("run:drive", *words, stdin=subprocess.DEVNULL, stderr=log) as driver,
    ):
        try:
            yield driver
        finally:
            driver.kill()
            print(Path.home().joinpath("log").read_text())


def logged(text, times=1):
    eventually(lambda: Path.home().joinpath("log").read_text().count(text) >= times)


class Flow:
    def __init__(self, folder):
        self.folder = Path(folder)

    @classmethod
    def create(cls, *words):
        return cls(answer("run:create", *words)["runDir"])

    def __call__(self, command, *words, **options):
        return answer(command, self.folder, *words, **options)

    def text(self, command, *words, **options):
        return babysitter(command, self.folder, *words, **options).stdout

    def start(self, command, *words, **options):
        return subprocess.Popen([BABYSITTER, command, self.folder, *words], **options)

    def refused(self, command, *words, **options):
        """`CODE: message`. The journal must be as it was."""
        before = files(self.folder / "journal")
        said = self(command, *words, code=1, **options)
        assert files(self.folder / "journal") == before
        return f"{said['error']}: {said['message']}"

    def actions(self):
        return self("run:iterate")["nextActions"]

    def answer_all(self, *values):
        """Give each value to the next effect that waits, and report how the run then stands."""
        for value in values:
            (action,) = self.settle()["nextActions"]
            self.post(action["effectId"], value)
        return self.settle()

    def pending(self):
        """Iterate, and give the id of the one effect that waits."""
        (action,) = self.actions()
        return action["effectId"]

    def post(self, effect, value, **options):
        words = "--status", "ok", "--value-inline", json.dumps(value)
        return self("task:post", effect, *words, **options)

    def settle(self):
        for _ in range(20):
            if (report := self("run:iterate"))["status"] != "executed":
                return report
        raise AssertionError("the run does not settle")

    def events(self, type_=None):
        paths = sorted((self.folder / "journal").iterdir())
        events = [json.loads(path.read_text()) for path in paths]
        return [event for event in events if type_ in (None, event["type"])]
