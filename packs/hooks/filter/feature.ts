import type { Config } from '../../../core/config/config.ts';
import type { Feature } from '../../../core/kernel/feature.ts';
import { maxBytes } from '../settings.ts';
import { showsFileContent } from './file-content.ts';
import { shorten } from './shorten.ts';

const SMALL_OUTPUT = 400;

export function filterFeature(config: Config): Feature<'tool-result'> {
  const limit = config.get(maxBytes);
  return {
    pack: 'hooks',
    name: 'filter',
    order: 20,
    events: ['tool-result'],
    decide({ call, result }) {
      if (call.kind !== 'shell') return undefined;
      if (result.text.length < SMALL_OUTPUT) return { action: 'continue', reason: 'small' };
      if (showsFileContent(call.subject, result.text)) return { action: 'continue', reason: 'file content' };
      const { text, fired, omitted } = shorten(result.text, Math.min(limit, result.hostBytes ?? limit));
      if (fired.length === 0) return { action: 'continue', reason: 'no filter applies' };
      return { action: 'replace', reason: fired.join(), text, omitted: omitted.join(', ') };
    },
  };
}
