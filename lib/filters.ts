// `toolkit/filters`: the hooks pack's filters.
import { Config } from '../core/config/config.ts';
import { ToolkitError } from '../core/errors.ts';
import { MAX_RESULT_BYTES } from '../core/kernel/dispatch.ts';
import { byteLength } from '../core/kernel/text.ts';
import {
  FILTERED_KINDS,
  MAX_RULE_CHARACTERS,
  readRules,
  reasonToPass,
  filterSettings as settings,
  shorten,
} from '../packs/hooks/index.ts';
import type { Filter } from './agent/hooks.ts';

export interface FilterOptions {
  /** Output that is still longer after the other filters keeps its ends, its errors and what is unusual. 6,000 unless given. */
  maxBytes?: number;
  /** Drop only terminal escapes, progress and repeats. */
  lossless?: boolean;
  /** TOML files of rules, as the hooks pack reads them. They are read once, now. */
  ruleFiles?: readonly string[];
}

/** A pure function, for a dispatcher's `filter` or on its own. It answers `undefined` for output that should pass whole. */
export function createFilter({ maxBytes, lossless, ruleFiles = [] }: FilterOptions = {}): Filter {
  const given = { [settings.maxBytes.key]: maxBytes, [settings.losslessOnly.key]: lossless };
  const config = Config.of(given, 'the options of createFilter');
  const policy = { maxBytes: config.get(settings.maxBytes), losslessOnly: config.get(settings.losslessOnly) };
  const { rules, problems } = readRules(ruleFiles);
  if (problems.length > 0) throw new ToolkitError(`${problems.join('. ')}.`);
  return ({ text, failed = false, kind = 'shell', name = kind, subject = '' }) => {
    const call = { id: '', name, kind, subject };
    const result = { text, failed };
    if (!FILTERED_KINDS.has(kind) || byteLength(text) > MAX_RESULT_BYTES || reasonToPass({ call, result }))
      return undefined;
    const rule = text.length > MAX_RULE_CHARACTERS ? undefined : rules.find((candidate) => candidate.matches(call));
    const decision = shorten(call, result, { ...policy, rule: rule?.filter });
    if (decision.action !== 'replace') return undefined;
    return { text: decision.text, omitted: decision.omitted, reason: decision.reason };
  };
}
