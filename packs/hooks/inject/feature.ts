import { messageOf } from '../../../core/errors.ts';
import type { Feature } from '../../../core/kernel/feature.ts';
import type { PackContext } from '../../../core/packs/pack.ts';
import { injectModes } from '../settings.ts';
import { readMode } from './modes.ts';

const PRIORITY = 80;

export function injectFeature({ home, config }: PackContext): Feature<'session-start' | 'subagent-start'> {
  return {
    pack: 'hooks',
    name: 'inject',
    order: 30,
    events: ['session-start', 'subagent-start'],
    decide(event) {
      const names = [...new Set(config.get(injectModes))];
      // A resumed session still holds what it was given.
      if (names.length === 0 || (event.type === 'session-start' && event.source === 'resume')) return undefined;
      const faults: string[] = [];
      const items = names.flatMap((id, at) => {
        try {
          return { id, priority: PRIORITY - at / names.length, text: readMode(home, id) };
        } catch (error) {
          faults.push(messageOf(error));
          return [];
        }
      });
      return { action: 'inject', reason: [`modes ${names.join(', ')}`, ...faults].join('; '), items };
    },
  };
}
