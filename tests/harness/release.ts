// Real releases for this machine, built once per state of the source. As a script it prints one's folder, for bats.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import lockfile from 'proper-lockfile';
import { DIST, packageJson, ROOT } from '../../build/project.ts';
import { executableName, runningTarget } from '../../core/system/targets.ts';

const CACHE = join(ROOT, '.cache', 'test-releases');

/** `dir` is the release, and `binary` its program, unpacked. Tests must not change either. */
export async function builtRelease(version = packageJson.version) {
  const inputs = readFileSync(join(DIST, 'inputs'), 'utf8').slice(0, 12);
  const base = join(CACHE, `${inputs}-${version}`);
  const release = { version, dir: join(base, 'release'), binary: join(base, executableName('toolkit')) };
  if (existsSync(base)) return release;

  mkdirSync(CACHE, { recursive: true });
  const retries = { retries: 1200, factor: 1, minTimeout: 250 };
  const unlock = await lockfile.lock(base, { realpath: false, retries });
  try {
    if (existsSync(base)) return release;
    for (const old of readdirSync(CACHE))
      if (!old.startsWith(inputs)) rmSync(join(CACHE, old), { recursive: true, force: true });
    const draft = `${base}.draft`;
    rmSync(draft, { recursive: true, force: true });
    const out = join(draft, 'release');
    await execa(process.execPath, [join(ROOT, 'release/main.ts'), '--draft', '--version', version, '--out', out]);
    await execa('tar', ['-xzf', `release/toolkit-${version}-${runningTarget()}.tar.gz`], { cwd: draft });
    renameSync(draft, base);
    return release;
  } finally {
    await unlock();
  }
}

if (import.meta.main) console.log(join((await builtRelease(process.argv[2])).dir, '..'));
