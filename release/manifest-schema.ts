// Writes docs/plugin.schema.json from the schema that the installer checks manifests with.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { ROOT } from '../build/project.ts';
import { ManifestSchema } from '../core/installation/manifest.ts';

export const SCHEMA_FILE: string = join(ROOT, 'docs', 'plugin.schema.json');

export function manifestJsonSchema(): object {
  return { title: "A pack's plugin.json", ...toJsonSchema(ManifestSchema) };
}

if (import.meta.main) writeFileSync(SCHEMA_FILE, `${JSON.stringify(manifestJsonSchema(), null, 2)}\n`);
