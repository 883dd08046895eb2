import type { Home } from '../../core/system/home.ts';
import { redactData } from '../../core/text/secrets/redact.ts';
import { packLoaders } from '../../packs/registry.ts';
import type { RunRecord } from './record.ts';
import { replayRecord } from './runner.ts';

/**
 * A record is made to be passed on, so likely secrets go. An event that held one expects what its redacted input
 * gives: the recorded sizes and ids no longer fit, and the recorded text may hold part of a secret that a filter cut.
 */
export async function withoutSecrets(record: RunRecord, home: Home): Promise<{ record: RunRecord; found: string[] }> {
  const found: string[] = [];
  const files = redactData(record.files, found);
  const changesAll = found.length > 0;
  const changed = new Set<number>();
  const entries = record.entries.map((entry) => {
    if (entry.kind === 'turn') return entry;
    const before = found.length;
    const { expected, ...input } = entry;
    const redacted = redactData(input, found);
    if (changesAll || found.length > before) changed.add(entry.id);
    return { ...redacted, expected };
  });
  const redacted = { ...record, files, entries };
  const replayed = changed.size > 0 ? (await replayRecord(redacted, packLoaders, home)).updated.entries : [];
  const settled = entries.map((entry, at) => {
    const chosen = (changed.has(entry.id) && replayed[at]) || entry;
    return chosen.kind === 'turn' ? chosen : { ...chosen, expected: redactData(chosen.expected, found) };
  });
  return { record: { ...redacted, entries: settled }, found };
}
