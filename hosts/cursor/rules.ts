import { join } from 'node:path';
import * as v from 'valibot';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import { lenient } from '../../core/text/validate.ts';
import { names, readLayers, wildcardMatches } from '../common/layers.ts';

const RulesSchema = v.object({ permissions: lenient(v.object({ deny: names })) });

export function ruleFor(tool: string): string {
  return `Mcp(${SERVER_NAME}:${tool})`;
}

/** The deny rule that takes one of our tools from the command-line agent, if there is one. */
export function denialOf(tool: string, userRules: string, project: string): { rule: string; path: string } | undefined {
  const files = [join(project, '.cursor', 'cli.json'), userRules];
  for (const { permissions, path } of readLayers(files, JSON.parse, RulesSchema)) {
    const rule = permissions?.deny?.find((pattern) => wildcardMatches(pattern, ruleFor(tool)));
    if (rule) return { rule, path };
  }
  return undefined;
}
