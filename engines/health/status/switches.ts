import { exclusionsIn, filterEnabled, whyOff } from '../../../core/config/switches.ts';
import { messageOf, nextStepFor } from '../../../core/errors.ts';
import { expandTool } from '../../../core/session/expand-tool.ts';
import type { Finding, PackCode } from '../../../core/session/pack.ts';
import type { PackSession } from '../../../core/session/session.ts';

/** The switch that stops a pack here, if one does. */
export async function switchFindings(name: string, pack: PackCode, { context, env }: PackSession): Promise<Finding[]> {
  const stop = (reason: string, step: string | undefined): Finding[] => [{ reason, step, stops: true }];
  const off = whyOff(context.config, name);
  if (off) return stop(`it is switched off: ${off}`, 'To use it again, remove that setting.');
  // Only a pack that shortens results has nothing left to do when every call is excluded.
  if (!(await pack.tools()).includes(expandTool)) return [];
  if (env.TOOLKIT_RAW === '1') return stop('filtering is switched off by TOOLKIT_RAW', 'To filter again, unset it.');
  try {
    if (!exclusionsIn(context.config, '').all) return [];
  } catch (error) {
    return stop(`every call is excluded, since ${messageOf(error).replace(/\.$/, '')}`, nextStepFor(error));
  }
  const { from } = context.config.explain(filterEnabled);
  return stop(`filtering is switched off by ${from}`, `To filter again, remove ${filterEnabled.key} there.`);
}
