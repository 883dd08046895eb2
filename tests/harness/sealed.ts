// Runs a program with a scratch home, a clean environment and, on Linux, no network but loopback.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { ROOT } from '../../build/project.ts';

const LOOPBACK_UP = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up';
const KEPT = ['CI', 'npm_node_execpath', 'TEST_PACKAGED', 'TERM', 'SystemRoot', 'PATHEXT', 'COMSPEC'];

export function canSeal() {
  return (
    process.platform === 'linux' && !execaSync('unshare', ['-rn', 'sh', '-c', LOOPBACK_UP], { reject: false }).failed
  );
}

/** `buffered` holds the output back until the end, for programs that run side by side. */
export async function runSealed(program, args, { cwd = ROOT, buffered = false } = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'toolkit-test-')));
  const [home, temp] = ['home', 'tmp'].map((name) => join(scratch, name));
  for (const dir of [home, temp]) mkdirSync(dir);
  const sealed = canSeal();
  const env = {
    ...Object.fromEntries(KEPT.map((name) => [name, process.env[name]])),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: temp,
    TEMP: temp,
    NO_COLOR: process.stdout.isTTY ? process.env.NO_COLOR : '1',
    LANG: 'C.UTF-8',
    TEST_SCRATCH: scratch,
    TEST_SEALED: sealed ? '1' : '',
  };
  const wrapper = sealed ? ['unshare', '-rn', 'sh', '-c', `${LOOPBACK_UP} && exec "$@"`, 'sh'] : [];
  const [file, ...words] = [...wrapper, program, ...args];
  try {
    const output = buffered ? { stdin: 'ignore', all: true } : { stdio: ['ignore', 'inherit', 'inherit'] };
    const { failed, all } = await execa(file, words, { cwd, env, extendEnv: false, reject: false, ...output });
    if (buffered) console.log(all);
    return !failed;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
