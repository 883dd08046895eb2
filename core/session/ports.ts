import { injectBudget } from '../config/settings.ts';
import { exclusionsIn } from '../config/switches.ts';
import type { Ports } from '../kernel/dispatch.ts';
import { loadTokenCounter } from '../tokens/count.ts';
import type { PackContext } from './pack.ts';

/** What dispatch gets from a store and the settings. */
export function featurePorts({ store, config }: PackContext): Omit<Ports, 'record'> {
  return {
    elapsed: () => Number(process.hrtime.bigint()) / 1e6,
    archive: (text, { pack, origin, call }) =>
      store().archive.put(Buffer.from(text), { pack, project: origin.project, subject: call.subject, origin }),
    exclusions: ({ session }) => exclusionsIn(config, session),
    injection: () => ({ budget: config.get(injectBudget), loadCounter: loadTokenCounter }),
  };
}
