import type { Part } from '../context/conversation.ts';

/** Long enough to be a name, a hash or an error code, and seldom an accident. */
const WORD = /\w{6,}/g;

/** A tool call used a word that, until then, stood only in these tool results and inputs. */
export interface Quote {
  word: string;
  /** The request that wrote the call. */
  turn: number;
  holders: Part[];
}

export function wordsOf(text: string): Set<string> {
  return new Set(text.match(WORD));
}

/** Which parts of one context window hold each word. */
export class QuoteFinder {
  /** `null` for a word in a message, which nothing of ours leaves out. */
  private readonly holders = new Map<string, Part[] | null>();

  /** Returns what the part quotes, if it is a tool's input. */
  see(part: Part, text: string): Quote[] {
    const quotes: Quote[] = [];
    for (const word of wordsOf(text)) {
      const holders = this.holders.get(word);
      if (holders === null) continue;
      if (part.kind === 'input' && holders) {
        quotes.push({ word, turn: part.from - 1, holders });
        // Once it has been quoted, a fetch-back would have brought it into view.
        this.holders.set(word, null);
      } else if (!part.call) this.holders.set(word, null);
      else if (holders) holders.push(part);
      else this.holders.set(word, [part]);
    }
    return quotes;
  }

  forget(): void {
    this.holders.clear();
  }
}
