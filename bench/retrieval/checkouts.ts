import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';

export function git(dir, ...args) {
  return execaSync('git', ['-C', dir, '-c', 'core.quotePath=false', ...args], { maxBuffer: 1 << 30 }).stdout;
}

export function cloneOf(repos, name) {
  const clone = join(repos, name);
  if (!existsSync(clone)) throw new Error(`${clone} is missing. Run: git clone https://github.com/${name} ${clone}`);
  return clone;
}

/** A checkout of one commit, kept for later runs. Its HEAD is that commit, so no later history can reach a ranking. */
export function checkoutOf(repos, name, commit) {
  const dir = join(repos, '.scorecard', 'checkouts', `${name.replace('/', '-')}-${commit.slice(0, 8)}`);
  if (!existsSync(dir)) {
    const draft = `${dir}.draft`;
    rmSync(draft, { recursive: true, force: true });
    git(repos, 'clone', '--quiet', '--shared', '--no-checkout', cloneOf(repos, name), draft);
    git(draft, 'checkout', '--quiet', '--detach', commit);
    renameSync(draft, dir);
  }
  return dir;
}
