import type { PackCode } from '../../core/session/pack.ts';
import { hintFeature } from './hint.ts';
import { settings } from './settings.ts';

export const pack: PackCode = {
  settings,
  features: (context) => [hintFeature(context)],
  instructions: 'Find code with context before reading files.',
  tools: async () => (await import('./tools.ts')).tools,
  async prepare(context) {
    (await import('./tools.ts')).record(context);
    await (await import('./serving.ts')).indexAhead(context);
  },
  databases: async (home, project) => (await import('./index/database.ts')).keptIndexes(home, project),
  notes: async (context) => (await import('./usage.ts')).usageNotes(context),
  probe: async () => (await import('./probe.ts')).probe,
};
