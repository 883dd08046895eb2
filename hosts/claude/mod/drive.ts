// Plays our mod's part against the installed binary, for the packs' probes.
import { execa } from 'execa';
import { ToolkitError } from '../../../core/errors.ts';
import type { Driver } from '../../../core/session/probe.ts';
import type { DriveOptions } from '../../host.ts';
import { type ApiMessage, MOD_ARGS, MOD_PROTOCOL, type ModAsk, type ModExchanges, type ModReply } from './protocol.ts';

const TIMEOUT_MS = 20_000;

export function driveMod(launcher: string, { project, env }: DriveOptions): Pick<Driver, 'failShell' | 'fold'> {
  async function ask<T extends keyof ModExchanges>(message: ModAsk<T> & { type: T }): Promise<ModReply<T>> {
    const input = [{ type: 'start', protocol: MOD_PROTOCOL }, message]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join('');
    const options = { cwd: project, env, extendEnv: false, timeout: TIMEOUT_MS, reject: false, lines: true } as const;
    const ended = await execa(launcher, MOD_ARGS, { ...options, input });
    const [needs, reply] = ended.failed ? [] : ended.stdout.map((line) => JSON.parse(line));
    if (!needs) throw new ToolkitError(`the mod's process did not answer (${ended.shortMessage ?? 'no reply'})`);
    return reply ?? undefined;
  }
  return {
    async failShell(command, output) {
      const error = `Exit code 1\n${output}`;
      const call = { tool_name: 'Bash', tool_use_id: 'probe-failure', tool_input: { command } };
      const payload = {
        hook_event_name: 'PostToolUseFailure',
        session_id: 'probe-failure',
        cwd: project,
        ...call,
        error,
      };
      const reply = await ask({ type: 'hook', payload: { ...payload, toolkit_mod: 'replaces' } });
      return JSON.parse(reply || '{}').hookSpecificOutput?.updatedToolOutput ?? error;
    },
    async fold({ prompt, commands, answer }) {
      const said = (role: ApiMessage['role'], text: string): ApiMessage => ({
        role,
        content: [{ type: 'text', text }],
      });
      const work = commands.flatMap(({ command, output }, at): ApiMessage[] => [
        { role: 'assistant', content: [{ type: 'tool_use', id: `call-${at}`, name: 'Bash', input: { command } }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: `call-${at}`, content: output }] },
      ]);
      const messages = [said('user', prompt), ...work, said('assistant', answer)];
      const history = { messages, rows: [{ index: 0, text: prompt, results: [] }] };
      const reply = await ask({ type: 'fold', thread: { session: 'probe' }, history, trigger: 'idle' });
      const texts = reply?.rows.flatMap((row) =>
        typeof row === 'number' ? prompt : [row.text, ...(row.toolResults ?? []).map(({ text }) => text)],
      );
      return texts?.filter(Boolean).join('\n');
    },
  };
}
