// Hosts and benchmark peers are large, so each has a manifest of its own, installed when it is first needed.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { digestOf } from '../../core/system/files/digest.ts';

const receiptOf = (dir) => join(dir, 'node_modules', '.installed-lockfile');
const lockfileOf = (dir) => digestOf(readFileSync(join(dir, 'package-lock.json'))).sha256;

export function isInstalled(dir) {
  return existsSync(receiptOf(dir)) && readFileSync(receiptOf(dir), 'utf8') === lockfileOf(dir);
}

/** A failure is left for whatever needs the package to report. */
export async function installOnDemand(dir) {
  if (isInstalled(dir)) return;
  console.error(`Installing ${dir} ...`);
  const args = ['ci', '--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  const { failed } = await execa('npm', args, { cwd: dir, stdio: ['ignore', 2, 2], reject: false });
  if (!failed) writeFileSync(receiptOf(dir), lockfileOf(dir));
}
