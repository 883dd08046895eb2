import { relative, resolve } from 'node:path';
import type { Env } from '../../core/system/home.ts';
import { gitIgnoreRule, ignoreFileRule } from '../common/ignore-file.ts';
import type { ReadRule, ReadRules } from '../read-rules.ts';
import { configDir } from './paths.ts';
import { policyAgainst, policyFiles, policyTiers, readPolicies } from './policies.ts';
import { type GeminiSettings, readSettings, settingsFiles } from './settings.ts';
import { toolListAgainst } from './tool-access.ts';

const TOOL = 'read_file';

/** A project's settings count only if the user trusts it. So both readings are obeyed, and a clone can lift no rule. */
function readings(project: string, env: Env): GeminiSettings[][] {
  const all = readSettings(configDir(env), project);
  const own = new Set(settingsFiles(configDir(env)));
  return all.every(({ path }) => own.has(path)) ? [all] : [all, all.filter(({ path }) => own.has(path))];
}

function ignoreFiles(layers: readonly GeminiSettings[], project: string): string[] {
  const custom = layers.flatMap(({ context }) => context?.fileFiltering?.customIgnoreFilePaths ?? []);
  return ['.geminiignore', ...custom].map((name) => resolve(project, name));
}

function rulesOf(layers: readonly GeminiSettings[], project: string, env: Env): ReadRule[] {
  const listed = layers.flatMap((layer) => {
    const key = toolListAgainst(layer, [TOOL]);
    return key ? { source: `${key} in ${layer.path}`, covers: () => true, isGeneral: true } : [];
  });
  const policies = readPolicies(policyTiers(configDir(env), layers, project));
  const byPolicy = policies
    .filter(({ decision }) => decision !== 'allow')
    .map((policy) => ({
      source: `a rule on ${TOOL} in ${policy.path}`,
      isGeneral: !policy.pattern,
      // The model may name a file in either form.
      covers: (path: string) =>
        [path, relative(project, path)].some((form) => policyAgainst(policies, TOOL, form) === policy),
    }));
  const ignored = ignoreFiles(layers, project).flatMap((file) => ignoreFileRule(project, file));
  return [...listed, ...byPolicy, ...ignored, ...(respectsGitIgnore(layers) ? [gitIgnoreRule(project)] : [])];
}

function respectsGitIgnore(layers: readonly GeminiSettings[]): boolean {
  return layers.map(({ context }) => context?.fileFiltering?.respectGitIgnore).find((set) => set !== undefined) ?? true;
}

export const readRules: ReadRules = {
  files: (project, env) => [
    ...settingsFiles(configDir(env), project),
    ...readings(project, env).flatMap((layers) => [
      ...ignoreFiles(layers, project),
      ...policyFiles(policyTiers(configDir(env), layers, project).flat()),
    ]),
  ],
  load: (project, env) => readings(project, env).flatMap((layers) => rulesOf(layers, project, env)),
};
