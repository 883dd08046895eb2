import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import type { Env } from '../../installation/home.ts';
import { readLayers, wildcardMatches } from '../common/layers.ts';
import type { ReadRules } from '../read-rules.ts';
import { configDir, configFilesIn } from './paths.ts';

const SettingsSchema = v.object({
  permission: v.object({ read: v.union([v.string(), v.record(v.string(), v.string())]) }),
});

/** Weakest first. */
function files(project: string, env: Env): string[] {
  const named = env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : [];
  return [
    ...[join(project, '.opencode'), project].flatMap(configFilesIn),
    ...named,
    ...configFilesIn(configDir(env)),
  ].reverse();
}

export const readRules: ReadRules = {
  files,
  load(project, env) {
    const rules = readLayers(files(project, env), parse, SettingsSchema).flatMap(({ path, permission: { read } }) =>
      Object.entries(typeof read === 'string' ? { '*': read } : read).map(([pattern, action]) => ({
        source: `the read rule "${pattern}": "${action}" in ${path}`,
        pattern: pattern.replace(/^(?:~|\$HOME)(?=\/)/, homedir()),
        action,
      })),
    );
    // The last rule that matches decides. Users write patterns for both forms of a path.
    const deciding = (path: string) =>
      rules.findLast(({ pattern }) =>
        [path, relative(project, path)].some((form) => wildcardMatches(pattern, form.replaceAll(sep, '/'))),
      );
    return rules
      .filter(({ action }) => action !== 'allow')
      .map((rule) => ({ source: rule.source, covers: (path) => deciding(path) === rule }));
  },
};
