import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, nextStepFor, ToolkitError, UsageError } from '../../../../core/errors.ts';
import { pathWithin } from '../../../../core/system/files/paths.ts';
import { renameWhenFree } from '../../../../core/system/files/rename.ts';
import { realPathOf } from '../../files/root.ts';
import { firstBytes, textFrom } from '../../files/text.ts';
import { isVersionControl, statOf } from '../../files/walk.ts';
import type { RepoJob } from '../options.ts';
import { isReceipt } from './marks.ts';

export interface Destination {
  /** From the root, if it is inside. A folder's path ends in a slash. */
  within: string | undefined;
  /** One text for each of its files, in their order. */
  write(...texts: string[]): void;
}

const ELSEWHERE = { next: 'Name another place for the output.' };

/** The file `job.out`, checked before any work is done. */
export function outputFile({ root, out }: RepoJob): Destination | undefined {
  if (out === undefined) return undefined;
  const file = join(realPathOf(dirname(out)), basename(out));
  const within = pathWithin(root, file);
  return destination([file], within, within !== undefined);
}

/** The folder `job.out`. The last of `names` is written last, so if it is there, the others are whole. */
export function outputFolder({ root, out }: RepoJob, names: readonly string[]): Destination | undefined {
  if (out === undefined) return undefined;
  const folder = realPathOf(out);
  const within = pathWithin(root, folder);
  if (within === '') throw new UsageError('The output folder is the root, which it would leave out.', ELSEWHERE);
  if (statOf(folder) && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${out} is not a folder.`, ELSEWHERE);
  return destination(
    names.map((name) => join(folder, name)),
    within && `${within}/`,
    true,
  );
}

/** With `isGuarded`, only earlier output is replaced: a project may well have a manifest.json of its own. */
function destination(files: readonly string[], within: string | undefined, isGuarded: boolean): Destination {
  if (within && isVersionControl(within)) throw new UsageError(`${within} belongs to version control.`, ELSEWHERE);
  const odd = files.find((file) => statOf(file)?.isFile() === false);
  if (odd) throw new UsageError(`${odd} is a folder, a link or a device, and not a file to replace.`, ELSEWHERE);
  const present = isGuarded ? files.filter((file) => statOf(file)?.size) : [];
  const foreign = present.find((file) => !isOurs(file));
  const isVouchedFor = present.some((file) => file === files.at(-1) && isOurs(file));
  if (foreign && !isVouchedFor) {
    throw new UsageError(`${foreign} is not the output of a repo command, so it is not replaced.`, {
      next: 'Delete it, or name another place for the output.',
    });
  }
  return { within, write: (...texts) => replaceAll(files, texts) };
}

function isOurs(file: string): boolean {
  return isReceipt(textFrom(firstBytes(file, 8192)).text ?? '');
}

/** Nothing is renamed until every draft is whole, so a full disk leaves the earlier output as it was. */
function replaceAll(files: readonly string[], texts: readonly string[]): void {
  const drafts = new Map<string, string>();
  try {
    for (const [at, file] of files.entries()) {
      mkdirSync(dirname(file), { recursive: true });
      const draft = join(dirname(file), `.${basename(file)}.toolkit-draft-${process.pid}`);
      drafts.set(draft, file);
      writeFileSync(draft, texts[at] ?? '', { flag: 'wx', flush: true });
    }
    for (const [draft, file] of drafts) renameWhenFree(draft, file);
  } catch (cause) {
    const next = nextStepFor(cause) ?? ELSEWHERE.next;
    throw new ToolkitError(`The output cannot be written (${messageOf(cause)}).`, { next, cause });
  } finally {
    for (const draft of drafts.keys()) rmSync(draft, { force: true });
  }
}
