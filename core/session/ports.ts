import { injectBudget } from '../config/settings.ts';
import { exclusionsIn } from '../config/switches.ts';
import type { Ports } from '../kernel/dispatch.ts';
import type { HistoryPorts } from '../kernel/edit-history.ts';
import { loadTokenCounter } from '../tokens/count.ts';
import type { PackContext } from './context.ts';
import { recordChanges } from './recording.ts';

const elapsed = (): number => Number(process.hrtime.bigint()) / 1e6;

/** What dispatch gets from a store and the settings. */
export function featurePorts({ store, config }: PackContext): Omit<Ports, 'record'> {
  return {
    elapsed,
    archive: (text, { pack, origin, call }) =>
      store().archive.put(Buffer.from(text), { pack, project: origin.project, subject: call.subject, origin }),
    exclusions: ({ session }) => exclusionsIn(config, session),
    injection: () => ({ budget: config.get(injectBudget), loadCounter: loadTokenCounter }),
  };
}

/** What an edit of a history gets from a store. */
export function storedHistoryPorts({ store, project }: PackContext): HistoryPorts {
  return {
    elapsed,
    idOf: (content) => store().archive.idOf(Buffer.from(content)),
    recall(id) {
      const lookup = store().archive.get(id, project);
      return lookup.state === 'found' ? lookup.content : undefined;
    },
    archive(entries, { pack, origin }) {
      const { archive, sessionState } = store();
      const retention = archive.retention();
      archive.durably(() => {
        for (const { id, content, subject, isOwed } of entries) {
          const owner = { pack, project: origin.project, subject, origin, isOwed };
          const stored = archive.put(Buffer.from(content), owner, retention);
          if (stored !== id) throw new Error(`another original has taken the id ${id}`);
        }
        // Other packs must not go on pointing at results that are about to leave the context.
        const onlyRenews = entries.length > 0 && entries.every(({ isOwed }) => isOwed);
        if (!onlyRenews) sessionState.clear(origin);
      });
    },
    record: (event, changes) => recordChanges(store(), event, changes),
  };
}
