import type { PackCode } from '../../core/session/pack.ts';
import { settings } from './settings.ts';

export const pack: PackCode = {
  settings,
  features: () => [],
  instructions: 'If earlier work is missing, search it with expand.',
  tools: async () => [(await import('../../core/session/expand-tool.ts')).expandTool],
  probe: async () => ({ prove: (await import('../../core/session/probe.ts')).proveExpand }),
  fold: async (context) => (await import('./policy.ts')).foldPolicy(context),
};
