// Module hooks: the SDK is ours, and a process is an ES module whatever its package.json says.
import { readFileSync } from 'node:fs';

export const SDK = new URL('./sdk.cjs', import.meta.url).href;
export const isSdk = (name) => name === '@a5c-ai/babysitter-sdk';

let port; // told of each file that is loaded

export function initialize(given) {
  port = given;
}

export function resolve(name, context, next) {
  return isSdk(name) ? { url: SDK, shortCircuit: true } : next(name, context);
}

export function load(url, context, next) {
  if (url.startsWith('file:')) port.postMessage(url);
  if (url.startsWith('file:') && url.endsWith('.js') && !url.includes('/node_modules/')) {
    const source = readFileSync(new URL(url), 'utf8');
    if (/^\s*(import|export)[\s{]/m.test(source)) {
      return { format: 'module', source, shortCircuit: true };
    }
  }
  return next(url, context);
}
