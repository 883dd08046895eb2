/** For hosts that hand a hook's command to a shell: a POSIX one, or PowerShell on Windows. */

export interface Command {
  command: string;
  args: readonly string[];
}

export function commandLine({ command, args }: Command, platform = process.platform): string {
  const isWindows = platform === 'win32';
  // PowerShell takes curly quotes for straight ones.
  const escaped = (word: string): string =>
    isWindows ? word.replace(/['\u2018-\u201B]/g, '$&$&') : word.replaceAll("'", String.raw`'\''`);
  const quoted = (word: string): string => (/^[\w/][\w./-]*$/.test(word) ? word : `'${escaped(word)}'`);
  const words = [isWindows ? command.replaceAll('\\', '/') : command, ...args].map(quoted).join(' ');
  return isWindows ? `& ${words}` : words;
}

/**
 * Our own hook. A POSIX shell answers a missing or corrupt program with a message and a code such as 127 or 2,
 * which hosts take for a denial.
 */
export function ourCommandLine(launcher: string, host: string, platform = process.platform): string {
  const line = commandLine({ command: launcher, args: ['hook', host] }, platform);
  return platform === 'win32' ? line : `${line} 2>/dev/null || true`;
}

export function isOurCommandLine(line: unknown, host: string): line is string {
  return typeof line === 'string' && /toolkit(?:\.exe)?'? hook (\w+)/.exec(line)?.[1] === host;
}

/** How such a host starts the line. */
export function throughShell(line: string): Command {
  return process.platform === 'win32'
    ? { command: 'powershell.exe', args: ['-NoProfile', '-NonInteractive', '-Command', line] }
    : { command: '/bin/sh', args: ['-c', line] };
}
