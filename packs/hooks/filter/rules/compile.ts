import { RE2JS } from 're2js';
import { messageOf } from '../../../../core/errors.ts';
import { isError } from '../error-lines.ts';
import { type FilteredCall, gapMark, type LineFilter, type ShortenedLines } from '../filter.ts';
import { holdsHunk } from '../sections/hunks.ts';
import type { RuleSource } from './schema.ts';

export interface FilterRule {
  name: string;
  file: string;
  matches(call: FilteredCall): boolean;
  filter: LineFilter;
  examples: RuleSource['example'];
}

type Test = (text: string) => boolean;

/** RE2 matches in linear time, so no rule can hang a hook. */
function anyOf(key: string, patterns: readonly string[]): Test {
  const compiled = patterns.map((pattern) => {
    try {
      return RE2JS.compile(pattern);
    } catch (cause) {
      throw new Error(`${key} is not an RE2 pattern (${messageOf(cause)})`, { cause });
    }
  });
  return (text) => compiled.some((pattern) => pattern.test(text));
}

function applierOf(source: RuleSource): (lines: readonly string[]) => ShortenedLines {
  const [drops, keeps] = [anyOf('drop', source.drop), anyOf('keep', source.keep)];
  const { dedupe, head, tail } = source;
  const cuts = (head ?? tail) !== undefined;
  const keepsOnly = !cuts && !dedupe && source.drop.length === 0;
  return (all) => {
    const ending = all.at(-1) === '' ? [''] : [];
    const seen = new Set<string>();
    const left = all.slice(0, all.length - ending.length).flatMap((line) => {
      const isRepeat = dedupe && line !== '' && seen.has(line);
      if (dedupe) seen.add(line);
      const stays = keeps(line) || isError(line) || holdsHunk(line);
      return isRepeat || (!stays && (keepsOnly || drops(line))) ? [] : { line, stays };
    });
    const lines: string[] = [];
    let gap = 0;
    let shown = 0;
    const closeGap = (): void => {
      if (gap > 0) lines.push(gapMark({ line: gap }));
      gap = 0;
    };
    for (const [at, { line, stays }] of left.entries()) {
      if (cuts && !stays && at >= (head ?? 0) && at < left.length - (tail ?? 0)) gap++;
      else {
        closeGap();
        lines.push(line);
        shown++;
      }
    }
    closeGap();
    return { lines: lines.concat(ending), omitted: { line: all.length - ending.length - shown } };
  };
}

export function compileRule(source: RuleSource, file: string): FilterRule {
  const { name, match, example } = source;
  const matches = anyOf('match', [match]);
  return {
    name,
    file,
    matches: (call) => matches(call.kind === 'shell' ? call.subject : `${call.name} ${call.subject}`),
    filter: {
      name: `rule:${name}`,
      summary: `your rule in ${file}`,
      reads: ['output', 'matches'],
      apply: applierOf(source),
    },
    examples: example,
  };
}
