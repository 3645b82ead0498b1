"""The plugin's SessionStart and Stop hooks."""

import json
import os
import re
import shlex
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from monitor.claude import binding as bindings
from monitor.claude.binding import Binding
from monitor.orchestration.store.ledger import BREAKPOINT, SHORT_SLEEP, SLEEP, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject
from monitor.support.files import end_of

STALLS = 3
_TRANSCRIPT_END = 4 << 20


def session_start(given: JsonObject) -> JsonObject:
    """Tell the session's shell commands which session they are in."""
    bindings.path(given["session_id"])
    lines = [f"export {bindings.VARIABLE}={shlex.quote(given['session_id'])}\n"]
    if shutil.which("babysitter") is None:
        lines.append(f'export PATH="$PATH":{shlex.quote(str(Path(sys.argv[0]).parent))}\n')
    with Path(os.environ["CLAUDE_ENV_FILE"]).open("a") as file:
        file.writelines(lines)
    return {}


def stop(given: JsonObject) -> JsonObject:
    binding = bindings.load(session := given["session_id"])
    if binding is None:
        return {}
    run = Run(Path(binding.run), whole=False)
    answer, binding = _decide(run, binding, _last_words(given) if run.proof else "")
    bindings.save(session, binding)
    return answer


def _decide(run: Run, binding: Binding, said: str) -> tuple[JsonObject, Binding | None]:
    ledger, folder = run.ledger, shlex.quote(binding.run)
    promised = {text.strip() for text in re.findall(r"<promise>([^<]*)</promise>", said)}
    if ledger.ending and (run.proof is None or run.proof in promised):
        return {}, None
    waits = ledger.pending.values()
    if not ledger.ending and waits and all(_is_not_for_claude(run, effect) for effect in waits):
        return {}, binding._replace(head=run.head.seq, stalls=0)
    stalls = binding.stalls + 1 if binding.head == run.head.seq else 0
    binding = binding._replace(head=run.head.seq, stalls=stalls)
    if stalls >= STALLS:
        paused = f"Run {run.id} is not moving. To go on: /babysitter:call resume {run.id}"
        return {"systemMessage": paused} if stalls == STALLS else {}, binding
    if ledger.ending:
        reason = (
            f"The run has completed. Get its completionProof from `babysitter run:status {folder}`"
            " and end your reply with it as <promise>PROOF</promise>."
        )
    else:
        reason = (
            f"The run is not finished. Run `babysitter run:drive {folder} --no-wait --json`, "
            "do its nextActions, post each result with `babysitter task:post`, and end your turn. "
            "Only the user answers a breakpoint."
        )
    return {"decision": "block", "reason": reason}, binding


def _is_not_for_claude(run: Run, effect: Effect) -> bool:
    if effect.kind == SLEEP:
        return run.wake_time(effect) > time.time() + SHORT_SLEEP
    return effect.kind == BREAKPOINT


def _last_words(given: JsonObject) -> str:
    if "last_assistant_message" in given:  # Claude Code 2.0 has only the transcript
        return str(given["last_assistant_message"])
    with Path(given["transcript_path"]).open("rb") as file:
        for line in reversed(end_of(file, _TRANSCRIPT_END).split("\n")):
            with suppress(ValueError, KeyError, TypeError):
                if (entry := json.loads(line))["type"] == "assistant":
                    return " ".join(part.get("text", "") for part in entry["message"]["content"])
    return ""
