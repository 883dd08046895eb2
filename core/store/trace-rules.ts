import type { Retention } from '../archive/archive.ts';
import { Config } from '../config/config.ts';
import { traceKeep, traceMaxDays, traceMaxMb } from '../config/settings.ts';

export interface TraceRules extends Retention {
  keep: typeof traceKeep.default;
}

export function traceRulesOf(config: Config): TraceRules {
  return { keep: config.get(traceKeep), maxBytes: config.get(traceMaxMb) * 2 ** 20, maxDays: config.get(traceMaxDays) };
}

export const DEFAULT_TRACE_RULES: TraceRules = traceRulesOf(new Config());
