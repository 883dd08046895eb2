import { ratio } from '../statistics.ts';
import { carrier } from '../usage/context/carried.ts';
import type { ContextPart, Conversation } from '../usage/context/conversation.ts';
import type { Weigh } from '../usage/context/weights.ts';

/** Something whose saving a transcript cannot show. `inputShare` is its size, not a saving. */
export interface Unmeasured {
  name: string;
  verdict: 'unmeasured';
  reason: string;
  results?: number;
  bytes: number;
  inputShare: number;
  /** For a pack: what its tool schemas and text would add to the bill. */
  addedCostShare?: number;
}

/** The results that no feature could act on, by reason. */
export class OutOfReach {
  private readonly weigh: Weigh;
  private readonly byReason = new Map<string, { results: number; bytes: number; tokenTurns: number }>();

  constructor(weigh: Weigh) {
    this.weigh = weigh;
  }

  add(conversation: Conversation, reasons?: ReadonlyMap<ContextPart, string>): void {
    const carry = carrier(conversation, this.weigh);
    for (const part of conversation.parts) {
      const reason = reasons?.get(part);
      if (!reason || !conversation.turns[part.from]?.billed) continue;
      const total = this.byReason.get(reason) ?? { results: 0, bytes: 0, tokenTurns: 0 };
      total.results += 1;
      total.bytes += part.bytes;
      total.tokenTurns += carry(part).tokenTurns;
      this.byReason.set(reason, total);
    }
  }

  /** `input` is all billed input. */
  list(input: number): Unmeasured[] {
    return [...this.byReason]
      .map(
        ([reason, { results, bytes, tokenTurns }]): Unmeasured => ({
          name: 'results out of reach',
          verdict: 'unmeasured',
          reason,
          results,
          bytes,
          inputShare: ratio(tokenTurns, input),
        }),
      )
      .sort((a, b) => b.inputShare - a.inputShare);
  }
}
