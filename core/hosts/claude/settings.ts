import { join } from 'node:path';
import * as v from 'valibot';
import { decodeText, readIfPresent } from '../../files/read.ts';
import { SERVER_NAME } from '../../mcp/tool.ts';
import { managedSettingsFile } from './paths.ts';

const rules = v.fallback(v.array(v.unknown()), []);

const SettingsSchema = v.object({
  disableAllHooks: v.fallback(v.optional(v.boolean()), undefined),
  allowManagedHooksOnly: v.fallback(v.optional(v.boolean()), undefined),
  permissions: v.fallback(v.object({ deny: rules }), { deny: [] }),
});

export interface Layer {
  scope: 'managed' | 'local' | 'project' | 'user';
  path: string;
}

export type Settings = Layer & v.InferOutput<typeof SettingsSchema>;

export function localSettingsFile(project: string): string {
  return join(project, '.claude', 'settings.local.json');
}

/** Strongest first. */
export function layersFor(userSettings: string, project: string): Layer[] {
  const layers: Layer[] = [
    { scope: 'managed', path: managedSettingsFile() },
    { scope: 'local', path: localSettingsFile(project) },
    { scope: 'project', path: join(project, '.claude', 'settings.json') },
  ];
  // In the home directory, the project's file is the user's.
  return [...layers.filter(({ path }) => path !== userSettings), { scope: 'user', path: userSettings }];
}

/** A file that cannot be read counts for nothing, as it does for the host. */
export function readSettings(layers: readonly Layer[]): Settings[] {
  return layers.flatMap((layer) => {
    try {
      const bytes = readIfPresent(layer.path);
      return bytes ? { ...layer, ...v.parse(SettingsSchema, JSON.parse(decodeText(bytes))) } : [];
    } catch {
      return [];
    }
  });
}

export function ruleFor(tool: string): string {
  return `mcp__${SERVER_NAME}__${tool}`;
}

/** The deny rule that takes one of our tools from the model, if there is one. */
export function denialOf(tool: string, settings: readonly Settings[]): { rule: string; path: string } | undefined {
  const denies = (rule: string): boolean =>
    rule === `mcp__${SERVER_NAME}` ||
    rule === ruleFor(tool) ||
    (rule.endsWith('*') && ruleFor(tool).startsWith(rule.slice(0, -1)));
  for (const { path, permissions } of settings) {
    const rule = permissions.deny.filter((entry) => typeof entry === 'string').find(denies);
    if (rule) return { rule, path };
  }
  return undefined;
}
