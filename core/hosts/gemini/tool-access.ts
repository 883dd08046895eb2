import { join } from 'node:path';
import { parse } from 'smol-toml';
import * as v from 'valibot';
import { listIfPresent } from '../../files/read.ts';
import { SERVER_NAME } from '../../mcp/tool.ts';
import { lenient, readLayers, wildcardMatches } from '../common/layers.ts';
import { OUR_PREFIX } from './calls.ts';
import { systemDir } from './paths.ts';
import type { Settings } from './settings.ts';

/** Shortening needs two tools to run unasked: `read_file` delivers the short form, and `expand` the original. */

const EXPAND = `${OUR_PREFIX}expand`;
const NEEDED = ['read_file', EXPAND];

const RuleSchema = v.object({
  toolName: v.optional(v.union([v.array(v.string()), v.string()]), '*'),
  mcpName: lenient(v.string()),
  argsPattern: lenient(v.string()),
  subagent: lenient(v.string()),
  decision: v.string(),
  priority: v.optional(v.number(), 0),
});
const PolicySchema = v.object({ rule: v.array(RuleSchema) });

type Rule = v.InferOutput<typeof RuleSchema>;

/** Says which setting or policy is in the way. `file` is the one that `read_file` would be given. */
export function whyWithheld(userDir: string, layers: readonly Settings[], file = ''): string | undefined {
  for (const layer of layers) {
    const key = withholdingKey(layer);
    if (key) return `${key} in ${layer.path}`;
  }
  for (const dir of [systemDir(), userDir].map((base) => join(base, 'policies'))) {
    const files = listIfPresent(dir).flatMap((name) => (name.endsWith('.toml') ? join(dir, name) : []));
    const rules = readLayers(files, parse, PolicySchema)
      .flatMap(({ rule, path }) => rule.map((entry) => ({ ...entry, path })))
      .sort((a, b) => b.priority - a.priority || Number(a.decision === 'allow') - Number(b.decision === 'allow'));
    for (const tool of NEEDED) {
      const deciding = rules.find((rule) => applies(rule, tool, file));
      if (deciding && deciding.decision !== 'allow') return `a rule on ${tool} in ${deciding.path}`;
    }
  }
  return undefined;
}

function withholdingKey({ tools = {}, mcp, mcpServers, policyPaths }: Settings): string | undefined {
  const covers = (list: string[] | undefined, name: string): boolean | undefined =>
    list?.some((pattern) => wildcardMatches(pattern, name));
  const server = mcpServers?.[SERVER_NAME];
  const found = {
    'tools.core': NEEDED.some((tool) => covers(tools.core, tool) === false),
    'tools.exclude': [...NEEDED, 'expand', 'ReadFileTool'].some((tool) => covers(tools.exclude, tool)),
    'tools.confirmationRequired': NEEDED.some((tool) => covers(tools.confirmationRequired, tool)),
    'mcp.allowed': Boolean(mcp?.allowed?.length) && !covers(mcp?.allowed, SERVER_NAME),
    'mcp.excluded': covers(mcp?.excluded, SERVER_NAME),
    includeTools: covers(server?.includeTools, 'expand') === false,
    excludeTools: covers(server?.excludeTools, 'expand'),
    // These take the place of the folder that has our allow rule.
    policyPaths: Boolean(policyPaths?.length),
  };
  return Object.entries(found).find(([, withholds]) => withholds)?.[0];
}

function applies({ toolName, mcpName, argsPattern, subagent }: Rule, tool: string, file: string): boolean {
  const prefix = mcpName === undefined ? '' : `mcp_${mcpName}_`;
  if (subagent || ![toolName].flat().some((name) => wildcardMatches(prefix + name, tool))) return false;
  try {
    // The host runs the same pattern on the same text, so it is read in the host's dialect.
    return argsPattern === undefined || new RegExp(argsPattern).test(JSON.stringify({ file_path: file }));
  } catch {
    return false;
  }
}
