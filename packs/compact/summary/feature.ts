import type { Feature } from '../../../core/kernel/feature.ts';
import type { PackContext } from '../../../core/session/context.ts';
import { hosts } from '../../../hosts/registry.ts';

export function archiveFeature(context: PackContext): Feature<'session-start' | 'pre-compact'> {
  return {
    pack: 'compact',
    name: 'archive',
    order: 45,
    events: ['session-start', 'pre-compact'],
    reads: 'machine',
    async decide(event, { excludes }) {
      // This row tells the host's summary from a fold just before it, since a fold has no such event.
      if (event.type === 'pre-compact') return { action: 'continue', reason: 'a summary follows' };
      const { source, origin } = event;
      if (source !== 'compact' && source !== 'resume') return undefined;
      // With a mod, a fold is a compaction too, and a subagent's hooks name its parent's transcript.
      const hasMod = hosts[origin.host]?.mod !== undefined;
      if (hasMod && (source === 'resume' || origin.agent || context.store().measurements.wasJustFolded(origin)))
        return undefined;
      const decision = await (await import('./archive.ts')).archiveTranscript(origin, context, excludes);
      // A fork starts as a resumed session does. It has been told already, and its search has to cover those parts.
      return source === 'compact' ? decision : undefined;
    },
  };
}
