// The guard answers a repeated call with a pointer to the earlier result, which then has to stay too.
import type { Exchange } from './rounds.ts';

const POINTER = /^\[toolkit: left out a result identical to that of the same call, (\d+) calls? ago\./;

export function isPointer({ result }: Exchange): boolean {
  return POINTER.test(result?.text ?? '');
}

/** What the pointers among `staying` point at, and the calls between, by which the model counts back. */
export function pointedAt(exchanges: readonly Exchange[], staying: ReadonlySet<Exchange>): Exchange[] {
  return exchanges.flatMap((exchange, at) => {
    const distance = staying.has(exchange) && POINTER.exec(exchange.result?.text ?? '')?.[1];
    return distance ? exchanges.slice(Math.max(0, at - Number(distance)), at) : [];
  });
}
