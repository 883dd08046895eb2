import { join } from 'node:path';
import * as v from 'valibot';
import { readIfPresent } from '../core/system/files/read.ts';
import { validateJson } from '../core/text/validate.ts';
import { ROOT } from './project.ts';

/** A pack's `vendored.json`: for each npm package, the files of it that the pack ships. */
const VendoredSchema = v.record(v.string(), v.array(v.string()));

export interface VendoredFile {
  /** The npm package, which the release's notices have to name. */
  package: string;
  /** Where the file is in this checkout. */
  source: string;
  /** Where it is in the pack's archive. */
  path: string;
}

/** The files of node_modules that go into a pack's archive, as `vendor/<package>/<file>`. They are not committed. */
export function vendoredFiles(pack: string): VendoredFile[] {
  const list = join(ROOT, 'packs', pack, 'vendored.json');
  const packages = validateJson(VendoredSchema, readIfPresent(list)?.toString() ?? '{}', list);
  return Object.entries(packages).flatMap(([name, files]) =>
    files.map((file) => ({
      package: name,
      source: join(ROOT, 'node_modules', name, file),
      path: `vendor/${name.replace(/^@/, '')}/${file}`,
    })),
  );
}
