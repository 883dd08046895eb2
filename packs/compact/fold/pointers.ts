// The guard or the host answers a repeated call with a pointer to the earlier result, which then has to stay too.
import type { Exchange } from './rounds.ts';

const POINTER = /^\[toolkit: left out a result identical to that of the same call, (\d+) calls? ago\./;
const HOST_POINTER = /^(?:<system-reminder>\s*)?(?:Wasted call\b.{0,20}?)?file unchanged since/is;

export function isPointer({ result }: Exchange): boolean {
  return [POINTER, HOST_POINTER].some((pointer) => pointer.test(result?.text ?? ''));
}

/** What the pointers among `staying` point at. The guard's count calls back, so the calls between stay too. */
export function pointedAt(exchanges: readonly Exchange[], staying: ReadonlySet<Exchange>): Exchange[] {
  return exchanges.flatMap((exchange, at) => {
    if (!staying.has(exchange) || !isPointer(exchange)) return [];
    const distance = POINTER.exec(exchange.result?.text ?? '')?.[1];
    if (distance) return exchanges.slice(Math.max(0, at - Number(distance)), at);
    const showedIt = (earlier: Exchange): boolean =>
      earlier.call.kind === 'read' && earlier.call.subject === exchange.call.subject && !isPointer(earlier);
    return exchanges.slice(0, at).findLast(showedIt) ?? [];
  });
}
