import { ToolkitError } from '../errors.ts';
import { type LineSelection, linesIn } from '../text/lines.ts';
import type { Store } from './store.ts';

const GONE = 'What its notice left out cannot be brought back.';

export interface ExpandRequest extends LineSelection {
  id: string;
  /** Limits the lookup to what was archived in this project. */
  project?: string;
}

/** The original, byte for byte, or the lines of it that were asked for. */
export async function expand(store: Store, request: ExpandRequest): Promise<Buffer> {
  const { id, lines, grep, project } = request;
  const found = store.archive.get(id, project);
  // A model reads these, and the command that made the original may have deployed or deleted something.
  if (found.state === 'expired') {
    throw new ToolkitError(`${id} expired from the archive on ${new Date(found.at).toISOString().slice(0, 10)}.`, {
      next: GONE,
    });
  }
  if (found.state === 'damaged')
    throw new ToolkitError(`The archived copy of ${id} is damaged: it does not match its digest.`, { next: GONE });
  if (found.state === 'unknown') {
    throw new ToolkitError(`Nothing is archived as "${id}"${project ? ' in this project' : ''}.`, {
      next: 'Copy the id that follows "expand" in the notice, or search with a query.',
    });
  }
  if (lines === undefined && grep === undefined) return found.content;
  return Buffer.from(await linesIn(found.content.toString(), request));
}

/** Counts a fetch-back and keeps its original alive. The text is owed to the caller even if this fails. */
export function noteExpand(store: Store, id: string, via: 'tool' | 'command', bytes: number): void {
  try {
    store.archive.touch(id);
    store.measurements.recordExpand(id, via, bytes);
  } catch {
    // The database is locked or read-only.
  }
}
