import { existsSync } from 'node:fs';
import type { Feature } from '../../core/kernel/feature.ts';
import type { PackContext } from '../../core/session/context.ts';
import type { PackCode } from '../../core/session/pack.ts';
import { databasePath } from './location.ts';
import { checkpointDays, settings } from './settings.ts';

/** Each feature loads its work only when there is some, so a hook with nothing to say starts as fast as it can. */
function features(context: PackContext): Feature[] {
  const checkpoint: Feature<'pre-compact' | 'session-end' | 'session-start'> = {
    pack: 'memory',
    name: 'checkpoint',
    order: 40,
    events: ['pre-compact', 'session-end', 'session-start'],
    reads: 'machine',
    async decide(event, { excludes }) {
      // A subagent's hooks name its parent's transcript.
      if (event.origin.agent || context.config.get(checkpointDays) === 0) return undefined;
      if (event.type === 'session-start' && event.source !== 'compact') return undefined;
      return (await import('./checkpoint/decide.ts')).decideCheckpoint(event, context, excludes);
    },
  };
  const recall: Feature<'session-start'> = {
    pack: 'memory',
    name: 'recall',
    order: 41,
    events: ['session-start'],
    reads: 'machine',
    async decide({ source }) {
      if (source === 'resume' || !existsSync(databasePath(context))) return undefined;
      return (await import('./recall.ts')).recallNotes(context, source);
    },
  };
  return [checkpoint, recall];
}

export const pack: PackCode = {
  settings,
  features,
  instructions: 'Use memory_search for past work, and memory_save for facts that should last.',
  tools: async () => (await import('./tools.ts')).tools,
  databases: async (home) => [(await import('./repair.ts')).keptNotes(home)],
  probe: async () => (await import('./probe.ts')).probe,
};
