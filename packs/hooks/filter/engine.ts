import type { ToolResultEvent } from '../../../core/kernel/events.ts';
import type { Decision } from '../../../core/kernel/feature.ts';
import type { PackContext } from '../../../core/session/context.ts';
import { losslessOnly, maxBytes } from '../settings.ts';
import { backOffs } from './back-off.ts';
import { watchRules } from './rules/files.ts';
import { shorten } from './shorten.ts';

export type FilterEngine = (event: ToolResultEvent) => Promise<Decision>;

/** Users' patterns run in linear time, but slowly, and a filter cannot be interrupted at the deadline. */
export const MAX_RULE_CHARACTERS = 1_000_000;

function backedOff({ store }: PackContext): Set<string> {
  try {
    return new Set(backOffs(store(), Date.now()).map(({ filter }) => filter));
  } catch {
    // If the database is out of reach, archiving fails too, and says so.
    return new Set();
  }
}

/** Joins the pure filters to what they depend on: the settings, the user's rules and the record of expands. */
export function createEngine(context: PackContext): FilterEngine {
  const settings = { maxBytes: context.config.get(maxBytes), losslessOnly: context.config.get(losslessOnly) };
  const rules = watchRules(context);
  return async ({ call, result }) => {
    const book = result.text.length > MAX_RULE_CHARACTERS ? undefined : await rules();
    const policy = { ...settings, rule: book?.rules.find((rule) => rule.matches(call))?.filter };
    const decision = shorten(call, result, policy);
    if (decision.action !== 'replace') return decision;
    const disabled = backedOff(context);
    if (!decision.reason.split(',').some((name) => disabled.has(name))) return decision;
    const rest = shorten(call, result, { ...policy, disabled });
    return rest.action === 'replace' ? rest : { action: 'continue', reason: `backed off: ${[...disabled].join()}` };
  };
}
