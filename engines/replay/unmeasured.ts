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
  private readonly input: number;
  private readonly byReason = new Map<string, Unmeasured & { results: number }>();

  /** `input` is all billed input. */
  constructor(weigh: Weigh, input: number) {
    this.weigh = weigh;
    this.input = input;
  }

  add(conversation: Conversation, reasons?: ReadonlyMap<ContextPart, string>): void {
    const carry = carrier(conversation, this.weigh);
    for (const [part, reason] of reasons ?? []) {
      if (!reason || !conversation.turns[part.from]?.billed) continue;
      const blank = { name: 'results out of reach', verdict: 'unmeasured' as const, reason };
      const total = this.byReason.get(reason) ?? { ...blank, results: 0, bytes: 0, inputShare: 0 };
      total.results += 1;
      total.bytes += part.bytes;
      total.inputShare += ratio(carry(part).tokenTurns, this.input);
      this.byReason.set(reason, total);
    }
  }

  list(): Unmeasured[] {
    return [...this.byReason.values()].sort((a, b) => b.inputShare - a.inputShare);
  }
}
