import type { PackCode } from '../../core/session/pack.ts';
import { deferEnabled, foldHoldout, settings } from './settings.ts';
import { archiveFeature } from './summary/feature.ts';

export const pack: PackCode = {
  settings,
  features: (context) => [archiveFeature(context)],
  instructions: 'If earlier work is missing, search it with expand.',
  tools: async () => [(await import('../../core/session/expand-tool.ts')).expandTool],
  probe: async () => (await import('./probe.ts')).probe,
  async fold(context) {
    const [{ foldPolicy }, { withHoldout }] = await Promise.all([import('./policy.ts'), import('./holdout.ts')]);
    return withHoldout(foldPolicy(context), context);
  },
  holdouts: [foldHoldout],
  replay: async (context) => ({ fold: (await import('./replay.ts')).replayFold(context) }),
  async prepare({ home, host, config }) {
    if (host && config.get(deferEnabled))
      await (await import('./defer.ts')).chooseDeferredTools(home, host, process.env);
  },
  findings: async ({ home }) => (await import('./refusals.ts')).refusalFindings(home),
};
