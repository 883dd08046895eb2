// What it costs when the agent wants back what was left out.

import type { History, ToolUse } from '../../../core/kernel/history.ts';
import { carryCost, extraRequestCost, FETCH_CALL_TOKENS } from '../../../core/prices/change.ts';
import { sum } from '../../../core/sum.ts';
import { BYTES_PER_TOKEN } from '../../../core/wires/models.ts';
import type { CutsInPlace } from './batches.ts';
import { isFirstSight, keyOf } from './cuts.ts';
import type { BatchDecision, BatchTerms, RunningAccount } from './policy.ts';

const SHOWS_FILE = /(?:^|[\s;&|(])(?:cat|head|tail|sed|nl|less|type|Get-Content)\s([^;&|\n]*)/g;
const FILE_NAME = /[\w@./\\-]*\.[A-Za-z]\w*/g;

/** The size of the newest results that are expands of archived text, or reads of a file whose last read is archived. */
export function rereadBytes(history: History, inPlace: CutsInPlace, account: RunningAccount | undefined): number {
  const isArchived = ({ call }: ToolUse): boolean => {
    const cut = inPlace.cuts.get(keyOf({ id: call.id, part: 'result' }));
    return cut !== undefined && !isFirstSight(cut);
  };
  const { uses, turns } = history;
  if (!uses.some(isArchived)) return 0;
  const readsAgain = (use: ToolUse, file: string): boolean => {
    const last = uses.findLast((one) => one.turn < use.turn && filesOf(one).some((other) => isSameFile(file, other)));
    return last !== undefined && isArchived(last);
  };
  const newest = uses.filter(({ turn, resultAt }) => turn === turns && resultAt >= (account?.lastBytes ?? 0));
  const again = newest.filter((use) => use.expands || filesOf(use).some((file) => readsAgain(use, file)));
  return sum(again, ({ resultBytes }) => resultBytes);
}

function filesOf({ call: { kind, subject } }: ToolUse): string[] {
  if (kind === 'read') return [subject];
  if (kind !== 'shell') return [];
  return [...subject.matchAll(SHOWS_FILE)].flatMap(([, words = '']) => words.match(FILE_NAME) ?? []);
}

/** A command names a file from its folder, and a tool from the root. */
function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => `/${path.replaceAll('\\', '/').replace(/^\.?\//, '')}`) as [string, string];
  return a.endsWith(b) || b.endsWith(a);
}

/**
 * Charges a request's account with `bytes` that were just read again: the request that asked for
 * them, and their place in the cache. Those of earlier requests are carried in this one too.
 */
export function afterRereads(
  { account, cold }: BatchDecision,
  bytes: number,
  sentBytes: number,
  terms: BatchTerms,
): RunningAccount {
  const { reread = 0 } = account;
  const rates = { cacheRead: terms.read, output: terms.output ?? 0 };
  const asking = bytes > 0 ? extraRequestCost(rates, sentBytes - bytes, FETCH_CALL_TOKENS * BYTES_PER_TOKEN) : 0;
  const cost = asking + carryCost(terms, bytes + reread, cold ? 0 : reread);
  return { ...account, reread: reread + bytes, saved: account.saved - cost };
}
