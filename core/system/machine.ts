import { familySync, versionSync } from 'detect-libc';
import { execa } from 'execa';
import { ToolkitError } from '../errors.ts';
import { TARGETS, type Target, targetOf } from './targets.ts';

/** The bundled SQLite addon needs this much. Node itself would run on less. */
const MIN_GLIBC = [2, 34] as const;

export interface Machine {
  platform: string;
  arch: string;
  /** An Intel process on Apple Silicon, under Rosetta. */
  translated: boolean;
  libc?: { family: string; version?: string };
}

export async function inspectMachine(): Promise<Machine> {
  const { platform, arch } = process;
  const machine: Machine = { platform, arch, translated: false };
  if (platform === 'darwin' && arch === 'x64') {
    const { stdout } = await execa('/usr/sbin/sysctl', ['-n', 'sysctl.proc_translated'], { reject: false });
    machine.translated = stdout === '1';
  }
  if (platform === 'linux') {
    const family = familySync();
    if (family) machine.libc = { family, version: versionSync() ?? undefined };
  }
  return machine;
}

/** The build that suits the machine, or the reason why none can run on it. */
export function targetFor({ platform, arch, translated, libc }: Machine): Target {
  const target = targetOf(platform, translated ? 'arm64' : arch);
  if (!target) {
    throw new ToolkitError(`toolkit has no build for ${platform} on ${arch}.`, {
      next: `It runs on ${TARGETS.join(', ')}.`,
    });
  }
  const next = `Use a system with glibc ${MIN_GLIBC.join('.')} or later, such as Debian 12 or Ubuntu 22.04.`;
  if (libc?.family === 'musl')
    throw new ToolkitError('toolkit does not run on musl, which this system uses.', { next });
  const [major = Number.POSITIVE_INFINITY, minor = 0] = libc?.version?.split('.').map(Number) ?? [];
  if (major < MIN_GLIBC[0] || (major === MIN_GLIBC[0] && minor < MIN_GLIBC[1])) {
    throw new ToolkitError(`This system's glibc ${libc?.version} is too old for toolkit.`, { next });
  }
  return target;
}
