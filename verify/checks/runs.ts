import * as v from 'valibot';
import { messageOf } from '../../core/errors.ts';
import type { Target } from '../../core/system/targets.ts';
import { validateJson } from '../../core/text/validate.ts';
import type { Step } from '../session/job.ts';
import { type Session, titleOf } from '../session/launch.ts';
import { judged, type Result } from '../verdict.ts';

const status = { state: v.string(), reason: v.string(), proof: v.optional(v.string()) };
const InstalledSchema = v.object({
  packs: v.array(v.object({ name: v.string(), ...status, hosts: v.array(v.object({ host: v.string(), ...status })) })),
});
const ListSchema = v.object({ packs: v.array(v.object({ name: v.string(), installed: v.boolean() })) });

/** A command may refuse an example that names what is not there, but it has to end by itself or be ended by us. */
function crashed({ role, ending }: Step): boolean {
  if (role !== 'surface') return ending !== 0;
  return typeof ending === 'string' && ending !== 'a timeout';
}

/** An install that fails its probes says why only in its JSON. */
function lastWords({ stdout, stderr }: Step): string {
  const unhealthy = [...stdout.matchAll(/"state": "(?:inert|degraded)",\s+"reason": (".*"),?$/gm)];
  const reasons = [...new Set(unhealthy.map(([, reason]) => reason))].join('; ');
  return reasons || (stderr.trim() || stdout.trim()).replace(/\s+/g, ' ').slice(-400);
}

/** The artifact starts, has FTS5, and installs, probes and removes each pack. */
export function runs({ steps }: Session, target: Target, packs: readonly string[]): Result {
  const faults = steps.filter(crashed).map((step) => `${titleOf(step)} ended with ${step.ending}: ${lastWords(step)}`);
  const printed = <S extends v.GenericSchema>(role: Step['role'], schema: S): v.InferOutput<S> =>
    validateJson(schema, steps.findLast((step) => step.role === role)?.stdout ?? '', `the output of the ${role} step`);
  try {
    const self = printed(
      'self-check',
      v.object({ target: v.literal(target), sqlite: v.string(), fts5: v.literal(true) }),
    );
    const installed = printed('install', InstalledSchema).packs;
    const seen = [`SQLite ${self.sqlite} with FTS5`];
    for (const name of packs) {
      const pack = installed.find((candidate) => candidate.name === name);
      const proven = pack?.hosts.filter(({ proof }) => proof).map(({ host }) => host) ?? [];
      if (proven.length > 0) seen.push(`${name} was installed, probed for ${proven.join(', ')}, and removed`);
      else faults.push(`${name} passed no probe: ${pack?.reason ?? 'it was not installed'}`);
    }
    for (const pack of printed('list', ListSchema).packs)
      if (pack.installed) faults.push(`${pack.name} is still installed after its removal`);
    return judged(faults, ...seen);
  } catch (error) {
    return judged(faults.length > 0 ? faults : [messageOf(error)]);
  }
}
