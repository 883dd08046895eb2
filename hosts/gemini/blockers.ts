import { dirname, join, sep } from 'node:path';
import { parse, stripComments } from 'jsonc-parser';
import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import { lenient } from '../../core/text/validate.ts';
import { ASK_ADMINISTRATOR, readLayers } from '../common/layers.ts';
import { unreadable } from '../common/unreadable.ts';
import type { Blocker } from '../host.ts';
import { type GeminiPaths, settingsIn, systemSettings, trustedFoldersFile } from './paths.ts';
import { type GeminiSettings, readSettings } from './settings.ts';
import { whyWithheld } from './tool-access.ts';

export function blockers({ settings, userDir }: GeminiPaths, project: string): Blocker[] {
  const layers = readSettings(userDir, project);
  return [
    unreadable(settings, (text) => JSON.parse(stripComments(text, ' '))),
    distrusted(userDir, project, layers),
    hooksOff(userDir, layers),
    ourHooksOff(layers),
    serverOff(userDir),
    toolWithheld(userDir, layers, project),
  ].filter((blocker) => blocker !== undefined);
}

/** In a folder that it has no record of, Gemini CLI asks when it starts. So only a "no" is in the way. */
function distrusted(userDir: string, project: string, layers: readonly GeminiSettings[]): Blocker | undefined {
  if (layers.some(({ security }) => security?.folderTrust?.enabled === false)) return undefined;
  const [{ path, ...rules } = { path: '' }] = readLayers(
    [trustedFoldersFile(userDir)],
    parse,
    v.record(v.string(), v.string()),
  );
  const [nearest] = Object.entries(rules)
    .filter(([folder, level]) =>
      `${project}${sep}`.startsWith(join(level === 'TRUST_PARENT' ? dirname(folder) : folder, sep)),
    )
    .sort(([a], [b]) => b.length - a.length);
  if (nearest?.[1] !== 'DO_NOT_TRUST') return undefined;
  const reason = `${path} marks ${nearest[0]} as untrusted, so no hook or server runs there`;
  return { reason, step: 'If you trust it, run /permissions in Gemini CLI.' };
}

function hooksOff(userDir: string, layers: readonly GeminiSettings[]): Blocker | undefined {
  const deciding = layers.find(({ hooksConfig }) => hooksConfig?.enabled !== undefined);
  if (deciding?.hooksConfig?.enabled !== false) return undefined;
  const file = deciding.path;
  const blocker = { concerns: 'hooks', reason: `hooksConfig.enabled is false in ${file}` } as const;
  if (file === systemSettings().over) return { ...blocker, step: ASK_ADMINISTRATOR };
  // A project's file may be committed.
  if (file !== settingsIn(userDir)) return { ...blocker, step: 'Set it to true.' };
  const label = 'hooksConfig.enabled: true, which turns on your other hooks too';
  const lift: Edit = { file, format: 'jsonc', label, op: 'set', path: ['hooksConfig', 'enabled'], value: true };
  return { ...blocker, lift };
}

function ourHooksOff(layers: readonly GeminiSettings[]): Blocker | undefined {
  const layer = layers.find(({ hooksConfig }) => hooksConfig?.disabled?.includes(SERVER_NAME));
  const step = `Run /hooks enable ${SERVER_NAME} in Gemini CLI.`;
  return layer && { concerns: 'hooks', reason: `our hooks are disabled in ${layer.path}`, step };
}

const EnablementSchema = v.object({ [SERVER_NAME]: lenient(v.object({ enabled: v.boolean() })) });

function serverOff(userDir: string): Blocker | undefined {
  const [file] = readLayers([join(userDir, 'mcp-server-enablement.json')], parse, EnablementSchema);
  if (file?.[SERVER_NAME]?.enabled !== false) return undefined;
  return { concerns: 'tools', reason: 'the MCP server is disabled', step: `Run: gemini mcp enable ${SERVER_NAME}` };
}

function toolWithheld(userDir: string, layers: readonly GeminiSettings[], project: string): Blocker | undefined {
  const cause = whyWithheld(userDir, layers, project);
  if (!cause) return undefined;
  const reason = `${cause} keeps read_file or expand from running unasked, so nothing is shortened`;
  return { concerns: 'expand', reason, step: 'Exempt those two tools from it.' };
}
