import { SERVER_NAME } from '../../core/installation/server-names.ts';
import { wildcardMatches } from '../common/layers.ts';
import { OUR_PREFIX } from './calls.ts';
import { policyAgainst, policyTiers, readPolicies } from './policies.ts';
import type { GeminiSettings } from './settings.ts';

/** Shortening needs two tools to run unasked: `read_file` delivers the short form, and `expand` the original. */

const NEEDED = ['read_file', `${OUR_PREFIX}expand`];
const OTHER_NAMES: Record<string, string> = { read_file: 'ReadFileTool', [`${OUR_PREFIX}expand`]: 'expand' };

/** Says which setting or policy is in the way. `file` is the one that `read_file` would be given. */
export function whyWithheld(
  userDir: string,
  layers: readonly GeminiSettings[],
  project: string,
  file = '',
): string | undefined {
  for (const layer of layers) {
    const key = toolListAgainst(layer, NEEDED) ?? serverKeyAgainst(layer);
    if (key) return `${key} in ${layer.path}`;
  }
  const policies = readPolicies(policyTiers(userDir, layers, project));
  for (const tool of NEEDED) {
    const policy = policyAgainst(policies, tool, file);
    if (policy) return `a rule on ${tool} in ${policy.path}`;
  }
  return undefined;
}

/** The list in a settings file that keeps one of the tools from running unasked. */
export function toolListAgainst({ tools: lists = {} }: GeminiSettings, tools: readonly string[]): string | undefined {
  return firstTrue({
    'tools.core': tools.some((tool) => covers(lists.core, tool) === false),
    'tools.exclude': tools.some((tool) =>
      [tool, OTHER_NAMES[tool] ?? tool].some((name) => covers(lists.exclude, name)),
    ),
    'tools.confirmationRequired': tools.some((tool) => covers(lists.confirmationRequired, tool)),
  });
}

function serverKeyAgainst({ mcp, mcpServers, policyPaths }: GeminiSettings): string | undefined {
  const server = mcpServers?.[SERVER_NAME];
  return firstTrue({
    'mcp.allowed': Boolean(mcp?.allowed?.length) && !covers(mcp?.allowed, SERVER_NAME),
    'mcp.excluded': covers(mcp?.excluded, SERVER_NAME),
    includeTools: covers(server?.includeTools, 'expand') === false,
    excludeTools: covers(server?.excludeTools, 'expand'),
    // These take the place of the folder that has our allow rule.
    policyPaths: Boolean(policyPaths?.length),
  });
}

function covers(list: string[] | undefined, name: string): boolean | undefined {
  return list?.some((pattern) => wildcardMatches(pattern, name));
}

function firstTrue(found: Record<string, boolean | undefined>): string | undefined {
  return Object.keys(found).find((key) => found[key]);
}
