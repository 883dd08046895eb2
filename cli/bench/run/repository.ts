import { cp } from 'node:fs/promises';
import { ToolkitError } from '../../../core/errors.ts';
import type { Source } from '../plan/source.ts';
import type { Task } from '../plan/task-file.ts';
import { type Ended, endOf, type Runner } from './runner.ts';

/** A task's copy, as the agent finds it. */
export interface Copy {
  /** Puts the protected files back, and runs the check. */
  check(): Promise<Ended>;
}

export async function copyFor(task: Task, source: Source, runner: Runner): Promise<Copy> {
  const git = async (...args: string[]): Promise<string> => {
    const ended = await runner.run('git', args);
    if (!ended.failed) return ended.output;
    throw new ToolkitError(`In the copy for the task "${task.name}", git ${args[0]} ${endOf(ended)}`, {
      next: "Check the task's repo, ref and protect.",
    });
  };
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
  const start = await git('rev-parse', 'HEAD');
  if (task.protect.length > 0) await git('ls-files', '--error-unmatch', '--', ...task.protect);

  const setUp = task.setup === undefined ? undefined : await runner.shell(task.setup);
  if (setUp?.failed) {
    throw new ToolkitError(`The setup of the task "${task.name}" ${endOf(setUp)}`, {
      next: 'It runs in a fresh copy with an empty home directory. Correct it, or name what it needs in pass_env.',
    });
  }
  return {
    async check() {
      const restore = ['restore', `--source=${start}`, '--staged', '--worktree', '--', ...task.protect];
      const restored = task.protect.length > 0 ? await runner.run('git', restore) : undefined;
      return restored?.failed ? restored : runner.shell(task.check);
    },
  };
}
