// How this machine starts a target's binaries. It is decided outside the isolator, and prepared inside it.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { runningTarget, type Target } from '../../core/system/targets.ts';
import { which } from '../../core/system/which.ts';

const ARM_LIBRARIES = '/usr/aarch64-linux-gnu';
const BINFMT = '/proc/sys/fs/binfmt_misc';
const MOUNT_BINFMT = ['mount', '-t', 'binfmt_misc', 'none', BINFMT] as const;

/** The header of an arm64 ELF program, and which of its bits matter. */
const ARM_ELF = [
  String.raw`\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00`,
  String.raw`\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff`,
].join(':');

/** The first three would prompt or write to the desktop. schtasks leaves a process that holds its caller's pipes open. */
const WINE_DISABLED = 'mscoree,mshtml,winemenubuilder.exe,schtasks.exe';

type WineEnv = Record<string, string> & { WINEPREFIX: string };

export interface Runner {
  kind: 'native' | 'Rosetta' | 'qemu' | 'wine';
  /** The emulator's path. */
  program: string;
}

export interface Prepared {
  /** The words before the binary's path. */
  prefix: string[];
  env: Record<string, string>;
  home: string;
  /** A path as the binary wrote it, as this system spells it. */
  localPath(path: string): string;
}

export function isEmulated({ kind }: Runner): boolean {
  return kind === 'qemu' || kind === 'wine';
}

async function succeeds(program: string, ...args: string[]): Promise<boolean> {
  return !(await execa(program, args, { reject: false })).failed;
}

/** The runner, or the reason why there is none. Emulators run only inside the isolator. */
export async function chooseRunner(target: Target, isolated: boolean): Promise<Runner | string> {
  const here = runningTarget();
  if (target === here) return { kind: 'native', program: '' };
  if (here === 'darwin-arm64' && target === 'darwin-x64') {
    const installed = await succeeds('/usr/bin/arch', '-x86_64', '/usr/bin/true');
    return installed ? { kind: 'Rosetta', program: '' } : 'it needs Rosetta (softwareupdate --install-rosetta)';
  }
  if (here !== 'linux-x64' || target.startsWith('darwin')) return `a ${here} machine cannot start it`;
  if (!isolated) return 'its emulator runs only in the isolator, which does not work here';
  if (target === 'win-x64') {
    const program = which('wine', process.env);
    return program ? { kind: 'wine', program } : 'it needs wine (apt-get install wine wine64)';
  }
  const program = which('qemu-aarch64', process.env);
  if (!program || !existsSync(join(ARM_LIBRARIES, 'lib', 'libstdc++.so.6')))
    return 'it needs qemu (apt-get install qemu-user libc6-arm64-cross libstdc++6-arm64-cross)';
  if (!(await succeeds('unshare', '-rm', ...MOUNT_BINFMT)))
    return 'it starts itself, which under qemu needs a binfmt_misc of its own (Linux 6.7 or later)';
  return { kind: 'qemu', program };
}

/** The installer starts the binaries that it installs, so the kernel has to know qemu: in this namespace only. */
async function prepareQemu(qemu: string, world: string): Promise<void> {
  // The options are in a script and not in variables, which the proxy's daemon is started without.
  // qemu's default CPU has pointer authentication, which is slow to emulate.
  const script = join(world, 'qemu');
  writeFileSync(script, `#!/bin/sh\nexec '${qemu}' -L ${ARM_LIBRARIES} -cpu neoverse-n1 "$@"\n`, { mode: 0o755 });
  await execa(MOUNT_BINFMT[0], MOUNT_BINFMT.slice(1));
  writeFileSync(join(BINFMT, 'register'), `:arm64:M::${ARM_ELF}:${script}:`);
}

/** Makes a wine prefix in `world` on which Node starts, and returns the variables that select it. */
export async function createWinePrefix(wine: string, world: string, home: string): Promise<WineEnv> {
  // wine finds its server through TMPDIR. Windows programs have a temp folder in their home.
  const env = {
    WINEPREFIX: join(world, 'wine'),
    TMPDIR: world,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: `${WINE_DISABLED}=`,
  };
  // Node refuses the Windows 7 that wine plays by default.
  await execa(wine, ['winecfg', '-v', 'win10'], { env: { ...env, HOME: home }, stdio: 'ignore' });
  return env;
}

async function prepareWine(wine: string, world: string, home: string): Promise<Prepared> {
  const env = await createWinePrefix(wine, world, home);
  const prefix = env.WINEPREFIX;
  // wine shuts down when no program runs, and takes seconds to boot. This one waits for input that never comes.
  execa(wine, ['cmd'], { env: { ...env, HOME: home }, stdio: ['pipe', 'ignore', 'ignore'], reject: false });
  const users = join(prefix, 'drive_c', 'users');
  return {
    prefix: [wine],
    env,
    home: join(users, readdirSync(users).find((name) => name !== 'Public') ?? ''),
    localPath: (path) => path.replaceAll('\\', '/').replace(/^C:/i, join(prefix, 'drive_c')).replace(/^Z:/i, ''),
  };
}

export async function prepareRunner({ kind, program }: Runner, world: string): Promise<Prepared> {
  const home = join(world, 'home');
  mkdirSync(home);
  if (kind === 'wine') return prepareWine(program, world, home);
  if (kind === 'qemu') await prepareQemu(program, world);
  return { prefix: [], env: {}, home, localPath: (path) => path };
}
