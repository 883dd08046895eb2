import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { covers, type Edit } from '../../core/edits/edit.ts';
import { digestOf } from '../../core/system/files/digest.ts';
import { isTable } from '../../core/text/table.ts';
import { hooksIn, type PlacedHook } from '../common/hook-groups.ts';
import { readLayers } from '../common/layers.ts';
import type { CodexSettings } from './settings.ts';

/** Codex runs a hook only once the user has trusted it, and says nothing otherwise. We only read those records. */

function sorted(_key: string, value: unknown): unknown {
  return isTable(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** Codex hashes the hook with its defaults filled in, alone in its group, as JSON with sorted keys. */
function hashOf(event: string, { hook, matcher }: PlacedHook): string {
  const hooks = [hook.type === 'command' ? { async: false, ...hook } : hook];
  return `sha256:${digestOf(JSON.stringify({ event_name: event, matcher, hooks }, sorted)).sha256}`;
}

/** The events of those `edits` to the hooks file whose hook Codex would skip. */
export function skippedHooks(file: string, edits: readonly Edit[], user: CodexSettings | undefined): string[] {
  const [config] = readLayers([file], JSON.parse, v.looseObject({}));
  // Codex resolves links in its own folder's path.
  const names = [file, ...(existsSync(file) ? [join(realpathSync(dirname(file)), basename(file))] : [])];
  const runs = (event: string, placed: PlacedHook): boolean =>
    names.some((name) => {
      const record = user?.hooks?.state?.[[name, event, ...placed.position].join(':')];
      return record?.enabled !== false && record?.trusted_hash === hashOf(event, placed);
    });
  return edits
    .filter((edit) => edit.file === file)
    .flatMap(({ path: [, event = ''], identity }) => {
      const ours = hooksIn(config, event).filter(({ hook }) => covers(hook, identity));
      const key = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
      return ours.some((placed) => runs(key, placed)) ? [] : event;
    });
}
