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
      if (source !== 'compact') return undefined;
      return (await import('./archive.ts')).archiveTranscript(origin, context, excludes);
    },
  };
}
