import type { PackCode } from '../../core/packs/pack.ts';
import { filterFeature } from './filter/feature.ts';
import { settings } from './settings.ts';

export const pack: PackCode = {
  settings,
  features: ({ config }) => [filterFeature(config)],
  tools: async () => [(await import('../../core/archive/expand-tool.ts')).expandTool],
};
