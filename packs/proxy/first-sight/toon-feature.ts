import type { Feature } from '../../../core/kernel/feature.ts';
import { PACK } from '../name.ts';

const MIN_LENGTH = 400;
/** Edits quote a file as it was read, so what may be a file's content keeps its syntax. */
const SHOWS_FILE = /(?:^|[\s;&|(])(?:cat|head|tail|sed|less|type|Get-Content|git show)\s/;

export const toonFeature: Feature<'tool-result'> = {
  pack: PACK,
  name: 'toon',
  // Before the filters, which would cut the table that this can keep whole.
  order: 15,
  events: ['tool-result'],
  async decide({ call, result }) {
    if (call.kind === 'read' || result.text.length < MIN_LENGTH || !/^\s*[[{]/.test(result.text)) return undefined;
    if (call.kind === 'shell' && SHOWS_FILE.test(call.subject)) return undefined;
    const text = (await import('./toon.ts')).asToon(result.text);
    if (text === undefined) return { action: 'continue', reason: 'not a flat table' };
    return { action: 'replace', reason: 'flat table', text, omitted: 'the JSON syntax (this is TOON)' };
  },
};
