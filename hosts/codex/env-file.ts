import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';
import type { Env } from '../../core/system/home.ts';
import { readLayers } from '../common/layers.ts';
import { LOOPBACK } from '../common/network.ts';

/** Codex has no setting for a certificate or for `NO_PROXY`, but it loads `.env` beside its config over the shell's. */

export const CA_FILE = 'SSL_CERT_FILE';
/** Tells a hook that its session was started with these lines. */
export const ROUTED = 'ROUTED_THROUGH_TOOLKIT';
export const MARK = " # toolkit's proxy";

const VariablesSchema = v.pipe(
  v.record(v.string(), v.string()),
  v.transform((variables) => ({ variables })),
);

export function envFile(config: string): string {
  return join(dirname(config), '.env');
}

/** What the user has put in that file. */
export function ownVariables(config: string): Env {
  const withoutOurs = (text: string): string => text.replaceAll(new RegExp(`^.*${MARK}$`, 'gm'), '');
  return readLayers([envFile(config)], (text) => parseEnv(withoutOurs(text)), VariablesSchema)[0]?.variables ?? {};
}

/** The last line for a name wins, so the user's own lines stay as they are. */
export function envEdits(config: string, trustFile: string | undefined): Edit[] {
  const line = (name: string, value: string, purpose: string): Edit => ({
    file: envFile(config),
    format: 'lines',
    label: `${name}, ${purpose}`,
    op: 'append',
    path: [],
    value: `${name}="${value}"${MARK}`,
    ours: {},
  });
  const trust = trustFile?.replaceAll(/[\\"$]/g, '\\$&');
  return [
    ...(trust ? [line(CA_FILE, trust, "with the proxy's certificate")] : []),
    // Codex fills these in at each start, so a corporate proxy that comes later is spared too.
    line('NO_PROXY', `${LOOPBACK},\${NO_PROXY},\${no_proxy}`, `with ${LOOPBACK}`),
    line(ROUTED, '1', 'for our hooks'),
  ];
}
