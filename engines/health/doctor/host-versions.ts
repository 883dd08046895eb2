import { execa } from 'execa';
import { coerce, lt, major } from 'semver';
import type { Placement } from '../../../core/installation/state.ts';
import type { Env } from '../../../core/system/home.ts';
import { which } from '../../../core/system/which.ts';
import type { Host } from '../../../hosts/host.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { DoctorFinding } from './finding.ts';

const TIMEOUT_MS = 20_000;

/** Sets each host's version beside the one that our tests run. */
export function checkHostVersions(placements: readonly Placement[], env: Env): Promise<DoctorFinding[]> {
  return Promise.all(
    [...new Set(placements.map(({ host }) => host))].map((host) => checkVersion(hostNamed(host), env)),
  );
}

async function checkVersion({ title, tested }: Host, env: Env): Promise<DoctorFinding> {
  const found = (verdict: DoctorFinding['verdict'], message: string, step?: string): DoctorFinding => ({
    area: 'hosts',
    verdict,
    message,
    step,
  });
  if (!tested) return found('inconclusive', `toolkit has not been tested against the real ${title}`);
  const program = which(tested.program, env);
  if (!program)
    return found('inconclusive', `${tested.program} is not on PATH, so the version of ${title} is not known`);
  const { stdout } = await execa(program, ['--version'], { stdin: 'ignore', timeout: TIMEOUT_MS, reject: false });
  const version = coerce(stdout)?.version;
  if (!version) return found('inconclusive', `${program} --version printed no version`);
  if (lt(version, tested.version)) {
    return found(
      'warn',
      `${title} ${version} is older than ${tested.version}, which toolkit is tested with`,
      `Update ${title}.`,
    );
  }
  if (major(version) > major(tested.version)) {
    return found(
      'warn',
      `${title} ${version} is a major version ahead of the tested ${tested.version}`,
      'Update toolkit.',
    );
  }
  return found('pass', `${title} ${version} (tested with ${tested.version})`);
}
