import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { decodeText } from '../../../core/text/decode.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { fields } from '../../../core/transcripts/fields.ts';
import type { TranscriptReader } from '../../../core/transcripts/reader.ts';
import { PACKED_COLUMNS, pack, unpack } from './packed.ts';

const FORMAT = 'toolkit-usage';
const VERSION = 1;
const DIGESTED = /^project-[0-9a-f]{8}$/;

/** Counts and the providers' opaque ids. Each request keeps its row, since only that lets overlapping exports merge. */
export function exportOf<S extends object>(requests: readonly RequestEvent[], summary: S): S {
  const groups = pack(requests).map((group) => ({ ...group, project: projectDigest(group.project) }));
  return { format: FORMAT, schemaVersion: VERSION, ...summary, columns: PACKED_COLUMNS, groups };
}

export function projectDigest(project: string): string {
  return DIGESTED.test(project) ? project : `project-${createHash('sha256').update(project).digest('hex').slice(0, 8)}`;
}

export const exportReader: TranscriptReader = {
  locate: () => [],
  endings: ['.json', '.jsonl'],
  recognises: (head) => new RegExp(`"format"\\s*:\\s*"${FORMAT}"`).test(head.replaceAll('\0', '')),
  read(path, { skip } = {}) {
    const { schemaVersion, groups } = fields(JSON.parse(decodeText(readFileSync(path))));
    if (typeof schemaVersion !== 'number' || !Array.isArray(groups))
      throw new Error('an export whose schemaVersion or groups were changed; export it again');
    if (schemaVersion !== VERSION) throw new Error('an export from a newer toolkit; update this one');
    return unpack(groups, () => skip?.('a row of the export with no id or time'));
  },
};
