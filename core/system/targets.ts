export const TARGETS = ['linux-x64', 'linux-arm64', 'darwin-x64', 'darwin-arm64', 'win-x64'] as const;

export type Target = (typeof TARGETS)[number];

export function targetOf(platform: string, arch: string): Target | undefined {
  const name = `${platform === 'win32' ? 'win' : platform}-${arch}`;
  return TARGETS.find((target) => target === name);
}

/** The target that this process was built for, which under emulation is not the machine's. */
export function runningTarget(): Target {
  const target = targetOf(process.platform, process.arch);
  if (!target) throw new Error(`There is no build for ${process.platform} on ${process.arch}.`);
  return target;
}

export function executableName(name: string, target: Target = runningTarget()): string {
  return target.startsWith('win') ? `${name}.exe` : name;
}
