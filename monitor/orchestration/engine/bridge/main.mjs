// Loads a JavaScript process, and carries out the orders of node.py.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { unescape } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import { hear, said, say } from './channel.mjs';
import { answer, calls, cleanups, context, Halt, watchCalls } from './context.mjs';
import { isSdk, SDK } from './loader.mjs';
import { unrecorded } from './replayable.mjs';

const { port1: fromLoader, port2: port } = new MessageChannel();
const required = [];

function explained(error, path) {
  const places = error?.stack?.match(/\/[^()\n]*\.[cm]?js:\d+/g) ?? [];
  let place = places.find((found) => !found.includes('/engine/bridge/'));
  if (!place && error instanceof SyntaxError) {
    // A failed import does not say where the error is, but Node's checker does.
    const input = readFileSync(path);
    const said = spawnSync(process.execPath, ['--check', '--input-type=module'], { input }).stderr;
    place = String(said).match(/^\[stdin](:\d+)/)?.[1].replace(/^/, () => path);
  }
  return `${place ? unescape(place.replace(/^\/+/, '/')) : path}: ${error}.`;
}

async function load(path, name) {
  if (!Module.register) throw new Error(`Node ${process.version} is older than 20.6`);
  Module.register('./loader.mjs', import.meta.url, { data: port, transferList: [port] });
  const resolve = Module._resolveFilename;
  Module._resolveFilename = (wanted, ...rest) => {
    if (isSdk(wanted)) return fileURLToPath(SDK);
    required.push(resolve.call(Module, wanted, ...rest));
    return required.at(-1);
  };
  const loaded = await import(pathToFileURL(path));
  const entry = loaded[name] ?? loaded.default?.[name] ?? (name === 'process' && loaded.default);
  if (typeof entry !== 'function') throw new Error(`it exports no function named ${name}`);
  return entry;
}

// The user's files that have been loaded since the last call.
function sources() {
  const paths = required.splice(0);
  for (let got; (got = receiveMessageOnPort(fromLoader)); ) paths.push(fileURLToPath(got.message));
  return paths.filter((path) => path.startsWith('/') && !path.includes('/node_modules/'));
}

function ending(error) {
  if (error instanceof Halt) return { halted: { reason: error.message, payload: error.payload } };
  const { name = 'Error', message = String(error), stack, data } = error ?? {};
  return { error: { name, message, stack, data } };
}

async function start({ path, export: name, inputs, ...run }) {
  const entry = await load(path, name).catch((error) => {
    say({ op: 'unloadable', why: explained(error, path) });
    process.exit();
  });
  const output = (async () => JSON.stringify(await entry(inputs, context(run))) ?? 'null')();
  const how = await output.then((text) => ({ output: JSON.parse(text) }), ending);
  for (const work of cleanups.reverse()) await (async () => work())().catch(console.error);
  say({ op: 'ended', ...how });
  setImmediate(rest); // whatever timers it has left
}

async function obey(order) {
  if (order.start) start(order.start);
  order.atOnce?.forEach(answer);
  if (order.inTurn) {
    order.inTurn.forEach(hold);
    answerNext();
  }
  if (order.build) {
    try {
      const definition = await unrecorded(() => calls.get(order.build).build(order.task));
      say({ op: 'built', definition });
    } catch (error) {
      say({ op: 'built', why: explained(error, 'its definition') });
    }
    await obey(hear());
  }
}

// Answers that are yet to be given, with the earliest result last.
const held = [];
let saidBefore = -1;

function hold(given) {
  let [low, high] = [0, held.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (held[middle].place > given.place) low = middle + 1;
    else high = middle;
  }
  held.splice(low, 0, given);
}

function answerNext() {
  saidBefore = said.count;
  answer(held.pop());
}

function rest() {
  // Unless that answer led to a new call, whose result may be an earlier one, the next is due.
  if (held.length && said.count === saidBefore) return void setImmediate(answerNext);
  say({ op: 'idle', sources: sources(), held: held.length });
  setImmediate(obey, hear());
}

// An interval would keep the event loop from ever emptying, so it counts only while no call waits.
const intervals = new Set();
const { setInterval: repeat } = globalThis;
globalThis.setInterval = (work, ...rest) => {
  const timer = repeat(work, ...rest);
  intervals.add(calls.size ? timer.unref() : timer);
  return timer;
};
watchCalls(() => intervals.forEach((timer) => (calls.size ? timer.unref() : timer.ref())));

// A call that waits holds nothing open, so an empty event loop means that every branch waits.
process.on('beforeExit', rest);
// A call may fail before the process has come to await it.
process.on('unhandledRejection', () => {});
obey(hear());
