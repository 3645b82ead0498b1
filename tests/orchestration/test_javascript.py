"""JavaScript processes."""

import random
import shutil
import time
from pathlib import Path

import pytest

from tests.support.runs import Flow, driving
from tests.support.stage import eventually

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


def output(body):
    return begin(body)("run:drive")["output"]


def test_a_race_goes_to_the_first_to_finish_and_the_loser_is_ended():
    run = begin("""
      const FAST = 'sleep 3.1; echo fast'; // longer than a timer in a race is given
      const won = await Promise.race([ctx.task(sh, 'sleep 50'), ctx.task(sh, FAST)]);
      return [won.stdout, await ctx.task(ask)];
    """)
    with driving(run) as driver:
        eventually(lambda: len(run.events("EFFECT_REQUESTED")) == 3)
        run.post(run.events("EFFECT_REQUESTED")[2]["data"]["effectId"], 1)
        assert driver.wait(20) == 0
    assert run("run:iterate")["output"] == ["fast\n", 1]
    assert run("run:status")["pendingByKind"] == {}


def test_a_race_replays_as_it_was_run():
    run = begin("return ctx.task(ask, await Promise.race([ctx.task(ask, 1), ctx.task(ask, 2)]));")
    first, second = run.actions()
    run.post(second["effectId"], "second")
    run.post(first["effectId"], "first")
    assert [run.actions()[0]["taskDef"]["inputs"] for _ in range(2)] == ["second"] * 2


@pytest.mark.parametrize("ms", [20, 600_000])
def test_a_race_against_a_timer_is_refused(ms):
    run = begin(f"await Promise.race([ctx.task(ask), new Promise((go) => setTimeout(go, {ms}))]);")
    assert "against a timer" in run.refused("run:iterate")


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_results_is_replayed_as_it_came(seed):
    run = begin("""
      const seen = [], step = async (name) => seen.push(await ctx.task(ask, [name, seen.length]));
      const chain = async (name) => { await step(name); await step(name + 2); };
      await Promise.all([chain('a'), ctx.parallel.map(['b', 'c'], chain), chain('d')]);
      return seen;
    """)
    chance, posted = random.Random(seed), []
    while actions := (report := run("run:iterate"))["nextActions"]:
        for action in chance.sample(actions, chance.randint(1, len(actions))):
            posted.append(action["taskDef"]["inputs"][0])
            run.post(action["effectId"], posted[-1])
    assert report["output"] == posted


def test_a_call_that_is_not_awaited_is_still_done():
    assert output("ctx.task(sh, 'touch done'); return 1;") == 1
    assert Path("done").exists()


def test_the_clock_and_random_numbers_replay():
    run = begin("""
      const draw = () => [Date.now(), new Date().toISOString(), Math.random(), Math.random()];
      const stamped = defineTask('t', () => ({ kind: 'agent', title: `${draw()}` }));
      const branch = async () => [draw(), await ctx.task(stamped, draw())];
      const seen = await ctx.parallel.map([1, 2], branch);
      await ctx.task(ask, [seen, draw()]);
      return [seen.flatMap(([got]) => got.slice(2)), seen[0][0][0], new Date(5) instanceof Date];
    """)
    began = time.time()
    for action in run.actions():
        run.post(action["effectId"], 1)
    numbers, clock, is_a_date = run.answer_all(1)["output"]
    assert len({number for number in numbers if 0 <= number < 1}) == 4
    assert began <= clock / 1000 + 0.001 <= time.time()
    assert is_a_date


def test_max_concurrency():
    run = begin("""
      const twice = async (n) => [await ctx.task(ask, n), await ctx.task(ask, n + 10)];
      return ctx.parallel.map([1, 2, 3], twice, { maxConcurrency: 2 });
    """)
    waiting = []
    while actions := (report := run("run:iterate"))["nextActions"]:
        waiting.append([action["taskDef"]["inputs"] for action in actions])
        run.post(actions[-1]["effectId"], waiting[-1][-1])
    assert waiting == [[1, 2], [1, 12], [1, 3], [1, 13], [1], [11]]
    assert report["output"] == [[1, 11], [2, 12], [3, 13]]


@pytest.mark.parametrize(
    "defined",
    [
        "defineTask('t', () => ({ kind: 'agent' }), { labels: ['x'], outputSchema })",
        "defineTask({ name: 't', kind: 'agent', labels: ['x'], outputs: outputSchema })",
        "defineTask({ id: 't', labels: ['x'], run: () => ({ kind: 'agent', outputSchema }) })",
    ],
)
def test_the_forms_of_define_task(defined):
    run = begin(f"const outputSchema = {{ type: 'integer' }}; return ctx.task({defined});")
    (action,) = run.actions()
    assert (action["taskId"], action["labels"]) == ("t", ["x"])
    assert "not of type" in run.refused("task:post", action["effectId"], "--status=ok")


def test_the_registry_and_the_folder_for_artifacts():
    known, folder = output("""
      const { globalTaskRegistry: tasks } = await import('@a5c-ai/babysitter-sdk');
      return [[tasks.hasTask('sh'), tasks.definitions.delete('sh'), tasks.hasTask('sh')],
        ctx.artifactsDir];
    """)
    assert known == [True, True, False]
    assert (Path(folder).parent / "run.json").exists()
    assert Path(folder).is_dir()


def test_an_orchestrator_task_a_halt_and_its_cleanup():
    run = begin("""
      ctx.onCleanup(async () => (await import('node:fs')).mkdirSync('cleaned'));
      ctx.halt(await ctx.orchestratorTask({ op: 'plan' }));
    """)
    assert run.actions()[0]["taskDef"]["metadata"]["payload"] == {"op": "plan"}
    assert not Path("cleaned").exists()
    report = run.answer_all("no plan")
    assert (report["status"], report["error"]["message"]) == ("halted", "no plan")
    assert Path("cleaned").exists()


def test_a_failed_run_is_retried():
    run = begin("""
      await ctx.task(sh, 'echo x >> ran');
      await Promise.all([ctx.task(sh, 'echo y >> ran'), ctx.task(sh, 'sleep 0.3; cat mended')]);
    """)
    run("run:drive", code=1)
    Path("mended").touch()
    run("run:retry")
    run("run:drive")
    assert Path("ran").read_text() == "x\ny\n"


def test_an_edit_to_an_imported_file_takes_effect_under_a_driver():
    Path("word.js").write_text("export const word = 'old';")
    run = begin("""
      const { word } = await import('./word.js');
      await ctx.task(sh, `echo "export const word = 'newer';" > word.js`);
      return word;
    """)
    assert run("run:drive")["output"] == "newer"


def test_an_interval_holds_up_no_task():
    assert (
        output("""
      const beat = setInterval(() => {}, 60000);
      await ctx.task(sh, 'true');
      clearInterval(beat);
      return new Promise((resolve) => setInterval(resolve, 10, 'polled'));
    """)
        == "polled"
    )
