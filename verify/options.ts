import { resolve } from 'node:path';
import { listed, parseCommandLine, usageError } from '../build/script.ts';
import { targetsNamed } from '../build/target-names.ts';
import { TARGETS, type Target } from '../core/system/targets.ts';
import { OUR_POLICY } from './policy/policy.ts';
import { openRelease, type Release } from './release.ts';
import { CHECKS } from './verdict.ts';

const HELP = `Checks each target of a release, prints a table and writes DIR/verification.json.

Usage: npm run verify -- DIR [OPTIONS]

  --require TARGET  exit 1 if a check of this target is inconclusive; may be repeated
  --excuse CHECK    a check that may stay inconclusive even so: ${CHECKS.join(', ')}
  --start TARGET    start only these targets, and only read the others (default: all)
  --brief TARGET    only install, probe and remove on these targets, and leave out the other commands
  --policy DIR      the folder with allowed.json and fingerprint.json (default: ours, and none for another's pack)
  --toolkit DIR     for another person's pack: the release whose toolkit installs it (default: this checkout)

A TARGET is host, all, or one of ${TARGETS.join(', ')}. Any check that fails exits 1.

Examples:
  npm run verify -- out --require host
  npm run verify -- out --require linux-x64,linux-arm64,win-x64`;

export interface Options {
  release: Release;
  required: Target[];
  excused: string[];
  start: Target[];
  brief?: Target[];
  policy?: string;
  toolkit?: Release;
}

export function parseOptions(): Options {
  const many = { type: 'string', multiple: true } as const;
  const one = { type: 'string' } as const;
  const flags = { require: many, excuse: many, start: many, brief: many, policy: one, toolkit: one };
  const { values, positionals } = parseCommandLine(flags, HELP);
  const [dir] = positionals;
  if (!dir || positionals.length > 1) throw usageError('Name one folder that holds a release.');
  const excused = listed(values.excuse);
  const unknown = excused.find((name) => !CHECKS.some((check) => check === name));
  if (unknown !== undefined) throw usageError(`There is no check "${unknown}".`);
  const [required, start] = [targetsNamed(values.require), targetsNamed(values.start ?? ['all'])];

  const release = openRelease(resolve(dir));
  const toolkit = values.toolkit === undefined ? undefined : openRelease(resolve(values.toolkit));
  const policy = values.policy ? resolve(values.policy) : release.index.runtime && OUR_POLICY;
  return { release, required, excused, start, brief: targetsNamed(values.brief), policy, toolkit };
}
