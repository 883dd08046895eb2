import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { sourceOf } from '../../engines/abtest/plan/source.ts';
import { endLeftovers } from '../../engines/abtest/run/leftovers.ts';
import { copyFor } from '../../engines/abtest/run/repository.ts';
import { Runner } from '../../engines/abtest/run/runner.ts';
import { Workspace } from '../../engines/abtest/run/workspace.ts';
import { benchRig, TASK } from './rig.ts';

test.each(['true', 'git add --all && git commit -qm work'])(
  'protected paths are checked as the setup left them, after an agent that ends with "%s"',
  async (ending) => {
    const { box } = benchRig({}, { files: { 'old.txt': 'committed\n' } });
    const workspace = Workspace.fresh();
    workspace.create();
    onTestFinished(() => workspace.remove());
    const supervision = { signal: new AbortController().signal, onProcess() {}, timeoutMs: 60_000, secrets: [] };
    const runner = new Runner(workspace, workspace.env(process.env, []), supervision);
    const task = {
      ...TASK,
      setup: 'echo patched > old.txt && echo added > new.txt',
      check: 'cat *.txt work',
      protect: ['*.txt'],
    };
    const copy = await copyFor(task, await sourceOf({ repo: box.project }, box.root, process.env), runner);
    await runner.shell(`for name in old.txt new.txt extra.txt work; do echo agent > $name; done && ${ending}`);
    expect((await copy.check()).output).toBe('added\npatched\nagent');
  },
);

test.runIf(process.platform === 'linux')(
  "what a run detached is ended with it, and another run's process is not",
  async () => {
    const [ours, other] = [Workspace.fresh(), Workspace.fresh()];
    const [left, unrelated] = [ours, other].map((workspace) =>
      execa('sleep', ['600'], { env: workspace.env(process.env, []), extendEnv: false, detached: true, reject: false }),
    );
    endLeftovers(ours);
    expect((await left).signal).toBe('SIGKILL');
    unrelated.kill('SIGTERM');
    expect((await unrelated).signal).toBe('SIGTERM');
  },
);
