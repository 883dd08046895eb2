import * as v from 'valibot';
import { ToolkitError } from '../../core/errors.ts';
import { validateJson } from '../../core/text/validate.ts';
import { runCommandHook } from '../command-hook.ts';
import type { DriveOptions } from '../host.ts';
import { isOurCommandLine, throughShell } from './command-line.ts';

/** Runs our command among the `hooks` of an event through a shell, as the host would, and returns its reply. */
export function runOurHook(
  host: string,
  hooks: readonly Record<string, unknown>[],
  payload: { hook_event_name: string },
  options: DriveOptions,
): Promise<string> {
  const line = hooks.map(({ command }) => command).find((command) => isOurCommandLine(command, host));
  if (!line) throw new ToolkitError(`no ${payload.hook_event_name} hook runs toolkit`);
  return runCommandHook(throughShell(line), payload, options);
}

const ContextReplySchema = v.object({ hookSpecificOutput: v.object({ additionalContext: v.string() }) });

export function contextIn(reply: string): string {
  return reply && validateJson(ContextReplySchema, reply, "the hook's reply").hookSpecificOutput.additionalContext;
}
