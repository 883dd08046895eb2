import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import { lenient } from '../../core/text/validate.ts';
import { readLayers } from '../common/layers.ts';
import type { Blocker } from '../host.ts';
import { configLayers, type OpenCodePaths } from './paths.ts';
import { type PermissionRule, ruleOn } from './permission.ts';

const SettingsSchema = v.object({
  mcp: lenient(v.record(v.string(), lenient(v.object({ enabled: lenient(v.boolean()) })))),
  tools: lenient(v.record(v.string(), v.unknown())),
  permission: lenient(v.union([v.string(), v.record(v.string(), v.unknown())])),
});

type Settings = v.InferOutput<typeof SettingsSchema> & { path: string };

export function blockers(paths: OpenCodePaths, project: string): Blocker[] {
  const layers = readLayers(configLayers(process.env, project, paths.config), parse, SettingsSchema);
  return [serverOff(layers), expandWithheld(layers)].filter((blocker) => blocker !== undefined);
}

function serverOff(layers: readonly Settings[]): Blocker | undefined {
  const deciding = layers.find(({ mcp }) => mcp?.[SERVER_NAME]?.enabled !== undefined);
  if (deciding?.mcp?.[SERVER_NAME]?.enabled !== false) return undefined;
  const step = `Remove "enabled": false from mcp.${SERVER_NAME}.`;
  return { concerns: 'tools', reason: `the MCP server is disabled in ${deciding.path}`, step };
}

function rulesOf({ tools = {}, permission = {}, path }: Settings): (PermissionRule & { path: string })[] {
  const switches = Object.entries(tools).map(([name, on]) => [name, on ? 'allow' : 'deny']);
  const actions = Object.entries(typeof permission === 'string' ? { '*': permission } : permission);
  return [...switches, ...actions].flatMap(([name, action]) =>
    typeof action === 'string' ? { permission: String(name), pattern: '*', action, path } : [],
  );
}

function expandWithheld(layers: readonly Settings[]): Blocker | undefined {
  const rule = ruleOn('expand', layers.toReversed().flatMap(rulesOf));
  // The plugin exempts our tools from a blanket "ask".
  if (!rule || rule.action === 'allow' || (rule.action === 'ask' && rule.permission === '*')) return undefined;
  return {
    concerns: 'expand',
    reason: `the rule "${rule.permission}": "${rule.action}" in ${rule.path} covers the expand tool, so nothing is shortened`,
    step: `Add "${SERVER_NAME}_expand": "allow" after it, under "permission".`,
  };
}
