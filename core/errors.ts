/** A failure that the user can act on: `message` names the cause and `next` the step to take. */
export class ToolkitError extends Error {
  readonly next: string | undefined;
  readonly exitCode: number = 1;

  constructor(message: string, options: { next?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.next = options.next;
  }
}

export class UsageError extends ToolkitError {
  override readonly exitCode: number = 2;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

// A model may read these after a command of its own, so none says to run anything again.
const NO_SPACE = 'Free some disk space.';
const NO_ACCESS = 'Check who owns that path and that it is writable.';
const UNWRITABLE = "The data dir's disk is full or read-only. Free some space or make it writable.";
export const REPAIR_DATABASE = '"toolkit doctor --fix" repairs the database, and keeps all that can be read.';
const STEP_FOR_CODE: Record<string, string> = {
  ENOSPC: NO_SPACE,
  EDQUOT: NO_SPACE,
  SQLITE_FULL: NO_SPACE,
  EACCES: NO_ACCESS,
  EPERM: NO_ACCESS,
  EROFS: NO_ACCESS,
  SQLITE_READONLY: UNWRITABLE,
  SQLITE_CANTOPEN: UNWRITABLE,
  SQLITE_IOERR: UNWRITABLE,
  SQLITE_CORRUPT: REPAIR_DATABASE,
  SQLITE_NOTADB: REPAIR_DATABASE,
  SQLITE_BUSY: 'Another process holds the database. Wait until it has finished.',
};

/** The step to take after an error, for ours and for those of the system that users can mend. */
export function nextStepFor(error: unknown): string | undefined {
  if (error instanceof ToolkitError) return error.next;
  // SQLite's extended codes, such as SQLITE_BUSY_SNAPSHOT, take the step of their family.
  return STEP_FOR_CODE[codeOf(error)?.split('_', 2).join('_') ?? ''];
}

/** The cause and the next step in one line, as a model is told them. */
export function explanationOf(error: unknown): string {
  return [messageOf(error), nextStepFor(error)].filter(Boolean).join(' ');
}
