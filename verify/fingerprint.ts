// `npm run fingerprint`: rewrites what the drift check compares a release with.
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { inScratch, writeInto } from '../build/files.ts';
import { ROOT } from '../build/project.ts';
import { parseCommandLine, runScript, usageError } from '../build/script.ts';
import { hostsOf } from './checks/drift.ts';
import { readContents, unpackRuntime } from './contents/contents.ts';
import { FINGERPRINT_FILE, type Fingerprint, OUR_POLICY, readFingerprint } from './policy/policy.ts';
import { openRelease, type Release, targetsOf } from './release.ts';

const HELP = `Rewrites the fingerprint that the drift check compares a release with.

Usage: npm run fingerprint -- [DIR] --reason TEXT [--policy DIR]

  DIR            the release to take it from (default: a fresh build for this machine);
                 targets that it lacks keep the size of their native code
  --reason TEXT  why the size, the packages or the hosts changed
  --policy DIR   where to write ${FINGERPRINT_FILE}; needed for another person's pack`;

async function fingerprintOf(release: Release, reason: string, policy: string, work: string): Promise<Fingerprint> {
  const ownBytes = { ...readFingerprint(policy)?.ownBytes };
  const fingerprint: Fingerprint = { reason, sharedBytes: 0, ownBytes, packages: [], hosts: [] };
  for (const target of targetsOf(release)) {
    const contents = await readContents(release, target, work, await unpackRuntime(release, target, work));
    ownBytes[target] = contents.ownBytes;
    fingerprint.sharedBytes = contents.sharedBytes;
    fingerprint.packages = contents.packages;
    fingerprint.hosts = [...new Set([...fingerprint.hosts, ...hostsOf(contents)])].sort();
  }
  return fingerprint;
}

await runScript(async () => {
  const { values, positionals } = parseCommandLine({ reason: { type: 'string' }, policy: { type: 'string' } }, HELP);
  const reason = values.reason?.trim();
  if (!reason) throw usageError('--reason has to say why the fingerprint changes.');
  if (positionals.length > 1) throw usageError('Name one release.');
  await inScratch('toolkit-fingerprint-', async (work) => {
    const dir = resolve(positionals[0] ?? join(work, 'release'));
    if (!positionals[0])
      await execa(process.execPath, [join(ROOT, 'release/main.ts'), '--out', dir], { stdio: ['ignore', 2, 2] });
    const release = openRelease(dir);
    if (!release.index.runtime && !values.policy) throw usageError("Another person's pack needs --policy DIR.");
    const policy = resolve(values.policy ?? OUR_POLICY);
    const fingerprint = await fingerprintOf(release, reason, policy, work);
    writeInto(policy, FINGERPRINT_FILE, `${JSON.stringify(fingerprint, null, 2)}\n`);
    console.log(`Wrote ${join(policy, FINGERPRINT_FILE)}. Review the change, and commit it.`);
  });
});
