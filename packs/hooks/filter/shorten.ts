import type { ToolResult } from '../../../core/kernel/events.ts';
import type { Decision } from '../../../core/kernel/feature.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { stepsOf } from './command/steps.ts';
import { headAndTail } from './cut/filter.ts';
import { bytesOf, filtered, type SectionDraft, summaryOf } from './draft.ts';
import { type FilteredCall, type LineFilter, sizeOf } from './filter.ts';
import { splitSections } from './sections/split.ts';
import { cleaners, groupers, lossless, shapes } from './shapes/registry.ts';

export interface ShortenOptions {
  maxBytes: number;
  losslessOnly: boolean;
  /** The user's rule for this call, which takes the place of the shapes. */
  rule?: LineFilter;
  /** Names of the filters that have backed off. */
  disabled?: ReadonlySet<string>;
}

/** Output whose middle is likely to matter gets this many times the limit. */
const ROOMY = 4;
const LEAST_LIMIT = 500;
/** Grouping lines under headings shrinks output by at most this factor, so longer output is cut without trying that. */
const MAX_GROUPING_RATIO = 20;
/** Each shape costs time for each line. More lines than this get only the lossless filters. */
const MAX_SHAPED_LINES = 300_000;
/** Cells between bars, tabs, bare commas or padding, or the fields of a printed tuple or object. */
const ROW = /[|│\t]|\S,[^\s,]*,|\S {2,}\S.* {2}\S|^\s*[({].*[)}],?$/;

const pass = (reason: string): Decision => ({ action: 'continue', reason });

/** Pure: equal arguments give equal bytes. */
export function shorten(call: FilteredCall, result: ToolResult, policy: ShortenOptions): Decision {
  const { text, failed, hostBytes } = result;
  const eol = text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n';
  const lines = text.split(eol);
  const { disabled, losslessOnly, rule } = policy;
  const sections = splitSections(lines, stepsOf(call), { forRule: rule !== undefined && !losslessOnly });
  if (sections.every(({ kind }) => kind === 'verbatim')) return pass('file content');

  const through = (draft: SectionDraft, filters: readonly LineFilter[]): SectionDraft =>
    filtered(draft, disabled ? filters.filter(({ name }) => !disabled.has(name)) : filters, call);
  const chosen = losslessOnly || lines.length > MAX_SHAPED_LINES ? lossless : rule ? [rule] : shapes;
  const [first, last] = [[...cleaners, ...chosen], chosen === shapes ? groupers : []];
  const shaped = sections.map(({ kind, lines }) => through({ kind, lines, firings: [] }, first));

  const roomy = failed || call.kind !== 'shell' || rule !== undefined;
  const total = shaped.reduce((sum, draft) => sum + (canBeCut(draft) ? sizeOf(draft.lines) : 0), 0);
  const drafts = shaped.map((draft) => {
    if (losslessOnly || !canBeCut(draft)) return through(draft, last);
    const size = sizeOf(draft.lines);
    const shareOf = (times: number): number =>
      Math.max(LEAST_LIMIT, (Math.min(policy.maxBytes * times, hostBytes ?? Infinity) * size) / total);
    const share = shareOf(roomy || isData(draft) ? ROOMY : 1);
    const uncut = size < share * MAX_GROUPING_RATIO ? through(draft, last) : undefined;
    // UTF-8 takes at most three bytes for each unit.
    if (uncut && (3 * size <= share || bytesOf(uncut) <= share)) return uncut;
    return through(draft, [...headAndTail({ similar: share, varied: shareOf(ROOMY) }), ...last]);
  });
  if (drafts.every(({ firings }) => firings.length === 0)) return pass('no filter applies');
  const { fired, omitted } = summaryOf(drafts);
  const shortened = drafts.flatMap(({ lines }) => (lines.length > 0 ? lines.join(eol) : [])).join(eol);
  // What must stay can be more than the host would show. Its own cut is then the cheaper one.
  if (hostBytes !== undefined && byteLength(shortened) > Math.max(hostBytes, policy.maxBytes * 2)) {
    return pass("longer than the host's own cut");
  }
  return {
    action: 'replace',
    reason: fired.join(),
    text: shortened,
    omitted: failed ? `${omitted} (the command failed)` : omitted,
  };
}

/** Search results, JSON and rows are answers, of which the middle is worth as much as the ends. */
function isData({ kind, lines }: SectionDraft): boolean {
  if (kind === 'matches' || lines.some((line) => line.startsWith('{"') || line.startsWith('[{'))) return true;
  return lines.filter((line) => line.length < 1000 && ROW.test(line)).length > lines.length / 2;
}

function canBeCut({ kind }: SectionDraft): boolean {
  return kind === 'output' || kind === 'matches';
}
