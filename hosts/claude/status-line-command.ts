// The command that the host's settings hold. The user's own command stays readable in it, and runs without us.
import { homedir } from 'node:os';
import { pathWithin } from '../../core/system/files/paths.ts';
import { commandLine } from '../common/command-line.ts';
import { KEPT_LINE_VARIABLE as KEPT } from '../status-line.ts';

const POSIX = new RegExp(String.raw`^export ${KEPT}='((?:[^']|'\\'')*)'; `);
const POWERSHELL = new RegExp(String.raw`^\$env:${KEPT}='((?:[^']|'')*)'; `);
const OURS =
  /^(?:& )?(?:'(?:[^']|''|'\\'')*|\S*)toolkit(?:\.exe)?'? statusline(?: 2>\/dev\/null \|\| (?:true|eval "\$\w+"))?$/;

/** The fallback serves a data dir that was deleted, and a rollback to a toolkit that has no status line. */
export function ourLine(launcher: string, kept: string | undefined, inPowerShell: boolean): string {
  const args = ['statusline'];
  if (inPowerShell) {
    const start = kept === undefined ? '' : `$env:${KEPT}='${kept.replace(/['\u2018-\u201B]/g, '$&$&')}'; `;
    return start + commandLine({ command: launcher, args }, 'win32');
  }
  const command = process.platform === 'win32' ? launcher.replaceAll('\\', '/') : launcher;
  // There is one line for all machines that share the settings, and their home folders differ.
  const inHome = process.platform === 'win32' ? undefined : pathWithin(homedir(), launcher);
  const isPlain = inHome !== undefined && /^[\w./-]+$/.test(inHome);
  const ours = `${isPlain ? `~/${inHome} statusline` : commandLine({ command, args }, 'linux')} 2>/dev/null`;
  if (kept === undefined) return `${ours} || true`;
  return `export ${KEPT}='${kept.replaceAll("'", String.raw`'\''`)}'; ${ours} || eval "$${KEPT}"`;
}

/** The user's part of a command: what a line of ours keeps, and of any other line all of it. */
export function usersPart(line: string): string | undefined {
  const posix = POSIX.exec(line)?.[1]?.replaceAll(String.raw`'\''`, "'");
  const kept = posix ?? POWERSHELL.exec(line)?.[1]?.replace(/(['\u2018-\u201B])\1/g, '$1');
  return kept ?? (OURS.test(line) || !line.trim() ? undefined : line);
}
