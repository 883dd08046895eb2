import type { Outcome } from '../kernel/dispatch.ts';
import type { Feature } from '../kernel/feature.ts';
import { byteLength, counted } from '../kernel/text.ts';
import { endsWithin, NOTICE_ROOM } from './bound.ts';
import type { CallStep, Envelope } from './envelope.ts';
import type { Filter } from './hooks.ts';
import { EXPAND } from './originals.ts';

const PACK = 'dispatcher';

export type Delivered = Pick<Envelope, 'text' | 'originalBytes' | 'archiveId'>;

/** The last two features of a result: the filter, and then the bound. */
export function shorteningFeatures(filter: Filter | undefined, maxBytes: number): Feature<'tool-result'>[] {
  const last = { pack: PACK, order: Number.MAX_SAFE_INTEGER, events: ['tool-result'] } as const;
  /** What the filter adds to the notice. */
  let noted = 0;
  return [
    {
      ...last,
      name: 'filter',
      decide({ call: { name, kind, subject }, result: { text, failed } }) {
        const shortened = name === EXPAND ? undefined : filter?.({ text, failed, kind, name, subject });
        if (!shortened) return undefined;
        const { omitted, reason = '' } = shortened;
        noted = byteLength(omitted) + 1;
        return { action: 'replace', reason, omitted, text: shortened.text.toWellFormed() };
      },
    },
    {
      ...last,
      name: 'bound',
      decide({ result: { text } }) {
        const room = maxBytes - NOTICE_ROOM - noted;
        if (byteLength(text) <= (noted > 0 ? room : maxBytes)) return undefined;
        return { action: 'replace', reason: `over ${counted(maxBytes, 'byte')}`, ...endsWithin(text, room) };
      },
    },
  ];
}

export function shorteningSteps({ rows }: Outcome): CallStep[] {
  return rows.flatMap(({ pack, feature: by, action, reason }) =>
    pack === PACK
      ? { by, phase: 'after', action: action === 'replace' || action === 'error' ? action : 'continue', reason }
      : [],
  );
}

export function deliveredOf(text: string, outcome: Outcome, maxBytes: number): Delivered {
  const { rows, rewritten = text, replacement = rewritten } = outcome;
  const originalBytes = byteLength(rewritten);
  const archiveId = rows.findLast((row) => row.archiveId)?.archiveId;
  if (byteLength(replacement) <= maxBytes) return { text: replacement, originalBytes, archiveId };
  // The archive has failed. The bound holds all the same.
  const cut = endsWithin(rewritten, maxBytes - NOTICE_ROOM);
  return { text: `${cut.text}\n[toolkit: left out ${cut.omitted}, which could not be archived]`, originalBytes };
}
