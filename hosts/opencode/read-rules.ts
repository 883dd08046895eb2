import { homedir } from 'node:os';
import { relative, sep } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import type { Env } from '../../core/system/home.ts';
import { lenient } from '../../core/text/validate.ts';
import { readLayers, wildcardMatches } from '../common/layers.ts';
import type { ReadRules } from '../read-rules.ts';
import { configLayers } from './paths.ts';

const ActionsSchema = v.union([v.string(), v.record(v.string(), v.string())]);
const SettingsSchema = v.object({ permission: v.union([v.string(), v.record(v.string(), lenient(ActionsSchema))]) });

/** A bare action stands for every tool, or for every path. */
function entriesOf<T>(value: string | Record<string, T> = {}): [string, T | string][] {
  return Object.entries(typeof value === 'string' ? { '*': value } : value);
}

/** Weakest first. */
const files = (project: string, env: Env): string[] => configLayers(env, project).reverse();

export const readRules: ReadRules = {
  files,
  load(project, env) {
    const rules = readLayers(files(project, env), parse, SettingsSchema).flatMap(({ path, permission }) =>
      entriesOf(permission)
        .filter(([tool]) => wildcardMatches(tool, 'read'))
        .flatMap(([tool, actions]) => entriesOf(actions).map(([pattern, action]) => ({ tool, pattern, action })))
        .map(({ tool, pattern, action }) => ({
          isGeneral: tool !== 'read' && pattern === '*',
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
      .map((rule) => ({ source: rule.source, isGeneral: rule.isGeneral, covers: (path) => deciding(path) === rule }));
  },
};
