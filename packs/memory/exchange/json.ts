import { type ParseError, parseTree } from 'jsonc-parser';
import { messageOf } from '../../../core/errors.ts';
import type { ImportEntry } from './rows.ts';

/** JSON Lines, a JSON array, or one JSON object. */
export function entriesInJson(text: string): ImportEntry[] {
  const whole = attempt(text).data;
  if (Array.isArray(whole)) return arrayEntries(text, whole);
  if (whole !== undefined) return [{ where: () => `line ${lineAt(text, text.search(/\S/))}`, data: whole }];
  if (/^\s*\[\s*\{/.test(text) && attempt(/\S.*/.exec(text)?.[0] ?? '').fault) {
    const errors: ParseError[] = [];
    parseTree(text, errors, { disallowComments: true });
    return [{ where: () => `line ${lineAt(text, errors[0]?.offset ?? 0)}`, fault: 'the JSON array is broken here' }];
  }
  return text.split(/\r\n|\r|\n/).flatMap((line, at) => {
    // Files that were joined may each bring a byte order mark, which `trim` takes.
    const row = line.trim();
    return row === '' ? [] : { where: () => `line ${at + 1}`, ...attempt(row) };
  });
}

function arrayEntries(text: string, items: unknown[]): ImportEntry[] {
  let offsets: number[] | undefined;
  const offsetOf = (at: number): number => {
    offsets ??= parseTree(text)?.children?.map(({ offset }) => offset) ?? [];
    return offsets[at] ?? 0;
  };
  return items.map((data, at) => ({ where: () => `line ${lineAt(text, offsetOf(at))} (item ${at + 1})`, data }));
}

function attempt(json: string): Pick<ImportEntry, 'data' | 'fault'> {
  try {
    return { data: JSON.parse(json) };
  } catch (error) {
    // The parser quotes its input, which may hold a secret.
    return { fault: `it is not JSON (${messageOf(error).replace(/, (?:\.\.\.)?".*/s, '')})` };
  }
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
