import { complete } from '../help/complete.ts';

/** Answers a shell's completion script. It reads no state, so a key press can never change an installation. */
export async function printCompletions(current: string, words: readonly string[]): Promise<void> {
  for (const { word, summary } of await complete(words, current)) console.log(summary ? `${word}\t${summary}` : word);
}
