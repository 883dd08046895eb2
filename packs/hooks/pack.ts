import type { PackCode } from '../../core/packs/pack.ts';
import { filterFeature } from './filter/feature.ts';
import { guardFeature } from './guard/feature.ts';
import { injectFeature } from './inject/feature.ts';
import { settings } from './settings.ts';

export const pack: PackCode = {
  settings,
  features: (context) => [guardFeature(context), filterFeature(context.config), injectFeature(context)],
  replay: async () => ({ alsoRun: ['inject'] }),
  tools: async () => [(await import('../../core/archive/expand-tool.ts')).expandTool],
};
