import * as v from 'valibot';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import { wildcardMatches } from '../common/layers.ts';

export const RuleSchema = v.object({ permission: v.string(), pattern: v.string(), action: v.string() });

export type PermissionRule = v.InferOutput<typeof RuleSchema>;

/** The rule that decides about one of our tools: in OpenCode, the last that matches. */
export function ruleOn<R extends PermissionRule>(tool: string, rules: readonly R[]): R | undefined {
  const name = `${SERVER_NAME}_${tool}`;
  return rules.findLast(({ permission, pattern }) => pattern === '*' && wildcardMatches(permission, name));
}
