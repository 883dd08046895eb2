import type { Prices } from '../../../core/prices/prices.ts';
import { sum } from '../../../core/sum.ts';
import type { Interval } from '../../statistics.ts';

/** A guess at a short and a long task, for want of a finished run. */
export const TYPICAL = { turns: [6, 30], startTokens: 20_000, tokensPerTurn: 1500, outputPerTurn: 400 } as const;

/** What one run is likely to cost. `undefined` for a model with no price. */
export function typicalRunUsd(prices: Prices, model: string, api: string): Interval | undefined {
  const at = Date.now();
  const costAt = (turn: number): number | undefined => {
    const cacheRead = turn === 0 ? 0 : TYPICAL.startTokens + (turn - 1) * TYPICAL.tokensPerTurn;
    const cacheWrite = turn === 0 ? TYPICAL.startTokens : TYPICAL.tokensPerTurn;
    const usage = { input: 0, cacheWrite, cacheWrite1h: 0, cacheRead, output: TYPICAL.outputPerTurn };
    return prices.costOf({ model, api, at, usage });
  };
  const costOver = (turns: number): number => sum(Array(turns).keys(), (turn) => costAt(turn) ?? 0);
  return costAt(0) === undefined ? undefined : [costOver(TYPICAL.turns[0]), costOver(TYPICAL.turns[1])];
}
