import { counted } from '../../../core/kernel/text.ts';
import type { Filter } from './filter.ts';

export const repeats: Filter = {
  name: 'repeats',
  apply(lines) {
    const kept: string[] = [];
    let dropped = 0;
    for (let start = 0, end = 1; start < lines.length; start = end++) {
      const line = lines[start] ?? '';
      while (lines[end] === line) end++;
      const more = end - start - 1;
      const mark = `[repeated ${counted(more, 'more time')}]`;
      const pays = more * (line.length + 1) > 2 * mark.length;
      kept.push(...(pays ? [line, mark] : lines.slice(start, end)));
      if (pays) dropped += more;
    }
    return dropped > 0 ? { lines: kept, omitted: counted(dropped, 'repeated line') } : undefined;
  },
};
