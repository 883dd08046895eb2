import { UsageError } from '../core/errors.ts';
import { runningTarget, TARGETS, type Target } from '../core/system/targets.ts';
import { listed } from './script.ts';

/** The targets that a flag names, in their fixed order. */
export function targetsNamed(values: readonly string[] | undefined): Target[] {
  const names = listed(values).flatMap((name) => (name === 'all' ? TARGETS : name === 'host' ? runningTarget() : name));
  const unknown = names.find((name) => !TARGETS.some((target) => target === name));
  if (unknown !== undefined)
    throw new UsageError(`There is no target "${unknown}".`, { next: `Use host, all, or ${TARGETS.join(', ')}.` });
  return TARGETS.filter((target) => names.includes(target));
}
