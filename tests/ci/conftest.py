"""A stand-in for GitHub's API on a unix socket, which the real gh is pointed at."""

import io
import json
import shutil
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer

import pytest

from tests.ci.make_logs import LOGS

URL = "https://github.com/acme/shop"


def git(folder, *words):
    return subprocess.run(
        ["git", *words], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


class GitHub:
    def __init__(self, commit):
        self.commit, self.state, self.requests = commit, "OPEN", []
        self.job, self.conclusion, self.run_over = 100, "FAILURE", True
        self.log, self.annotations, self.refusal = self.saved("mypy-1"), [], None
        self.url, self.others, self.fork = URL, [], None
        self.more = {}  # further answers, or a status in place of one
        self.gate = threading.Event()
        self.gate.set()

    @staticmethod
    def saved(name):
        """GitHub colours the script that it echoes."""
        log = (LOGS / f"{name}.log").read_text().replace("ci\tRun\t", "")
        return log.replace("\n", "\n\x1b[36;1mset -e\x1b[0m\n", 1)

    def check(self, conclusion, job, *, name="types", run=7, minute=0):
        return {
            "__typename": "CheckRun",
            "name": name,
            "status": "COMPLETED" if conclusion else "IN_PROGRESS",
            "conclusion": conclusion,
            "startedAt": f"2027-01-02T10:{minute:02}:00Z",
            "completedAt": f"2027-01-02T10:{minute + 5:02}:00Z",
            "detailsUrl": f"{self.url}/actions/runs/{run}/job/{job}",
            "checkSuite": {"workflowRun": {"workflow": {"name": "CI"}}},
        }

    def pull_request(self):
        runs = [*([self.check(self.conclusion, self.job)] if self.job else ()), *self.others]
        rollup = {"contexts": {"nodes": runs, "pageInfo": {}}}
        return {
            "id": "PR_1",
            "number": 661,
            "url": f"{self.url}/pull/661",
            "isCrossRepository": bool(self.fork),
            "headRepositoryOwner": {"login": self.fork or "acme"},
            "state": self.state,
            "headRefName": "fix/cart",
            "headRefOid": self.commit,
            "baseRefName": "main",
            "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": rollup}}]},
        }

    def answer(self, path, body):
        self.requests.append(path)
        self.gate.wait(60)
        if self.refusal:
            return self.refusal[0], {"message": self.refusal[1]}
        path = path.removeprefix("/api").removeprefix("/v3")  # an Enterprise server's
        if path == "/graphql":
            if json.loads(body).get("variables", {}).get("pr_number", 661) != 661:
                return 200, {"errors": [{"message": "Could not resolve to a PullRequest."}]}
            pr = self.pull_request()
            found = {
                "pullRequest": pr,
                "pullRequests": {"nodes": [pr]},
                "defaultBranchRef": {"name": "main"},
            }
            return 200, {"data": {"repository": found}}
        status = "completed" if self.run_over else "in_progress"
        step = {"name": "Run", "number": 1, "status": "completed", "conclusion": "failure"}
        job = {
            "id": self.job,
            "run_id": 7,
            "run_attempt": 1,
            "name": "types",
            "status": "completed",
            "conclusion": "failure",
            "steps": [step],
        }
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            files.writestr("types/1_Run.txt", self.log)
        started = f"2027-01-02T10:{self.job % 60:02}:00Z"  # gh keeps an archive under this time
        answers = {
            f"actions/jobs/{self.job}": job,
            f"actions/jobs/{self.job}/logs": self.log.encode(),
            f"check-runs/{self.job}/annotations": self.annotations,
            "actions/runs/7": {
                "id": 7,
                "workflow_id": 1,
                "event": "push",
                "status": status,
                "run_started_at": started,
                "created_at": started,
            },
            "actions/runs/7/logs": archive.getvalue(),
            "actions/workflows/1": {"id": 1, "name": "CI"},
        }
        asked = path.partition("?")[0].removeprefix("/repos/acme/shop/")
        value = (answers | self.more).get(asked, 404)
        return (value, {"message": "Not here"}) if isinstance(value, int) else (200, value)


@pytest.fixture
def worktree(repository, home):
    git(repository, "branch", "-m", "main")
    git(repository, "remote", "add", "origin", f"{URL}.git")
    folder = home / "worktree"
    git(repository, "worktree", "add", "-b", "fix/cart", folder)
    (folder / "shop").mkdir()
    (folder / "shop/cart.py").touch()
    git(folder, "add", "."), git(folder, "commit", "-m", "Add the cart")
    return folder


@pytest.fixture
def github(worktree, home, monkeypatch):
    if shutil.which("gh") is None:
        pytest.skip("needs gh")
    state = GitHub(git(worktree, "rev-parse", "HEAD"))

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            status, value = state.answer(
                self.path, self.rfile.read(int(self.headers.get("content-length", 0)))
            )
            data = value if isinstance(value, bytes) else json.dumps(value).encode()
            self.send_response(status)
            self.send_header("content-type", "text/plain" if data is value else "application/json")
            self.send_header("content-length", len(data))
            self.end_headers()
            self.wfile.write(data)

        do_POST = do_GET

    server = ThreadingUnixStreamServer(str(home / "github"), Handler)
    server.daemon_threads, server.handle_error = True, lambda *_: None
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    (home / ".config/gh").mkdir(parents=True)
    (home / ".config/gh/config.yml").write_text(f'version: "1"\nhttp_unix_socket: {home}/github\n')
    monkeypatch.setenv("GH_TOKEN", "dummy")
    monkeypatch.setenv("TMPDIR", str(home))
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    yield state
    state.gate.set()
    server.shutdown()
    server.server_close()
