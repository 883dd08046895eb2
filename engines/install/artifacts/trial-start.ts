import { execa } from 'execa';
import * as v from 'valibot';
import { ToolkitError } from '../../../core/errors.ts';
import type { Runtime } from '../../../core/installation/state.ts';
import { validateJson } from '../../../core/text/validate.ts';

const TIMEOUT_MS = 60_000;

/** Starts a new binary once, in a data dir of its own, before anything depends on it. */
export async function trialStart(binary: string, runtime: Runtime, scratchHome: string): Promise<void> {
  const next = 'It was not activated. Check that this system can run it, and that the data dir is not mounted noexec.';
  const what = `toolkit ${runtime.version} for ${runtime.target}`;
  const options = { env: { TOOLKIT_HOME: scratchHome }, stdin: 'ignore', timeout: TIMEOUT_MS, reject: false } as const;
  const result = await execa(binary, ['--self-check'], options);
  if (result.failed) {
    const cause = result.stderr
      ?.trim()
      .split('\n')
      .findLast((line) => /error|not found/i.test(line));
    const ending = result.code ?? result.signal ?? `exit code ${result.exitCode}`;
    throw new ToolkitError(`${what} does not start here: ${cause ?? ending}.`, { next });
  }
  const expected = v.object({ version: v.literal(runtime.version), fts5: v.literal(true) });
  validateJson(expected, result.stdout, `The self-check of ${what}`, next);
}
