import { execa } from 'execa';
import { ToolkitError } from '../../../core/errors.ts';
import type { Manifest } from '../../../core/installation/manifest.ts';
import type { Proof } from '../../../core/session/pack-health.ts';
import type { Context } from '../../context.ts';

const TIMEOUT_MS = 20_000;
/** The reply fields by which hosts take a rewritten command. */
const REWRITE = /"(?:updatedInput|updated_input)"|"hookSpecificOutput".*"tool_input"/s;

type Place = Pick<Context, 'project' | 'env'>;

/** Starts another person's binary as a host would. With no `host`, it is started as its first hook is. */
export async function proveProgram(place: Place, manifest: Manifest, command: string, host?: string): Promise<Proof> {
  const { probe, program } = manifest;
  if (probe.kind === 'program-tool' && program?.server) {
    const { connectToServer } = await import('../../../core/system/mcp-client.ts');
    await using server = await connectToServer({ command, args: program.server.args }, place.project, place.env);
    return expecting(await server.call(probe.tool, probe.input), probe.expect, `its ${probe.tool} tool`);
  }
  const hook = program?.hooks.find((candidate) => candidate.host === host) ?? program?.hooks[0];
  if (probe.kind !== 'program-hook' || !hook)
    throw new ToolkitError(`its probe of kind ${probe.kind} has nothing to drive`);

  const options = { input: JSON.stringify(probe.input), cwd: place.project, env: place.env, timeout: TIMEOUT_MS };
  const result = await execa(command, hook.args, { ...options, extendEnv: false, reject: false });
  if (result.failed)
    throw new ToolkitError(`its hook failed (${result.code ?? result.signal ?? `exit code ${result.exitCode}`})`);
  if (REWRITE.test(result.stdout) && !program?.rewritesCommands) {
    throw new ToolkitError('its hook rewrites commands, and its manifest does not say so');
  }
  return expecting(result.stdout, probe.expect, `its ${hook.event} hook`);
}

function expecting(answer: string, expected: string, what: string): Proof {
  if (!answer.includes(expected)) throw new ToolkitError(`${what} did not answer with "${expected}"`);
  return { summary: `${what} answered a sample as the pack says it should` };
}
