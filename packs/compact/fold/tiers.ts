import { byteLength } from '../../../core/kernel/text.ts';
import type { Gap } from './gap.ts';
import { LIMITS } from './limits.ts';
import { HALF_WEIGHT_AGE, namesIn, wordsIn } from './names.ts';

/**
 * Makes older gaps shorter. The newest list their calls and names, older ones ever fewer names, and the oldest are their
 * notice and the files that they changed. A name is listed once, and not at all if it is among the `shown` words.
 */
export function shortenByAge(oldestFirst: readonly Gap[], shown: Set<string>): void {
  const candidates: { gap: Gap; name: string; rank: number }[] = [];
  let callBytes = LIMITS.callListBytes;
  let age = 0;
  for (const gap of oldestFirst.toReversed()) {
    const fits = (call: string): boolean => {
      callBytes -= byteLength(call);
      return callBytes >= 0;
    };
    gap.calls = gap.calls.toReversed().filter(fits).reverse();
    for (const word of gap.calls.flatMap(wordsIn)) shown.add(word);
    const names = age > LIMITS.nameAge ? [] : gap.exchanges ? namesIn(gap.exchanges) : gap.names;
    // A gap of many calls has more names that are worth keeping.
    for (const [at, name] of names.entries())
      candidates.push({ gap, name, rank: (at / gap.size + 1) * (age + gap.size / 2 + HALF_WEIGHT_AGE) });
    gap.names = [];
    age += gap.size;
  }

  let nameBytes = LIMITS.nameListBytes;
  for (const { gap, name } of candidates.sort((a, b) => a.rank - b.rank)) {
    if (shown.has(name)) continue;
    nameBytes -= name.length + 1;
    if (nameBytes < 0) break;
    for (const word of wordsIn(name)) shown.add(word);
    gap.names.push(name);
  }
}
