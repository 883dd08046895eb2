import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import { TASK_FILE } from '../plan/plan.ts';
import { SHOP } from './shop.ts';
import { SAMPLE_TASKS } from './tasks.ts';

/** Returns the task file's path. */
export function writeSamples(dir: string): string {
  const [taskFile, repository] = [resolve(dir, TASK_FILE), resolve(dir, 'shop')];
  const taken = [taskFile, repository].find(existsSync);
  if (taken)
    throw new ToolkitError(`${taken} is already there.`, { next: 'Nothing was written. Name another folder.' });
  for (const [name, content] of Object.entries(SHOP)) {
    mkdirSync(dirname(join(repository, name)), { recursive: true });
    writeFileSync(join(repository, name), content);
  }
  writeFileSync(taskFile, SAMPLE_TASKS);
  return taskFile;
}
