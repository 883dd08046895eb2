import { grouped } from '../../core/kernel/text.ts';
import type { Target } from '../../core/system/targets.ts';
import { type Contents, codeIn } from '../contents/contents.ts';
import { hostNamesIn } from '../contents/host-names.ts';
import type { Fingerprint } from '../policy/policy.ts';
import { inconclusive, judged, type Result } from '../verdict.ts';

/** Everyday edits move the size a little, and must not each need a new fingerprint. */
const SIZE_TOLERANCE = 0.02;

const ACCEPT = 'If that is intended: npm run fingerprint -- --reason "WHY"';

export function hostsOf(contents: Contents): string[] {
  return [...new Set(codeIn(contents).flatMap(([, text]) => hostNamesIn(text)))].sort();
}

function sizeChange(what: string, before: number, now: number): string[] {
  const within = Math.abs(now - before) <= before * SIZE_TOLERANCE;
  return within ? [] : [`${what} went from ${grouped(before)} to ${grouped(now)} bytes`];
}

function missingFrom(list: readonly string[], names: readonly string[], what: string): string[] {
  const missing = names.filter((name) => !list.includes(name));
  return missing.length > 0 ? [`${what}: ${missing.join(', ')}`] : [];
}

export function drift(target: Target, contents: Contents, fingerprint: Fingerprint): Result {
  const hosts = hostsOf(contents);
  const ownBytes = fingerprint.ownBytes[target];
  // A native file may name a host on one target only, so the fingerprint lists those of all targets together.
  const changes = [
    ...sizeChange('what all targets share', fingerprint.sharedBytes, contents.sharedBytes),
    ...sizeChange(`the native code for ${target}`, ownBytes ?? contents.ownBytes, contents.ownBytes),
    ...missingFrom(fingerprint.packages, contents.packages, 'new packages'),
    ...missingFrom(contents.packages, fingerprint.packages, 'packages that are gone'),
    ...missingFrom(fingerprint.hosts, hosts, 'new hosts'),
  ];
  if (changes.length > 0) return judged([...changes, ACCEPT]);
  if (ownBytes === undefined) return inconclusive(`the fingerprint has no size for ${target}`);
  const size = grouped(contents.sharedBytes + contents.ownBytes);
  return judged([], `${size} bytes, ${contents.packages.length} packages and ${hosts.length} hosts, as committed`);
}
