import { messageOf } from '../../../core/errors.ts';
import type { Feature } from '../../../core/kernel/feature.ts';
import type { PackContext } from '../../../core/session/context.ts';
import { chosenModes } from './modes.ts';

export function injectFeature(context: PackContext): Feature<'session-start' | 'subagent-start'> {
  return {
    pack: 'hooks',
    name: 'inject',
    order: 30,
    events: ['session-start', 'subagent-start'],
    decide(event) {
      // A resumed session still holds what it was given.
      if (event.type === 'session-start' && event.source === 'resume') return undefined;
      const { items, faults } = chosenModes(context);
      if (items.length + faults.length === 0) return undefined;
      const reason = [`modes ${items.map(({ id }) => id).join(', ')}`, ...faults.map(messageOf)].join('; ');
      return { action: 'inject', reason, items };
    },
  };
}
