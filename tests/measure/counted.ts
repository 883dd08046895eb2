import { join } from 'node:path';
import { expect } from 'vitest';
import { statsReport } from '../../cli/views/usage/reports.ts';
import { exportFor } from '../../engines/usage/stats/exporting.ts';
import { scopeIn } from './scope.ts';
import { scratchFolder } from './transcripts.ts';

export async function report(folder, options = {}) {
  const scope = await scopeIn(folder, options);
  const { json, lines } = await statsReport(scope, { by: 'session', ...options });
  const requests = Object.fromEntries(json.rows.map((row) => [row.key, row.requests]));
  const skips = scope.sources.skips.list();
  const skipped = skips.map(({ reason }) => reason);
  return { ...json, ...json.totals, by: requests, text: lines.join(' '), skips, skipped };
}

/** Also checks that the ledger, and an export alone or beside its transcripts, give the same totals. */
export async function count(files, options = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) folder.write(`in/${name}`, content);
  const path = [join(folder.root, 'in')];
  const first = await report(folder, { path, ...options });
  const exported = folder.write('export.json', JSON.stringify(exportFor(await scopeIn(folder, { path }))));
  for (const again of [path, [exported], [exported, ...path]])
    expect((await report(folder, { path: again })).totals).toEqual(first.totals);
  return first;
}
