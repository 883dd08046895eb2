import { devNull } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../home.ts';
import { which } from '../which.ts';

export const MAX_OUTPUT_BYTES = 500_000_000;
const TIMEOUT_MS = 600_000;
/** Git for Windows knows this name, and not the system's own. */
const NOWHERE = process.platform === 'win32' ? '/dev/null' : devNull;

/** A repository's own settings yield to these. Git takes a larger file for binary, and does not compare its lines. */
const SETTINGS = [
  'core.fsmonitor=',
  `core.attributesFile=${NOWHERE}`,
  'core.bigFileThreshold=16m',
  'protocol.allow=never',
];

/** The whole environment: none of the user's settings may change a result, and nothing is fetched. */
const ENV = {
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: NOWHERE,
  GIT_ATTR_NOSYSTEM: '1',
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: '1',
};

/** A relative entry of PATH is passed over, since it could find a program of the repository's. */
export function findGit({ PATH }: Env): string | undefined {
  return which('git', { PATH: PATH?.split(delimiter).filter(isAbsolute).join(delimiter) });
}

export interface GitResult {
  failed: boolean;
  /** After a timeout, what it had printed by then. */
  stdout: Buffer;
  stderr: string;
  /** Why it could not be started. */
  code?: string;
  isMaxBuffer: boolean;
}

interface GitOptions {
  input?: string;
  timeoutMs?: number;
  /** For the list of tracked files, which only the index has. */
  readsIndex?: boolean;
}

/** Runs a command that reads commits. Git is given no index and none of the checkout, so they alone decide a result. */
export async function runGit(
  program: string,
  gitDir: string,
  args: readonly string[],
  { input = '', timeoutMs = TIMEOUT_MS, readsIndex = false }: GitOptions = {},
): Promise<GitResult> {
  const place = ['--no-pager', '--git-dir', gitDir, '--work-tree', gitDir];
  const ended = await execa(program, [...place, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: gitDir,
    // Even reading an index can start a file monitor, or touch its shared half.
    env: {
      ...ENV,
      GIT_INDEX_FILE: join(gitDir, readsIndex ? 'index' : 'no such index'),
      SystemRoot: process.env.SystemRoot,
    },
    extendEnv: false,
    input,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: timeoutMs,
    reject: false,
  });
  const { failed, code, isMaxBuffer, stdout = new Uint8Array(), stderr = new Uint8Array() } = ended;
  return {
    failed,
    stdout: Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length),
    stderr: Buffer.from(stderr).toString().trim(),
    code,
    isMaxBuffer,
  };
}
