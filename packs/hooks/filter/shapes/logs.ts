import { errorsWithDetail } from '../error-lines.ts';
import { dropping, type Filter } from '../filter.ts';

const ENTRY = /\d\d:\d\d:\d\d|INFO|DEBUG|TRACE|WARN|"level":|level=/;
/** Ids and numbers vary between like entries. What looks like a failed HTTP status does not count as varying. */
const VARYING = /(?<![\w.:,])([45]\d\d)(?![\w.:])|\b[0-9a-f]{7,}\b|\d+/g;
const FIRST_FEW = 2;
const FEWEST = 10;

export const logs: Filter = {
  name: 'logs',
  summary: 'log entries that differ from others only in times, ids and numbers; the first two and the last stay',
  reads: ['output'],
  apply(lines) {
    if (lines.length <= FEWEST) return undefined;
    const entries = lines.map((line) => line.length > 15 && line.length < 2000 && ENTRY.test(line.slice(0, 90)));
    if (entries.filter(Boolean).length < FEWEST) return undefined;
    const errors = errorsWithDetail(lines);
    const groups = new Map<string, number[]>();
    for (const [at, line] of lines.entries()) {
      // An entry that other lines continue stays with them.
      if (!entries[at] || errors[at] || (lines[at + 1] && !entries[at + 1])) continue;
      const template = line.replace(VARYING, '$1');
      const group = groups.get(template);
      if (group) group.push(at);
      else groups.set(template, [at]);
    }
    const similar = new Uint8Array(lines.length);
    for (const group of groups.values()) for (const at of group.slice(FIRST_FEW, -1)) similar[at] = 1;
    return dropping(lines, 'similar log line', (_, at) => similar[at] === 1, FEWEST);
  },
};
