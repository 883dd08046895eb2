import { extname } from 'node:path';
import * as v from 'valibot';
import { checked, jobOf, type RepoOptions } from '../options.ts';
import { outputFile } from '../output/write.ts';
import type { Inventory } from '../receipts/inventory.ts';
import { FORMATS } from './formats.ts';
import { groupsOf, scan, totalsOf } from './scan.ts';

type Format = keyof typeof FORMATS;

export interface ExportOptions extends RepoOptions {
  /** Default: by the extension of `out`, else `jsonl`. */
  format?: Format;
  /** A file for the text. */
  out?: string;
}

const BY_EXTENSION: Record<string, Format> = { '.json': 'json', '.csv': 'csv', '.md': 'markdown' };

/** The full inventory, as data and as text in `format`. */
export async function repoExport(options: ExportOptions): Promise<{ inventory: Inventory; text: string }> {
  const job = jobOf(options);
  const implied = BY_EXTENSION[extname(job.out ?? '').toLowerCase()] ?? 'jsonl';
  const { format = implied } = checked(options, { format: v.optional(v.picklist(Object.keys(FORMATS) as Format[])) });
  const output = outputFile(job);
  const { files, excluded, warnings } = await scan(job, output?.within);
  const inventory: Inventory = {
    schemaVersion: 1,
    receipt: 'inventory',
    encoding: job.encoding,
    scope: job.scope,
    totals: totalsOf(files),
    languages: groupsOf(files, 'language'),
    kinds: groupsOf(files, 'kind'),
    modules: groupsOf(files, 'module'),
    files,
    excluded,
    warnings,
  };
  const text = FORMATS[format](inventory);
  output?.write(text);
  return { inventory, text };
}
