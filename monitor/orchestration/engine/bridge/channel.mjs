// The two pipes to node.py, and which branch of the process is speaking.
import { AsyncLocalStorage } from 'node:async_hooks';
import { readSync, writeFileSync } from 'node:fs';

const [orders, replies] = process.argv.slice(2).map(Number);
const chunk = Buffer.alloc(1 << 16);

export const branch = new AsyncLocalStorage();
export const scope = () => branch.getStore() ?? 0;
export const said = { count: 0, idles: 0 };

export function say(message) {
  writeFileSync(replies, `${JSON.stringify(message)}\n`);
  said.count += 1;
  if (message.op === 'idle') said.idles += 1;
}

// One order is sent at a time, so a chunk that ends a line ends the order.
export function hear() {
  const parts = [];
  while (parts.at(-1)?.at(-1) !== 10) {
    const size = readSync(orders, chunk);
    if (size === 0) process.exit();
    parts.push(Buffer.from(chunk.subarray(0, size)));
  }
  return JSON.parse(Buffer.concat(parts));
}

export function ask(op) {
  say({ op, scope: scope() });
  return hear().value;
}
