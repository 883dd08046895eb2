import type { Feature } from '../../../core/kernel/feature.ts';
import type { PackContext } from '../../../core/session/context.ts';

export function archiveFeature(context: PackContext): Feature<'session-start'> {
  return {
    pack: 'compact',
    name: 'archive',
    order: 45,
    events: ['session-start'],
    reads: 'machine',
    async decide({ source, origin }, { excludes }) {
      if (source !== 'compact' && source !== 'resume') return undefined;
      const decision = await (await import('./archive.ts')).archiveTranscript(origin, context, excludes);
      // A fork starts as a resumed session does. It has been told already, and its search has to cover those parts.
      return source === 'compact' ? decision : undefined;
    },
  };
}
