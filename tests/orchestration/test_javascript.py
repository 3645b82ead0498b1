"""JavaScript processes."""

import shutil
from pathlib import Path

import pytest

from tests.support.runs import Flow

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs node")
PRELUDE = """import { defineTask } from '@a5c-ai/babysitter-sdk';
const ask = defineTask('ask', async (_, t) => ({ kind: 'agent', agent: { prompt: t.effectId } }));
const sh = defineTask('sh', (command) => ({ kind: 'shell', shell: { command } }));
export async function process(inputs, ctx) {
"""


def begin(body):
    Path("main.js").write_text(f"{PRELUDE}{body}\n}}\n")
    return Flow.create("--process-id", "js", "--entry", "main.js#process")


def test_every_call_of_the_context():
    Path("package.json").write_text('{"type": "commonjs"}')
    run = begin("""
      const began = ctx.now();
      console.log('noise');
      ctx.log('info', 'at', { id: ctx.runId.length });
      await (await import('node:timers/promises')).setTimeout(20);
      await ctx.sleepUntil(began);
      const said = await ctx.parallel.map(['a', 'é'], (word) => ctx.task(sh, `echo ${word}`));
      const code = await ctx.task(sh, 'exit 4').catch((error) => error.data.exitCode);
      const gate = await ctx.breakpoint({ question: 'Go?' }, { tags: ['x'] });
      return [began instanceof Date, said.map((r) => r.stdout), code, gate, await ctx.task(ask)];
    """)
    report = run.answer_all({"approved": False}, "x" * 100_000)
    assert report["output"] == [True, ["a\n", "é\n"], 4, {"approved": False}, "x" * 100_000]
    assert [e["data"]["message"] for e in run.events("PROCESS_LOG")] == ['info at {"id": 26}']


def test_waiting_is_not_seen_by_catch_or_finally():
    run = begin("""
      const fs = await import('node:fs');
      try { return await ctx.task(ask); } catch { return 0; } finally { fs.mkdirSync('finally'); }
    """)
    (action,) = run.actions()
    assert action["taskDef"]["agent"]["prompt"] == action["effectId"]
    assert not Path("finally").exists()
    assert run.answer_all(7)["output"] == 7


@pytest.mark.parametrize("pick", [0, -1])
@pytest.mark.parametrize(
    "how",
    [
        "ctx.parallel.map(names, branch)",
        "Promise.all(names.map(branch))",
        "ctx.parallel.all(names.map(branch))",
    ],
)
def test_branches_keep_their_own_results(how, pick):
    run = begin(f"""
      const names = ['a', 'b'], branch = async (name) => [
        await ctx.task(ask, name), ...await ctx.parallel.all([() => ctx.task(ask, name + 'x')]),
        await ctx.task(ask, name + 'y')];
      return {how};
    """)
    while actions := (report := run("run:iterate"))["nextActions"]:
        run.post(actions[pick]["effectId"], actions[pick]["taskDef"]["inputs"].upper())
    assert report["output"] == [["A", "AX", "AY"], ["B", "BX", "BY"]]


def test_a_driven_process_and_its_uncaught_error():
    run = begin(
        "await ctx.task(sh, 'true'); await ctx.task(sh, 'true'); throw new RangeError('no');"
    )
    assert run("run:drive", code=1)["error"]["name"] == "RangeError"


def test_a_commonjs_process():
    Path("main.cjs").write_text(
        "const { defineTask } = require('@a5c-ai/babysitter-sdk');\n"
        "exports.process = (inputs, ctx) => ctx.task(defineTask('t', () => ({ kind: 'odd' })));"
    )
    assert Flow.create("--process-id", "js", "--entry", "main.cjs").answer_all(3)["output"] == 3


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return (;", "main.js:5: SyntaxError"),
        ("} missing(); {", "my project/main.js:5: ReferenceError"),
        ("await ctx.task('ask');", "what defineTask returns"),
        ("await ctx.task(defineTask('x', (a) => a.b.c));", "main.js:5: TypeError"),
        ("await new Promise(() => {});", "what will never come"),
        ("globalThis.process.exit(9);", "Node exited with 9"),
    ],
)
def test_a_faulty_process_is_explained(body, said):
    assert said in begin(body).refused("run:iterate")


def test_a_changed_step_is_refused():
    run = begin("await ctx.task(ask, 1);")
    run.pending()
    begin("await ctx.task(ask, 2).catch(() => {});")
    assert run.refused("run:iterate").startswith("REPLAY_DIVERGED")


def test_without_node(monkeypatch):
    run = begin("return 1;")
    monkeypatch.setenv("PATH", "/nowhere")
    assert "needs Node" in run.refused("run:iterate")
