import type { ToolResult } from '../../../core/kernel/events.ts';
import type { Decision } from '../../../core/kernel/feature.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { stepsOf } from './command/steps.ts';
import { account, bytesOf, type Draft, filtered } from './draft.ts';
import type { Call, Filter } from './filter.ts';
import { splitSections } from './sections/split.ts';
import { headAndTail } from './shapes/head-and-tail.ts';
import { cleaners, folds, lossless, shapes } from './shapes/registry.ts';

export interface Policy {
  maxBytes: number;
  losslessOnly: boolean;
  /** The user's rule for this call, which takes the place of the shapes. */
  rule?: Filter;
  /** Names of the filters that are switched off or have backed off. */
  disabled?: ReadonlySet<string>;
}

/** Output whose middle is likely to matter gets this many times the limit. */
const ROOMY = 4;
const LEAST_LIMIT = 500;

const pass = (reason: string): Decision => ({ action: 'continue', reason });

/** Pure: equal arguments give equal bytes. */
export function shorten(call: Call, result: ToolResult, policy: Policy): Decision {
  const { text, failed, hostBytes } = result;
  const eol = text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n';
  const sections = splitSections(text.split(eol), stepsOf(call));
  if (sections.every(({ kind }) => kind === 'verbatim')) return pass('file content');

  const enabled = (filters: readonly Filter[]): Filter[] => filters.filter(({ name }) => !policy.disabled?.has(name));
  const chosen = policy.losslessOnly ? lossless : policy.rule ? [policy.rule] : shapes;
  const first = enabled([...cleaners, ...chosen]);
  const last = chosen === shapes ? enabled(folds) : [];
  const shaped = sections.map((section) => filtered({ ...section, firings: [] }, first, call));
  let drafts = shaped.map((draft) => filtered(draft, last, call));

  if (!policy.losslessOnly) {
    const roomy = failed || call.kind !== 'shell' || policy.rule !== undefined;
    const sizes = drafts.map((draft) => (draft.kind === 'output' || draft.kind === 'matches' ? bytesOf(draft) : 0));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    drafts = drafts.map((draft, at) => {
      const limit = Math.min(policy.maxBytes * (roomy || isData(draft) ? ROOMY : 1), hostBytes ?? Infinity);
      const size = sizes[at] ?? 0;
      const share = Math.max(LEAST_LIMIT, (limit * size) / total);
      return size > share ? filtered(shaped[at] ?? draft, [...enabled(headAndTail(share)), ...last], call) : draft;
    });
  }

  const { fired, omitted } = account(drafts);
  if (fired.length === 0) return pass('no filter applies');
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

/** Search results and JSON are answers, of which the middle is worth as much as the ends. */
function isData({ kind, lines }: Draft): boolean {
  return kind === 'matches' || lines.some((line) => line.startsWith('{"') || line.startsWith('[{'));
}
