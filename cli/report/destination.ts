import { mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, nextStepFor, ToolkitError } from '../../core/errors.ts';
import { replaceFile } from '../../core/system/files/replace.ts';
import { bytesAt } from '../../core/transcripts/lines.ts';
import { SIGNATURE } from './page/document.ts';

const HEAD_BYTES = 512;

/** An earlier report can be made again, so only another file needs consent. Asked before the long reading. */
export function checkDestination(file: string, replace: boolean): void {
  const stat = explained(file, () => statSync(file, { throwIfNoEntry: false }));
  if (!stat) return;
  if (!stat.isFile())
    throw new ToolkitError(`${file} is ${stat.isDirectory() ? 'a folder' : 'not a regular file'}.`, {
      next: 'Give --out the name of a file, such as report.html.',
    });
  if (replace || stat.size === 0 || explained(file, () => bytesAt(file, 0, HEAD_BYTES)).includes(SIGNATURE)) return;
  throw new ToolkitError(`${file} exists already, and is no report.`, {
    next: 'Choose another file, or add --yes to replace it.',
  });
}

export function savePage(file: string, page: string): void {
  explained(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, page);
  });
}

function explained<T>(file: string, step: () => T): T {
  try {
    return step();
  } catch (cause) {
    throw new ToolkitError(`${file} cannot be written: ${messageOf(cause)}`, {
      next: nextStepFor(cause) ?? 'Choose another place with --out.',
      cause,
    });
  }
}
