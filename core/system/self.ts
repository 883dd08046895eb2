import { isSingleFile } from './assets.ts';

/** Starts this same toolkit again: the binary, or the launcher script on the pinned Node. */
export function selfCommand(...args: string[]): [file: string, args: string[]] {
  return [process.execPath, isSingleFile ? args : [process.argv[1] ?? '', ...args]];
}
