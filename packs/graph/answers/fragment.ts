import { digestOf } from '../../../core/system/files/digest.ts';
import type { Range } from '../syntax/structure.ts';

export interface Fragment extends Range {
  path: string;
  /** The declaration that the lines are, or are in. */
  symbol?: string;
  hash: string;
  /** Absent in a plan, and where the caller has it already. */
  text?: string;
  unchanged?: true;
}

export const HASH_LENGTH = 8;

export function hashOf(text: string): string {
  return digestOf(text).sha256.slice(0, HASH_LENGTH);
}

export function fragmentOf(place: Omit<Fragment, 'hash'>, text: string, known: ReadonlySet<string>): Fragment {
  const hash = hashOf(text);
  return known.has(hash) ? { ...place, hash, unchanged: true } : { ...place, hash, text };
}

export function placeOf({ path, startLine, endLine }: Range & { path: string }): string {
  return `${path}:${startLine}${endLine > startLine ? `-${endLine}` : ''}`;
}

export function renderFragment(fragment: Fragment): string {
  const { symbol, hash, text, unchanged } = fragment;
  // The name is left out where the text shows it.
  const name = symbol && !text?.includes(symbol.slice(symbol.lastIndexOf('.') + 1)) ? ` ${symbol}` : '';
  const heading = `== ${placeOf(fragment)}${name} #${hash}${unchanged ? ' unchanged' : ''}`;
  return text === undefined ? heading : `${heading}\n${text}`;
}
