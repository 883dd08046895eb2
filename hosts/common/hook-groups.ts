import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';

/** The layout of hooks that several hosts share: `hooks.<event>` lists groups, each with a matcher and its hooks. */

export interface Trigger {
  event: string;
  matcher?: string;
}

export function groupedHook(
  base: Pick<Edit, 'file' | 'format' | 'label'>,
  { event, matcher }: Trigger,
  identity: object,
  rest: object,
): Edit {
  const group = { key: 'hooks', fields: matcher === undefined ? {} : { matcher } };
  return { ...base, op: 'append', path: ['hooks', event], group, value: { ...identity, ...rest }, identity };
}

const GroupSchema = v.object({
  matcher: v.nullish(v.string()),
  hooks: v.array(v.fallback(v.record(v.string(), v.unknown()), {})),
});
const FileSchema = v.object({
  hooks: v.record(v.string(), v.fallback(v.array(v.fallback(GroupSchema, { hooks: [] })), [])),
});

export interface PlacedHook {
  hook: Record<string, unknown>;
  matcher?: string;
  /** The index of its group, and its own in that group. */
  position: [number, number];
}

/** The hooks that a parsed file has for an event. */
export function hooksIn(config: unknown, event: string): PlacedHook[] {
  const parsed = v.safeParse(FileSchema, config);
  return (parsed.success ? (parsed.output.hooks[event] ?? []) : []).flatMap(({ matcher, hooks }, group) =>
    hooks.map((hook, at): PlacedHook => ({ hook, matcher: matcher ?? undefined, position: [group, at] })),
  );
}

/** Those that the host would run for `subject`, such as a tool's name. */
export function hooksMatching(config: unknown, event: string, subject: string): Record<string, unknown>[] {
  return hooksIn(config, event).flatMap(({ hook, matcher = '' }) => (matches(matcher, subject) ? [hook] : []));
}

/** A matcher is a list of names, or else a pattern. */
function matches(matcher: string, subject: string): boolean {
  if (['', '*'].includes(matcher)) return true;
  if (/^[\w|]+$/.test(matcher)) return matcher.split('|').includes(subject);
  try {
    return new RegExp(matcher).test(subject);
  } catch {
    return false;
  }
}
