import { execa } from 'execa';
import { ROOT } from './project.ts';

const TIMEOUT_MS = 5 * 60_000;

/** Runs the user's npm, so that their registry, proxy and certificates apply. It never rejects. */
export async function npm(args: readonly string[], cwd = ROOT): Promise<{ stdout: string; problem?: string }> {
  const options = { cwd, stdin: 'ignore', timeout: TIMEOUT_MS, reject: false } as const;
  const result = await execa('npm', [...args, '--no-update-notifier', '--loglevel=warn'], options);
  const printed = result.stderr
    ?.split('\n')
    .find((line) => /^npm (?:warn audit|error) (?!code|syscall|errno)/.test(line));
  const problem = printed?.replace(/^npm (?:warn audit|error) /, '') ?? result.shortMessage;
  return { stdout: result.stdout ?? '', problem: result.failed ? problem : undefined };
}
