// Loads a JavaScript process, and forwards its ctx calls to node_process.py, which decides all.
import { AsyncLocalStorage } from 'node:async_hooks';
import { spawnSync } from 'node:child_process';
import { readFileSync, readSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { unescape } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isSdk, SDK } from './loader.mjs';

const [orders, replies] = process.argv.slice(2).map(Number);
const chunk = Buffer.alloc(1 << 16);
const say = (message) => writeFileSync(replies, `${JSON.stringify(message)}\n`);

// One order is sent at a time, so a chunk that ends a line ends the order.
function hear() {
  const parts = [];
  while (parts.at(-1)?.at(-1) !== 10) {
    const size = readSync(orders, chunk);
    if (size === 0) process.exit();
    parts.push(Buffer.from(chunk.subarray(0, size)));
  }
  return JSON.parse(Buffer.concat(parts));
}

const branch = new AsyncLocalStorage();
const scope = () => branch.getStore() ?? 0;
const calls = new Map();
let lastId = 0;

function call(message, build) {
  const id = ++lastId;
  say({ ...message, id, scope: scope() });
  return new Promise((resolve, reject) => calls.set(id, { resolve, reject, build }));
}

async function all(given) {
  const works = [...given];
  // A promise is already at work in this branch, so its calls must not queue behind this one.
  if (works.some((work) => typeof work !== 'function')) await Promise.allSettled(works);
  const branches = works.map(() => ++lastId);
  const turn = call({ op: 'parallel', branches });
  const id = lastId;
  const started = works.map((work, at) =>
    branch.run(branches[at], async () => (typeof work === 'function' ? work() : work)));
  await Promise.allSettled(started);
  say({ op: 'joined', id });
  await turn;
  return Promise.all(started);
}

function task(defined, args = {}, options) {
  const build = (context) => defined.build(args, context);
  return call({ op: 'task', taskId: defined?.id, args, options }, build);
}

const context = ({ runId, runDir }) => ({
  runId,
  runDir,
  task,
  breakpoint: (payload, options) => call({ op: 'breakpoint', payload, options }),
  sleepUntil: (when) => call({ op: 'sleep', when }),
  parallel: { all, map: (items, each) => all([...items].map((item, at) => () => each(item, at))) },
  log: (...parts) => say({ op: 'log', scope: scope(), parts: parts.map(loggable) }),
  now() {
    say({ op: 'now', scope: scope() });
    return new Date(hear().now);
  },
});

const loggable = (part) => (part instanceof Error ? String(part) : part);

function explained(error, path) {
  const places = error?.stack?.match(/\/[^()\n]*\.[cm]?js:\d+/g) ?? [];
  let place = places.find((found) => !found.includes('/orchestration/bridge/'));
  if (!place && error instanceof SyntaxError) {
    // A failed import does not say where the error is, but Node's checker does.
    const input = readFileSync(path);
    const said = spawnSync(process.execPath, ['--check', '--input-type=module'], { input }).stderr;
    place = String(said).match(/^\[stdin](:\d+)/)?.[1].replace(/^/, () => path);
  }
  return `${place ? unescape(place.replace(/^\/+/, '/')) : path}: ${error}.`;
}

function end(error) {
  const { name = 'Error', message = String(error), stack, data } = error ?? {};
  say({ op: 'ended', error: { name, message, stack, data } });
  process.exit();
}

async function start({ path, export: name, inputs, ...run }) {
  let entry;
  try {
    if (!Module.register) throw new Error(`Node ${process.version} is older than 20.6`);
    Module.register('./loader.mjs', import.meta.url);
    const resolve = Module._resolveFilename;
    Module._resolveFilename = (wanted, ...rest) =>
      isSdk(wanted) ? fileURLToPath(SDK) : resolve.call(Module, wanted, ...rest);
    const loaded = await import(pathToFileURL(path));
    entry = loaded[name] ?? loaded.default?.[name];
    if (typeof entry !== 'function') throw new Error(`it exports no function named ${name}`);
  } catch (error) {
    say({ op: 'unloadable', why: explained(error, path) });
    process.exit();
  }
  say({ op: 'ended', output: await entry(inputs, context(run)) });
  process.exit();
}

async function obey(order) {
  if (order.start) start(order.start).catch(end);
  for (const { id, value, error } of order.answers ?? []) {
    if (error) calls.get(id).reject(Object.assign(new Error(error.message), error));
    else calls.get(id).resolve(value);
    calls.delete(id);
  }
  if (order.build) {
    try {
      say({ op: 'built', definition: await calls.get(order.build).build(order.task) });
    } catch (error) {
      say({ op: 'built', why: explained(error, 'its definition') });
    }
    await obey(hear());
  }
}

// A call that waits holds nothing open, so an empty event loop means that every branch waits.
process.on('beforeExit', () => {
  say({ op: 'idle' });
  setImmediate(obey, hear());
});
// A call may fail before the process has come to await it.
process.on('unhandledRejection', () => {});
obey(hear());
