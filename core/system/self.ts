import { isSingleFile } from './assets.ts';

/** Starts this same toolkit again: the binary, or the launcher script on the pinned Node. */
export function selfCommand(...args: string[]): [file: string, args: string[]] {
  return [process.execPath, isSingleFile ? args : [process.argv[1] ?? '', ...args]];
}

/** Starts it as a process that may outlive this one. execa would take longer to load than a status line takes to draw. */
export function startSelfBehind(...args: string[]): void {
  const { spawn } = process.getBuiltinModule('node:child_process');
  spawn(...selfCommand(...args), { detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => undefined)
    .unref();
}
