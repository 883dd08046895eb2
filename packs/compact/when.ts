// When a fold is worth its price. It rewrites the cache of all that stays, and saves a read of the rest on each request.
import { historyOf } from '../../core/kernel/messages.ts';
import { type CachePrices, rewriteCost } from '../../core/prices/change.ts';
import { foldedBytes } from './fold/fold.ts';
import { GAP_START } from './fold/gap.ts';
import type { Foldable } from './fold/plan.ts';

/** Prices of a token, in any one unit. `write` is for the cache lifetime that the conversation uses. */
export interface FoldPrices extends CachePrices {
  output: number;
}

/** A conversation as it stands when the user sends a prompt. */
export interface PromptMoment extends Omit<Foldable, 'midTask'> {
  /** By the host's count, with the system prompt and the tools. */
  contextTokens: number;
  /** The cache has expired, so the next request writes all of it again. */
  isCold: boolean;
  prices: FoldPrices;
}

/** Today's Claude models. Other models take fewer tokens, which only puts a fold off. */
const BYTES_PER_TOKEN = 2.2;
/** The system prompt and the tools, which stay cached, and the user's instructions, which follow them and do not. */
const START_TOKENS = { cached: 11_000, rewritten: 9000 };
/** A smaller gain is not worth what the model loses. */
const LEAST_REMOVED_TOKENS = 8000;
/** The conversation may end with this prompt, so a fold may cost only this share of what it has cost so far. */
const RISKED_SHARE = 0.07;
/** Of a context, about this much is the model's own output. */
const OUTPUT_SHARE = 0.45;
const CEILING_TOKENS = 200_000;
/** What a write costs in reads on the model for which the ceiling was chosen. */
const USUAL_WRITE_IN_READS = 40;

/** The size of a context whose history has this many bytes. */
export function contextTokensOf(historyBytes: number): number {
  return START_TOKENS.cached + START_TOKENS.rewritten + historyBytes / BYTES_PER_TOKEN;
}

/** Why to fold before this prompt is sent, if there is a reason. */
export function whyFoldNow(moment: PromptMoment): 'cold cache' | 'it pays' | undefined {
  const { contextTokens, history, isCold, prices } = moment;
  const leftBytes = foldedBytes({ ...moment, midTask: false });
  // The host's count has reasoning that its messages do not show, and a starting prompt that may be much larger.
  const removed = Math.min(
    contextTokens - contextTokensOf(leftBytes),
    (3 * (history.bytes - leftBytes)) / BYTES_PER_TOKEN,
  );
  if (removed < LEAST_REMOVED_TOKENS) return undefined;
  if (isCold) return 'cold cache';

  // Nobody knows how long it will go on. Folding once the carrying has cost as much as the fold is never far from best.
  const { requests, wasFolded } = sinceLastFold(moment);
  const carried = (removed * requests * prices.read) / 2;
  const price = rewriteCost(prices, contextTokens - removed - START_TOKENS.cached);
  const spent = contextTokens * (prices.write + OUTPUT_SHARE * prices.output + (requests * prices.read) / 2);
  return carried >= price && (wasFolded || price <= RISKED_SHARE * spent) ? 'it pays' : undefined;
}

/** The context at which a task under way is folded. It is higher where reads are cheaper, and never lower. */
export function ceilingTokens({ read, write }: FoldPrices): number {
  const cheaper = read > 0 ? Math.sqrt(write / read / USUAL_WRITE_IN_READS) : 1;
  return Math.round(CEILING_TOKENS * Math.max(1, cheaper));
}

function sinceLastFold({ messages }: PromptMoment): { requests: number; wasFolded: boolean } {
  const gapAt = messages.findLastIndex(({ parts }) =>
    parts.some((part) => part.type === 'result' && part.text.startsWith(GAP_START)),
  );
  return { requests: historyOf(messages.slice(gapAt + 1)).history.turns, wasFolded: gapAt >= 0 };
}
