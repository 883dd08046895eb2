// What `expand` answers, in the MCP server and in the library. Each finds the original in its own archive.
import { counted, headOf } from '../kernel/text.ts';
import { type LineSelection, linesIn } from './lines.ts';

export const EXPAND = 'expand';

export interface PageRequest extends LineSelection {
  /** How many characters of the selected lines to skip. */
  offset?: number;
}

export interface ExpandedPage {
  /** The part of the original that is given. */
  part: string;
  /** What the model reads: that part, and where the next one starts. */
  text: string;
}

/** `fit` returns the longest start of a text that one answer can hold. */
export async function pageOf(
  original: string,
  { offset = 0, ...selection }: PageRequest,
  fit: (text: string) => string,
): Promise<ExpandedPage> {
  const selected = await linesIn(original, selection);
  if (selected === '') return { part: '', text: 'No lines match.' };
  const start = headOf(selected, Math.max(0, Math.floor(offset))).length;
  const part = fit(selected.slice(start));
  const end = start + part.length;
  if (end === selected.length) return { part, text: part };
  const more = counted(selected.length - end, 'character');
  return { part, text: `${part}\n[toolkit: ${more} more. Call again with offset ${end}]` };
}
