import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Home } from '../../core/system/home.ts';
import { withLock } from '../../engines/install/apply/lock.ts';
import { Sandbox } from '../harness/sandbox.ts';

test('a command that has lost the lock says so and ends', async () => {
  const home = new Home(Sandbox.create().dataDir);
  const exit = vi.spyOn(process, 'exit').mockImplementation(() => {});
  onTestFinished(() => exit.mockRestore());
  const context = { home, progress: { start() {}, stop() {} }, warn: vi.fn() };
  await new Promise((resolve, reject) => {
    withLock(context, () => {
      rmSync(home.lock, { recursive: true });
      // The real exit would end the work here.
      vi.waitFor(() => expect(exit).toHaveBeenCalledWith(1), 30_000).then(resolve, reject);
      return new Promise(() => {});
    });
  });
  expect(context.warn).toHaveBeenCalledWith(expect.stringContaining('what is left to do'));
});
