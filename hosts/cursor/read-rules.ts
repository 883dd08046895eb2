import { homedir } from 'node:os';
import { isAbsolute, join, parse as parsePath } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import type { Env } from '../../core/system/home.ts';
import { ignoreFileRule } from '../common/ignore-file.ts';
import { readLayers } from '../common/layers.ts';
import { coveredBy } from '../common/path-patterns.ts';
import type { ReadRule, ReadRules } from '../read-rules.ts';
import { locate } from './paths.ts';

const RulesSchema = v.object({ permissions: v.object({ deny: v.array(v.unknown()) }) });

const ignoreFile = (project: string): string => join(project, '.cursorignore');
const ruleFiles = (project: string, env: Env): string[] => [join(project, '.cursor', 'cli.json'), locate(env).cliRules];

function coveredByRule(project: string, written: string): ReadRule['covers'] {
  const pattern = written.replace(/^~(?=\/)/, homedir()).replace(/^\.\//, '');
  if (!isAbsolute(pattern)) return coveredBy(project, pattern);
  const { root } = parsePath(pattern);
  return coveredBy(root, `/${pattern.slice(root.length).replaceAll('\\', '/')}`);
}

export const readRules: ReadRules = {
  files: (project, env) => [ignoreFile(project), ...ruleFiles(project, env)],
  load: (project, env) => [
    ...ignoreFileRule(project, ignoreFile(project)),
    ...readLayers(ruleFiles(project, env), parse, RulesSchema).flatMap(({ path, permissions }) =>
      permissions.deny.flatMap((rule) => {
        const pattern = /^Read\((.+)\)$/s.exec(String(rule))?.[1];
        return pattern ? { source: `the rule ${rule} in ${path}`, covers: coveredByRule(project, pattern) } : [];
      }),
    ),
  ],
};
