import { devNull } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import { ToolkitError } from '../../../../core/errors.ts';
import { projectRoot } from '../../../../core/project.ts';
import { which } from '../../../../core/runtime/which.ts';
import { gitDirOf } from '../../files/git.ts';
import { pathWithin } from '../../files/root.ts';
import { CAUSES, type Lack } from '../capabilities.ts';

type Cause = Extract<Lack, { status: 'unavailable' }>['reason'];

const MAX_OUTPUT_BYTES = 500_000_000;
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

export class GitError extends ToolkitError {
  readonly reason: Cause;

  constructor(reason: Cause, detail = '') {
    super(`The commits cannot be read: ${CAUSES[reason]}.${detail && `\n${detail}`}`, {
      next: 'Run this in a full clone, with git on PATH.',
    });
    this.reason = reason;
  }
}

/**
 * Reads commits with git's plumbing, which starts no pager, filter, diff driver or signature check. Git is given no
 * index and none of the checkout, so a result depends on the commits alone.
 */
export class Repository {
  /** Where the root is in the checkout: empty, or a path that ends in a slash. */
  readonly prefix: string;
  readonly isShallow: boolean;
  private readonly program: string;
  private readonly gitDir: string;

  private constructor(program: string, gitDir: string, prefix: string, isShallow = false) {
    this.program = program;
    this.gitDir = gitDir;
    this.prefix = prefix;
    this.isShallow = isShallow;
  }

  static async open(root: string): Promise<Repository> {
    const checkout = projectRoot(root);
    const gitDir = gitDirOf(checkout);
    if (!gitDir) throw new GitError('no-repository');
    // A relative entry of PATH could find a program of the repository's.
    const program = which('git', { PATH: process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter) });
    if (!program) throw new GitError('no-git');
    const under = pathWithin(checkout, root);
    const prefix = under ? `${under}/` : '';
    const shallow = await new Repository(program, gitDir, prefix).text(['rev-parse', '--is-shallow-repository']);
    return new Repository(program, gitDir, prefix, shallow.trim() === 'true');
  }

  /** The arguments that keep a command to the root. */
  get pathspec(): string[] {
    return ['--', ...(this.prefix ? [this.prefix] : [])];
  }

  async commitOf(ref: string): Promise<string | undefined> {
    if (ref.startsWith('-')) return undefined;
    // In two steps, since a ref such as `:/text` would take the suffix as part of itself.
    const object = await this.objectFrom(['rev-parse', '--verify', '--quiet', ref]);
    return object && this.objectFrom(['rev-parse', '--verify', '--quiet', `${object}^{commit}`]);
  }

  mergeBase(a: string, b: string): Promise<string | undefined> {
    return this.objectFrom(['merge-base', a, b]);
  }

  async text(args: readonly string[], input?: string): Promise<string> {
    return (await this.bytes(args, input)).toString();
  }

  async bytes(args: readonly string[], input?: string): Promise<Buffer> {
    const { failed, stdout, stderr, code, isMaxBuffer } = await this.run(args, input);
    if (!failed) return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
    if (isMaxBuffer) throw new GitError('git-failed', `It printed more than ${MAX_OUTPUT_BYTES / 1e6} MB.`);
    const said = Buffer.from(stderr ?? '')
      .toString()
      .trim();
    if (code === 'ENOENT' || /not a git repository/.test(said)) throw new GitError('no-repository');
    throw new GitError(/promisor|lazy fetch/.test(said) ? 'partial-clone' : 'git-failed', said.slice(-500));
  }

  private async objectFrom(args: readonly string[]): Promise<string | undefined> {
    const { failed, stdout } = await this.run(args);
    return failed ? undefined : /^[0-9a-f]{40,64}(?=\s*$)/.exec(Buffer.from(stdout).toString())?.[0];
  }

  private run(args: readonly string[], input = '') {
    const { program, gitDir } = this;
    const place = ['--no-pager', '--git-dir', gitDir, '--work-tree', gitDir];
    return execa(program, [...place, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: gitDir,
      // Even reading an index can start a file monitor, or touch its shared half.
      env: { ...ENV, GIT_INDEX_FILE: join(gitDir, 'no such index'), SystemRoot: process.env.SystemRoot },
      extendEnv: false,
      input,
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: MAX_OUTPUT_BYTES,
      timeout: TIMEOUT_MS,
      reject: false,
    });
  }
}
