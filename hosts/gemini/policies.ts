import { join, resolve } from 'node:path';
import { RE2JS } from 're2js';
import { parse } from 'smol-toml';
import * as v from 'valibot';
import { withHome } from '../../core/system/files/paths.ts';
import { listIfPresent } from '../../core/system/files/read.ts';
import { lenient } from '../../core/text/validate.ts';
import { names, readLayers, wildcardMatches } from '../common/layers.ts';
import { systemDir } from './paths.ts';
import type { GeminiSettings } from './settings.ts';

const RuleSchema = v.object({
  toolName: v.optional(v.union([v.array(v.string()), v.string()]), '*'),
  mcpName: lenient(v.string()),
  argsPattern: lenient(v.string()),
  commandPrefix: v.optional(v.unknown()),
  commandRegex: v.optional(v.unknown()),
  toolAnnotations: v.optional(v.unknown()),
  subagent: lenient(v.string()),
  modes: names,
  interactive: lenient(v.boolean()),
  decision: v.string(),
  priority: v.optional(v.number(), 0),
});
const PolicySchema = v.object({ rule: v.array(lenient(RuleSchema)) });

export type GeminiPolicy = v.InferOutput<typeof RuleSchema> & { path: string; pattern?: RE2JS };

/** The administrator's tier, then the user's. Each place is a policy file or a folder of them. */
export function policyTiers(userDir: string, layers: readonly GeminiSettings[], project: string): string[][] {
  const named = (key: 'policyPaths' | 'adminPolicyPaths'): string[] =>
    layers.find((layer) => layer[key]?.length)?.[key]?.map((path) => resolve(project, withHome(path))) ?? [];
  const user = named('policyPaths');
  return [
    [join(systemDir(), 'policies'), ...named('adminPolicyPaths')],
    user.length > 0 ? user : [join(userDir, 'policies')],
  ];
}

export function policyFiles(places: readonly string[]): string[] {
  return places
    .flatMap((place) => [place, ...listIfPresent(place).map((name) => join(place, name))])
    .filter((path) => path.endsWith('.toml'));
}

/** Strongest first. */
export function readPolicies(tiers: readonly string[][]): GeminiPolicy[] {
  return tiers.flatMap((places) =>
    readLayers(policyFiles(places), parse, PolicySchema)
      .flatMap(({ rule, path }) => rule.flatMap((entry) => (entry ? compiled({ ...entry, path }) : [])))
      .filter(mayDecide)
      .sort((a, b) => b.priority - a.priority || Number(a.decision === 'allow') - Number(b.decision === 'allow')),
  );
}

/** The rule that keeps a tool from running unasked on `file`, if there is one. */
export function policyAgainst(policies: readonly GeminiPolicy[], tool: string, file: string): GeminiPolicy | undefined {
  // The text that the host matches a pattern against: JSON, with a NUL on each side of an argument.
  const args = `{\0"file_path":${JSON.stringify(file)}\0}`;
  const deciding = policies.find(({ toolName, mcpName, pattern }) => {
    const prefix = mcpName === undefined ? '' : `mcp_${mcpName}_`;
    return [toolName].flat().some((name) => wildcardMatches(prefix + name, tool)) && (pattern?.test(args) ?? true);
  });
  return deciding?.decision === 'allow' ? undefined : deciding;
}

/** The host, too, drops a rule whose pattern is not RE2. */
function compiled(policy: GeminiPolicy): GeminiPolicy[] {
  try {
    return [policy.argsPattern ? { ...policy, pattern: RE2JS.compile(policy.argsPattern) } : policy];
  } catch {
    return [];
  }
}

/** The session's mode cannot be seen. So a rule for some modes may forbid a file, and cannot allow one. */
function mayDecide(policy: GeminiPolicy): boolean {
  const { subagent, commandPrefix, commandRegex, toolAnnotations, modes, interactive, decision, pattern } = policy;
  if (subagent || commandPrefix || commandRegex || toolAnnotations) return false;
  const byDefault = !modes?.length || modes.includes('default');
  return decision === 'allow' ? byDefault && interactive === undefined : byDefault || pattern !== undefined;
}
