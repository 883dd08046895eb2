import type { PackCode } from '../../core/session/pack.ts';
import { deferEnabled, settings } from './settings.ts';

export const pack: PackCode = {
  settings,
  features: () => [],
  instructions: 'If earlier work is missing, search it with expand.',
  tools: async () => [(await import('../../core/session/expand-tool.ts')).expandTool],
  probe: async () => (await import('./probe.ts')).probe,
  fold: async (context) => (await import('./policy.ts')).foldPolicy(context),
  async prepare({ home, host, config }) {
    if (host && config.get(deferEnabled))
      await (await import('./defer.ts')).chooseDeferredTools(home, host, process.env);
  },
  findings: async ({ home }) => (await import('./refusals.ts')).refusalFindings(home),
};
