import { homedir } from 'node:os';
import { dirname, join, parse } from 'node:path';
import type { Env } from '../../core/system/home.ts';
import { coveredBy } from '../common/path-patterns.ts';
import type { ReadRule, ReadRules } from '../read-rules.ts';
import { locate } from './paths.ts';
import { type Layer, layersFor, readSettings } from './settings.ts';

const layersOf = (project: string, env: Env): Layer[] => layersFor(locate(env).settings, project);

/** `//` starts at the file system's root, `~/` at home, `/` at the settings, and anything else where the host runs. */
function anchored(pattern: string, settingsFile: string, project: string, env: Env): [base: string, pattern: string][] {
  const drive = process.platform === 'win32' ? /^\/\/([a-z])(\/.*)/i.exec(pattern) : null;
  if (drive) return [[`${drive[1]}:\\`, drive[2] as string]];
  if (pattern.startsWith('//')) return [[parse(project).root, pattern.slice(1)]];
  if (pattern.startsWith('~/')) return [[homedir(), pattern.slice(1)]];
  const started = [project, env.CLAUDE_PROJECT_DIR || process.cwd()];
  if (pattern.startsWith('/')) return [...started, dirname(settingsFile)].map((base) => [base, pattern]);
  const [, up = '', rest = ''] = /^(?:\.\/)?((?:\.\.\/)*)(.*)$/s.exec(pattern) ?? [];
  // The host lets a rule such as `secrets/**` match at any depth.
  return started.map((base) => [join(base, up), /^[^/]+\/\*\*$/.test(rest) ? `**/${rest}` : rest]);
}

export const readRules: ReadRules = {
  files: (project, env) => layersOf(project, env).map(({ path }) => path),
  load: (project, env) =>
    readSettings(layersOf(project, env)).flatMap(({ path, permissions: { deny, ask } }) =>
      [...deny, ...ask].flatMap((rule): ReadRule[] => {
        const [isRead, pattern = '//**'] = /^Read(?:\((.+)\))?$/s.exec(String(rule)) ?? [];
        if (!isRead) return [];
        const source = `the rule ${rule} in ${path}`;
        return anchored(pattern, path, project, env).map(([base, within]) => ({
          source,
          covers: coveredBy(base, within),
        }));
      }),
    ),
};
