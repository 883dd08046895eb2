import { messageOf } from '../../core/errors.ts';
import { Delivery } from '../../core/kernel/delivery.ts';
import type { ToolCall } from '../../core/kernel/events.ts';
import { byteLength, counted } from '../../core/kernel/text.ts';
import { EXPAND } from '../../core/text/expand-page.ts';
import { type Archive, keepIn } from './archive.ts';
import { endsWithin, NOTICE_ROOM } from './bound.ts';
import type { CallStep, Envelope } from './envelope.ts';
import type { Filter, Result, Shortened } from './hooks.ts';

const ORIGIN = { host: 'library', session: '', project: '' };

export interface ShorteningRules {
  filter: Filter | undefined;
  archive: Archive;
  maxBytes: number;
}

/** Applies the filter, and then the bound. The kernel's `Delivery` archives the original and writes the notice. */
export function shorten(
  call: ToolCall,
  result: Result,
  { filter, archive, maxBytes }: ShorteningRules,
): Pick<Envelope, 'text' | 'originalBytes' | 'archiveId' | 'steps'> {
  const delivery = new Delivery({ type: 'tool-result', origin: ORIGIN, call, result }, (text) => keepIn(archive, text));
  const steps: CallStep[] = [];
  let archiveId: string | undefined;

  /** Returns the change if it was made. */
  function attempt(by: string, propose: () => Shortened | undefined): Shortened | undefined {
    const note = (action: CallStep['action'], reason = ''): void =>
      void steps.push({ by, phase: 'after', action, reason });
    try {
      const change = propose();
      if (!change) return undefined;
      const id = delivery.replace('dispatcher', { ...change, text: change.text.toWellFormed() });
      if (id) note('replace', change.reason);
      else note('continue', 'would not shrink by more than its notice');
      archiveId ??= id;
      return id ? change : undefined;
    } catch (error) {
      note('error', messageOf(error));
      return undefined;
    }
  }

  const { name, kind, subject } = call;
  const filtered = name === EXPAND ? undefined : attempt('filter', () => filter?.({ ...result, kind, name, subject }));
  attempt('bound', () => {
    if (delivery.bytes <= maxBytes) return undefined;
    // The notice will also name what the filter left out.
    const room = maxBytes - NOTICE_ROOM - byteLength(filtered?.omitted ?? '');
    return { reason: `over ${counted(maxBytes, 'byte')}`, ...endsWithin(delivery.current.result.text, room) };
  });

  const { replacement = result.text, originalBytes } = delivery;
  if (delivery.bytes <= maxBytes) return { text: replacement, originalBytes, archiveId, steps };
  // The archive has failed. The bound holds all the same.
  const cut = endsWithin(result.text, maxBytes - NOTICE_ROOM);
  return { text: `${cut.text}\n[toolkit: left out ${cut.omitted}, which could not be archived]`, originalBytes, steps };
}
