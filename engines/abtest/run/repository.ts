import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import type { Env } from '../../../core/system/home.ts';
import type { TaskSource } from '../plan/source.ts';
import type { BenchTask } from '../plan/task-file.ts';
import { type Ended, endOf, type Runner } from './runner.ts';

/** A task's copy, as the agent finds it. */
export interface Copy {
  /** Puts the protected files back, and runs the check. */
  check(): Promise<Ended>;
}

export async function copyFor(task: BenchTask, source: TaskSource, runner: Runner): Promise<Copy> {
  const git = gitFor(task, runner);
  await git('init', '--quiet', '--initial-branch=main');
  if (source.isGit) {
    // Unlike a clone, this has no remote to push to and no later commit with the answer.
    await git(
      'fetch',
      '--quiet',
      '--no-tags',
      '--update-shallow',
      '--no-write-fetch-head',
      source.path,
      source.version,
    );
    await git('reset', '--quiet', '--hard', source.version);
  } else {
    await cp(source.path, runner.workspace.project, { recursive: true, verbatimSymlinks: true });
    await git('add', '--all');
    await git('commit', '--quiet', '--allow-empty', '--message=Start');
  }

  const setUp = task.setup === undefined ? undefined : await runner.shell(task.setup);
  if (setUp?.failed) {
    throw new ToolkitError(`The setup of the task "${task.name}" ${endOf(setUp)}`, {
      next: 'It runs in a fresh copy with an empty home directory. Correct it, or name what it needs in pass_env.',
    });
  }
  const putBack = await protect(task, runner);
  return {
    async check() {
      for (const args of putBack) {
        const ended = await runner.run('git', args);
        if (ended.failed) return ended;
      }
      return runner.shell(task.check);
    },
  };
}

/** Keeps the protected paths as the setup left them, and returns the git commands that put them back. */
async function protect(task: BenchTask, runner: Runner): Promise<string[][]> {
  if (task.protect.length === 0) return [];
  const paths = ['--', ...task.protect];
  // An index of its own, so that the agent finds nothing staged.
  const git = gitFor(task, runner, { GIT_INDEX_FILE: join(runner.workspace.root, 'protected.index') });
  await git('add', '--force', ...paths);
  await git('ls-files', '--error-unmatch', ...paths);
  return [
    ['restore', `--source=${await git('write-tree')}`, '--staged', '--worktree', ...paths],
    ['clean', '--force', '-d', ...paths],
  ];
}

function gitFor({ name }: BenchTask, runner: Runner, env?: Env): (...args: string[]) => Promise<string> {
  return async (...args) => {
    const ended = await runner.run('git', args, { env });
    if (!ended.failed) return ended.output;
    throw new ToolkitError(`In the copy for the task "${name}", git ${args[0]} ${endOf(ended)}`, {
      next: "Check the task's repo, ref and protect.",
    });
  };
}
