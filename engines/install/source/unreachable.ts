import { ToolkitError } from '../../../core/errors.ts';

/** The source did not deliver. Unlike a wrong digest this may pass, so the work is kept for later. */
export class UnreachableError extends ToolkitError {}
