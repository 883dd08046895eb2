import * as v from 'valibot';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { Outcome } from '../../core/kernel/dispatch.ts';
import { type AgentEvent, type Origin, SESSION_SOURCES } from '../../core/kernel/events.ts';
import { lenient } from '../../core/text/validate.ts';
import type { HookAdapter, HookExchange } from '../host.ts';
import { callOf } from './calls.ts';
import { RuleSchema, ruleOn } from './permission.ts';
import { responseOf } from './responses.ts';

const fields = v.record(v.string(), v.unknown());
const call = v.object({ tool: v.string(), callID: v.string(), args: v.fallback(fields, {}) });
const common = {
  directory: v.string(),
  session: v.string(),
  parent: v.optional(v.string()),
  model: v.optional(v.string()),
  start: v.optional(v.picklist(SESSION_SOURCES)),
};

/** What our plugin sends. */
const PayloadSchema = v.variant('event', [
  v.object({ ...common, event: v.literal('prompt'), text: v.string() }),
  v.object({ ...common, event: v.picklist(['pre-compact', 'session-end']) }),
  v.object({ ...common, event: v.literal('tool-call'), call }),
  v.object({
    ...common,
    event: v.literal('tool-result'),
    call,
    output: fields,
    server: v.optional(v.string()),
    rules: lenient(v.array(RuleSchema)),
  }),
]);

type Payload = v.InferOutput<typeof PayloadSchema>;

const plainReply = ({ context, refusal }: Outcome): string => JSON.stringify({ context, refusal });

export const adapter: HookAdapter = {
  receive(raw, _env, projectOf) {
    const parsed = v.safeParse(PayloadSchema, raw);
    if (!parsed.success) return undefined;
    const payload = parsed.output;
    if ('call' in payload && payload.call.tool.startsWith(`${SERVER_NAME}_`)) return undefined;
    const { session, parent, model, start } = payload;
    const project = projectOf(payload.directory);
    const origin: Origin = { host: 'opencode', session: parent ?? session, agent: parent && session, project, model };
    // OpenCode takes context only with a message or a result, so a start is told with the next of those.
    const before: AgentEvent[] = [];
    if (start && parent) before.push({ type: 'subagent-start', origin });
    else if (start) before.push({ type: 'session-start', origin, source: start });
    return { before, ...exchangeOf(payload, origin) };
  },
};

function exchangeOf(payload: Payload, origin: Origin): HookExchange {
  if (payload.event === 'prompt') return { event: { type: 'prompt', origin, text: payload.text }, reply: plainReply };
  if (!('call' in payload)) return { event: { type: payload.event, origin }, reply: plainReply };
  const call = callOf(payload.call.callID, payload.call.tool, payload.call.args);
  if (payload.event === 'tool-call') return { event: { type: 'tool-call', origin, call }, reply: plainReply };
  const { result, room, unreachable, patch } = responseOf(payload.output, call.kind === 'shell');
  return {
    event: { type: 'tool-result', origin, call, result, room, unreachable: unreachable ?? whyNoExpand(payload) },
    reply: ({ replacement, context }) =>
      JSON.stringify({ output: (replacement ?? context) === undefined ? undefined : patch(replacement, context) }),
  };
}

function whyNoExpand({ server, rules }: Payload & { event: 'tool-result' }): string | undefined {
  if (server !== 'connected') return 'the MCP server is not connected';
  return rules && ruleOn('expand', rules)?.action === 'allow' ? undefined : 'this agent may not call expand unasked';
}
