import type { AgentEvent, Origin } from '../../core/kernel/events.ts';
import { keepFresh } from '../../core/system/files/fresh.ts';
import type { Env } from '../../core/system/home.ts';
import { callOf } from './calls.ts';
import { locate } from './paths.ts';
import type { ResultPayload, ToolPayload } from './payload.ts';
import { failureOf, type Response, responseOf } from './responses.ts';
import { denialOf, layersFor, readSettings, ruleFor } from './settings.ts';

/** The event of a per-tool hook. What our own tools return, `expand` above all, is never touched. */
export function toolExchange(
  payload: ToolPayload,
  origin: Origin,
  env: Env,
): { event: AgentEvent; withText?: Response['withText'] } | undefined {
  if (payload.tool_name.startsWith(ruleFor(''))) return undefined;
  const call = callOf(payload.tool_use_id, payload.tool_name, payload.tool_input);
  if (payload.hook_event_name === 'PreToolUse') return { event: { type: 'tool-call', origin, call } };
  if (payload.toolkit_mod === 'handled') return undefined;
  const event = { type: 'tool-result', origin, call } as const;
  const response =
    payload.hook_event_name === 'PostToolUse'
      ? responseOf(payload.tool_name, payload.tool_response)
      : failureOf(payload.error, payload.toolkit_mod === 'replaces');
  // An edit or an image has no text for us, but it is still a step of the agent's.
  if (!response) return { event: { ...event, result: { text: '', failed: false }, unreachable: 'not text' } };
  const unreachable = response.obstacle ?? whyNoExpand(payload, env, origin.project);
  return { event: { ...event, result: response.result, unreachable }, withText: response.withText };
}

const denialByProject = new Map<string, () => unknown>();

function whyNoExpand(payload: ResultPayload, env: Env, project: string): string | undefined {
  // An agent's definition can narrow its tools, and only our mod can tell whether it does.
  if ((payload.agent_id || payload.agent_type) && !payload.toolkit_mod) return 'this agent may lack the expand tool';
  let denial = denialByProject.get(project);
  if (!denial) {
    const layers = layersFor(locate(env).settings, env.CLAUDE_PROJECT_DIR ?? project);
    denial = keepFresh(
      layers.map(({ path }) => path),
      () => denialOf('expand', readSettings(layers)),
    );
    denialByProject.set(project, denial);
  }
  return denial() ? 'a deny rule hides the expand tool' : undefined;
}
