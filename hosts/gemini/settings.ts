import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import { lenient } from '../../core/text/validate.ts';
import { names, readLayers } from '../common/layers.ts';
import { settingsIn, systemSettings } from './paths.ts';

const SettingsSchema = v.object({
  hooksConfig: lenient(v.object({ enabled: lenient(v.boolean()), disabled: names })),
  tools: lenient(v.object({ core: names, exclude: names, confirmationRequired: names })),
  mcp: lenient(v.object({ allowed: names, excluded: names })),
  mcpServers: lenient(v.record(v.string(), lenient(v.object({ includeTools: names, excludeTools: names })))),
  policyPaths: names,
  adminPolicyPaths: names,
  context: lenient(
    v.object({
      fileFiltering: lenient(v.object({ respectGitIgnore: lenient(v.boolean()), customIgnoreFilePaths: names })),
    }),
  ),
  security: lenient(v.object({ folderTrust: lenient(v.object({ enabled: lenient(v.boolean()) })) })),
});

export type GeminiSettings = v.InferOutput<typeof SettingsSchema> & { path: string };

/** Strongest first. */
export function settingsFiles(userDir: string, project?: string): string[] {
  const { over, under } = systemSettings();
  return [over, ...[...(project ? [join(project, '.gemini')] : []), userDir].map(settingsIn), under];
}

export function readSettings(userDir: string, project: string): GeminiSettings[] {
  return readLayers(settingsFiles(userDir, project), parse, SettingsSchema);
}
