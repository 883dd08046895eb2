import { once } from 'node:events';
import { closeSync, fstatSync } from 'node:fs';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { execa } from 'execa';
import { codeOf, ToolkitError } from '../../core/errors.ts';
import type { Context } from '../../engines/context.ts';
import { sweepQuietly } from '../../engines/retention/sweep.ts';
import { Batches } from './batches.ts';
import { OutputFilter } from './output.ts';
import { handOver, openPipe } from './pipe.ts';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;

/** The exit codes are those of a shell. */
class StartError extends ToolkitError {
  override readonly exitCode: number;

  constructor(program: string, code: string | undefined) {
    const missing = code === 'ENOENT';
    super(missing ? `${program} was not found.` : `${program} could not be started (${code}).`, {
      next: missing ? 'run starts no shell: for pipes or &&, use run -- sh -c "…".' : 'Check that it is executable.',
    });
    this.exitCode = missing ? 127 : 126;
  }
}

/** The command as it would be typed, for the filters to read. */
function typed(argv: readonly string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** After `2>&1` the two share a batch, so that their order holds. */
function sharesOutput(): boolean {
  try {
    const [out, error] = [fstatSync(1), fstatSync(2)];
    return out.ino !== 0 && out.ino === error.ino && out.dev === error.dev;
  } catch {
    // Not every Windows handle can be examined.
    return false;
  }
}

/** Runs a program with its output filtered, and ends this process as the program ended. */
export async function runFiltered(
  context: Context,
  [program, ...args]: [string, ...string[]],
  holdMs: number,
): Promise<void> {
  using filter = new OutputFilter(context, typed([program, ...args]));
  const out = new Batches(process.stdout, filter, holdMs);
  const error = sharesOutput() ? out : new Batches(process.stderr, filter, holdMs);
  const pipes = new Map([...new Set([out, error])].map((batches) => [batches, openPipe(context.home)]));
  // execa's types know only the first few descriptors.
  const [stdout, stderr] = [out, error].map((batches) => (pipes.get(batches)?.writer ?? 'pipe') as 'pipe');
  const options = {
    stdin: 'inherit',
    stdout,
    stderr,
    buffer: false,
    reject: false,
    forceKillAfterDelay: false,
  } as const;
  const child = execa(program, args, options);
  for (const pipe of pipes.values()) if (pipe) closeSync(pipe.writer);
  out.take(pipes.get(out)?.reader ?? child.stdout);
  error.take(pipes.get(error)?.reader ?? child.stderr);
  for (const signal of SIGNALS.filter((name) => name in constants.signals)) {
    // A terminal sends these two to the whole process group, and a second Ctrl-C means "stop at once" to many programs.
    const arrivesAnyway = (signal === 'SIGINT' || signal === 'SIGQUIT') && isatty(0);
    process.on(signal, () => arrivesAnyway || child.kill(signal));
  }

  const [exitCode, signal] = (await once(child.nodeChildProcess, 'exit').catch((cause) => {
    throw new StartError(program, codeOf(cause));
  })) as [number | null, NodeJS.Signals | null];
  await Promise.all([...pipes.keys()].map((batches) => batches.drain()));
  for (const batches of pipes.keys()) await batches.flush({ failed: exitCode !== 0 });
  for (const [batches, pipe] of pipes) if (pipe && !pipe.reader.readableEnded) handOver(pipe, batches === out ? 1 : 2);
  await sweepQuietly(filter.session);
  process.exitCode = exitCode ?? 128 + (signal ? constants.signals[signal] : 0);
  if (!signal) return;
  process.removeAllListeners(signal);
  // Node ignores SIGPIPE and opens its inspector on SIGUSR1, so those end in the exit code alone.
  if (signal !== 'SIGPIPE' && signal !== 'SIGUSR1') process.once('exit', () => process.kill(process.pid, signal));
}
