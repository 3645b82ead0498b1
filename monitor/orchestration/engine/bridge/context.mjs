// The `ctx` of a JavaScript process. Each call is forwarded to node.py, which decides all.
import { mkdirSync } from 'node:fs';
import { inspect } from 'node:util';
import { ask, branch, hear, said, say, scope } from './channel.mjs';

export const calls = new Map();
export const cleanups = [];
let lastId = 0;
let answered = 0;
let onChange;

export const watchCalls = (listener) => (onChange = listener);

export class Halt extends Error {}

export function answer({ id, value, error }) {
  answered += 1;
  if (error) say({ op: 'failed', id });
  if (error) calls.get(id).reject(Object.assign(new Error(error.message), error));
  else calls.get(id).resolve(value);
  calls.delete(id);
  onChange();
}

function call(message, build) {
  const id = ++lastId;
  say({ ...message, id, scope: scope() });
  return new Promise((resolve, reject) => {
    calls.set(id, { resolve, reject, build, of: scope() });
    onChange();
  });
}

async function all(given, { maxConcurrency: limit } = {}) {
  const works = [...given];
  // A promise is already at work in this branch, so its calls must not queue behind this one.
  if (works.some((work) => typeof work !== 'function')) await Promise.allSettled(works);
  const branches = works.map(() => ++lastId);
  const turn = call({ op: 'parallel', branches, limit });
  const id = lastId;
  const atOnce = limit === undefined ? works.length : hear().value;
  const started = [];
  async function lane() {
    while (started.length < works.length) {
      const at = started.push(null) - 1;
      const work = works[at];
      started[at] = branch.run(branches[at], async () => (typeof work === 'function' ? work() : work));
      await started[at].catch(() => {});
    }
  }
  await Promise.all(works.slice(0, atOnce).map(lane));
  say({ op: 'joined', id, scope: scope() });
  await turn;
  return Promise.all(started);
}

function task(defined, args = {}, options) {
  const build = (context) => defined.build(args, { ...context, label: options?.label });
  return call({ op: 'task', taskId: defined?.id, args, options }, build);
}

function loggable(part) {
  if (part instanceof Error) return String(part);
  try {
    JSON.stringify(part);
    return part;
  } catch {
    return inspect(part);
  }
}

// Node is asked for an answer only when it is idle, so against a task a timer always wins.
for (const name of ['race', 'any']) {
  const plain = Promise[name];
  Promise[name] = function contest(entrants) {
    const outcome = plain.call(this, entrants);
    if (![...calls.values()].some(({ of }) => of === scope())) return outcome;
    say({ op: 'race' });
    const [before, idles] = [answered, said.idles];
    let late = false;
    setImmediate(() => (late = true));
    const check = () => late && answered === before && say({ op: 'timerWon' });
    const stuck = setTimeout(() => said.idles === idles && check(), 3000).unref();
    const decided = () => (clearTimeout(stuck), check());
    outcome.then(decided, decided);
    return outcome;
  };
}

export const context = ({ runId, runDir }) => ({
  runId,
  runDir,
  get artifactsDir() {
    mkdirSync(`${runDir}/artifacts`, { recursive: true, mode: 0o700 });
    return `${runDir}/artifacts`;
  },
  task,
  breakpoint: (payload, options) => call({ op: 'breakpoint', payload, options }),
  orchestratorTask: (payload, options) => call({ op: 'orchestratorTask', payload, options }),
  sleepUntil: (when) => call({ op: 'sleep', when }),
  parallel: {
    all,
    map: (items, each, options) => all([...items].map((item, at) => () => each(item, at)), options),
  },
  log: (...parts) => say({ op: 'log', scope: scope(), parts: parts.map(loggable) }),
  now: () => new Date(ask('now')),
  onCleanup: (work) => void cleanups.push(work),
  halt(reason, payload) {
    throw Object.assign(new Halt(reason), { payload });
  },
});
