import { dirname } from 'node:path';
import { Prices } from '../../core/prices/prices.ts';

/** `stats` on nothing but what a headless run printed. */
export function statsOfOutput(box, { stdout }) {
  return box.json(['stats', '--path', dirname(box.write('printed/run.json', stdout))]);
}

export function unpricedAmong(models) {
  const usage = { input: 1, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 1 };
  return models.filter((model) => !new Prices().costOf({ model, at: Date.now(), usage }));
}
