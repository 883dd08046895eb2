import { Config } from '../config/config.ts';
import { traceKeep, traceMaxDays, traceMaxMb } from '../config/settings.ts';
import type { Retention } from './archive.ts';

export interface TraceRules extends Retention {
  keep: typeof traceKeep.default;
}

export const DEFAULT_TRACE_RULES: TraceRules = traceRulesOf(new Config());

/** While one of its settings is not valid, the trace keeps nothing, and the work that it would describe goes on. */
export function traceRulesOf(config: Config): TraceRules {
  try {
    const limits = { maxBytes: config.get(traceMaxMb) * 2 ** 20, maxDays: config.get(traceMaxDays) };
    return { keep: config.get(traceKeep), ...limits };
  } catch {
    return { ...DEFAULT_TRACE_RULES, keep: 'nothing' };
  }
}
