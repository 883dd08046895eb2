import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolkitError } from '../../../../core/errors.ts';
import { pathWithin } from '../../../../core/system/files/paths.ts';
import { listIfPresent } from '../../../../core/system/files/read.ts';
import { scratchFolder } from '../../../../core/system/files/scratch.ts';
import { gitDirOf, sharedDirOf } from '../../../../core/system/git/folders.ts';
import { findGit, MAX_OUTPUT_BYTES, runGit } from '../../../../core/system/git/run.ts';
import { projectRoot } from '../../../../core/system/project.ts';
import { CAUSES, type MissingCapability } from '../capabilities.ts';

type Cause = Extract<MissingCapability, { status: 'unavailable' }>['reason'];

export class GitError extends ToolkitError {
  readonly reason: Cause;

  constructor(reason: Cause, detail = '') {
    super(`The commits cannot be read: ${CAUSES[reason]}.${detail && `\n${detail}`}`, {
      next: 'Run this in a full clone, with git on PATH.',
    });
    this.reason = reason;
  }
}

/** Reads commits with git's plumbing, which starts no pager, filter, diff driver or signature check. */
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
    const program = findGit(process.env);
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

  /** What is committed or staged, by its path from the root. */
  async trackedFiles(): Promise<string[]> {
    // Reading an index touches its shared half, so git is given a copy, in a folder that is laid out as a worktree's.
    using scratch = scratchFolder();
    for (const name of listIfPresent(this.gitDir).filter((file) => /^(?:HEAD|index|sharedindex\.\w+)$/.test(file)))
      copyFileSync(join(this.gitDir, name), join(scratch.path, name));
    writeFileSync(join(scratch.path, 'commondir'), sharedDirOf(this.gitDir));
    const copy = new Repository(this.program, scratch.path, this.prefix);
    const listed = await copy.bytes(['ls-files', '-z', '--full-name', ...this.pathspec], undefined, true);
    return [...new Set(listed.toString().split('\0').slice(0, -1))].map((path) => path.slice(this.prefix.length));
  }

  mergeBase(a: string, b: string): Promise<string | undefined> {
    return this.objectFrom(['merge-base', a, b]);
  }

  async text(args: readonly string[], input?: string): Promise<string> {
    return (await this.bytes(args, input)).toString();
  }

  async bytes(args: readonly string[], input?: string, readsIndex = false): Promise<Buffer> {
    const { failed, stdout, stderr, code, isMaxBuffer } = await runGit(this.program, this.gitDir, args, {
      input,
      readsIndex,
    });
    if (!failed) return stdout;
    if (isMaxBuffer) throw new GitError('git-failed', `It printed more than ${MAX_OUTPUT_BYTES / 1e6} MB.`);
    if (code === 'ENOENT' || /not a git repository/.test(stderr)) throw new GitError('no-repository');
    throw new GitError(/promisor|lazy fetch/.test(stderr) ? 'partial-clone' : 'git-failed', stderr.slice(-500));
  }

  private async objectFrom(args: readonly string[]): Promise<string | undefined> {
    const { failed, stdout } = await runGit(this.program, this.gitDir, args);
    return failed ? undefined : /^[0-9a-f]{40,64}(?=\s*$)/.exec(stdout.toString())?.[0];
  }
}
