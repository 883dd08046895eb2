import { existsSync } from 'node:fs';
import { ToolkitError } from '../../../core/errors.ts';
import { NewerStateError, readState } from '../../../core/installation/state.ts';
import type { Home } from '../../../core/system/home.ts';

/** A state that a newer toolkit wrote is not damaged, and is never replaced. */
export function isStateDamaged(home: Home, file: string = home.stateFile): boolean {
  if (!existsSync(file)) return existsSync(home.stateCopy) || file === home.stateCopy;
  try {
    readState(home, file);
    return false;
  } catch (error) {
    return error instanceof ToolkitError && !(error instanceof NewerStateError);
  }
}
