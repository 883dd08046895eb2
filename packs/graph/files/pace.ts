import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 25;

/** Await the result between steps of a long job: the same process answers hooks, which cannot wait for it. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < SLICE_MS) return undefined;
    return setImmediate().then(() => {
      since = performance.now();
    });
  };
}
