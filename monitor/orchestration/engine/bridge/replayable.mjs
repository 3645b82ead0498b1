// Makes the clock and Math.random give each replay what they gave the first time.
import { createHash } from 'node:crypto';
import { ask, scope } from './channel.mjs';

const { now } = Date;
const { random } = Math;
const draws = new Map();
let building = false;

// A task is built once and never on replay, so what its definition reads is not counted.
export async function unrecorded(work) {
  building = true;
  try {
    return await work();
  } finally {
    building = false;
  }
}

Date.now = () => (building ? now() : ask('clock'));
globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (Real) => String(new Real(Real.now())),
  construct: (Real, given, kind) =>
    Reflect.construct(Real, given.length ? given : [Real.now()], kind),
});

Math.random = () => {
  if (building) return random();
  if (!draws.has(scope())) draws.set(scope(), { seed: ask('seed'), count: 0 });
  const own = draws.get(scope());
  return createHash('sha256').update(own.seed + own.count++).digest().readUIntBE(0, 6) / 2 ** 48;
};
