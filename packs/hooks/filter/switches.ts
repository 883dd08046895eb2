import type { Config } from '../../../core/config/config.ts';
import type { Origin } from '../../../core/kernel/events.ts';
import type { Feature } from '../../../core/kernel/feature.ts';
import { excludedCommands, excludedSessions, filterEnabled } from '../settings.ts';
import type { Call } from './filter.ts';

const ASKS_FOR_RAW = /(?:^|[\s;&(])(?:TOOLKIT_RAW=1\b|# ?toolkit:raw\b)/;

/** `git log` matches `git log -5` and not `git logs`. A final `*` matches any ending. */
function startsWith(text: string, entry: string): boolean {
  return entry.endsWith('*') ? text.startsWith(entry.slice(0, -1)) : `${text} `.startsWith(`${entry} `);
}

async function namesOf({ kind, name, subject }: Call): Promise<string[]> {
  if (kind !== 'shell') return [name];
  const { parseCommand, programWords } = await import('./command/parse.ts');
  const stages = parseCommand(subject).flatMap((pipeline) => pipeline.stages);
  return [name, ...stages.flatMap(({ words }) => [words.join(' '), programWords(words).join(' ')])];
}

/** The switch that excludes a call, if one does. */
export async function switchFor(config: Config, { session }: Origin, call: Call): Promise<string | undefined> {
  const enabled = config.explain(filterEnabled);
  if (!enabled.value) return `${filterEnabled.key} is false in ${enabled.from}`;
  if (config.get(excludedSessions).includes(session)) return `${excludedSessions.key} holds this session`;
  if (call.kind === 'shell' && ASKS_FOR_RAW.test(call.subject)) return 'the command asks for raw output';
  const entries = config.get(excludedCommands);
  const names = entries.length > 0 ? await namesOf(call) : [];
  const entry = entries.find((candidate) => names.some((name) => startsWith(name, candidate)));
  return entry && `${excludedCommands.key} holds "${entry}"`;
}

export function switchesFeature(config: Config): Feature<'tool-call' | 'tool-result'> {
  return {
    pack: 'hooks',
    name: 'switches',
    // Before every feature that could keep something of the call.
    order: 0,
    events: ['tool-call', 'tool-result'],
    async decide({ origin, call }) {
      const reason = await switchFor(config, origin, call);
      return reason ? { action: 'skip', reason } : undefined;
    },
  };
}
