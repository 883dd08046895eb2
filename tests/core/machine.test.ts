import { expect, test } from 'vitest';
import { targetFor } from '../../core/system/machine.ts';

const linux = (family, version) => ({ platform: 'linux', arch: 'x64', translated: false, libc: { family, version } });

test.each([
  [{ platform: 'darwin', arch: 'x64', translated: true }, 'darwin-arm64'],
  [{ platform: 'darwin', arch: 'x64', translated: false }, 'darwin-x64'],
  [{ platform: 'win32', arch: 'x64', translated: false }, 'win-x64'],
  [linux('glibc', '2.34'), 'linux-x64'],
  [linux('glibc', '2.100'), 'linux-x64'],
  [linux('glibc', undefined), 'linux-x64'],
])('%j gets %s', (machine, target) => {
  expect(targetFor(machine)).toBe(target);
});

test.each([
  [linux('musl', '1.2.5'), 'musl'],
  [linux('glibc', '2.31'), 'glibc 2.31 is too old'],
  [{ platform: 'freebsd', arch: 'x64', translated: false }, 'no build for freebsd'],
])('%j is refused', (machine, reason) => {
  expect(() => targetFor(machine)).toThrow(reason);
});
