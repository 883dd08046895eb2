import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as v from 'valibot';
import { keepFresh } from '../../files/fresh.ts';
import type { Env } from '../../installation/home.ts';
import { MAX_RESULT_BYTES } from '../../kernel/dispatch.ts';
import type { ToolResult } from '../../kernel/events.ts';
import type { HookAdapter } from '../host.ts';
import { locate } from './paths.ts';
import { denialOf, layersFor, readSettings } from './settings.ts';

/** What the model gets for output that the host saved to a file: a 2 KB preview and a few lines around it. */
const PREVIEW_BYTES = 2300;

/** An `mcp_tool` hook gets objects as JSON text and missing fields as "". A command hook gets them as they are. */
const embedded = <S extends v.GenericSchema>(schema: S) =>
  v.pipe(
    v.unknown(),
    v.transform((value): unknown => (typeof value === 'string' ? JSON.parse(value) : value)),
    schema,
  );
const text = v.optional(v.string(), '');

const PayloadSchema = v.object({
  hook_event_name: v.literal('PostToolUse'),
  session_id: v.string(),
  cwd: text,
  agent_id: text,
  agent_type: text,
  model: text,
  tool_name: v.literal('Bash'),
  tool_use_id: text,
  tool_input: embedded(v.object({ command: v.string() })),
  tool_response: embedded(
    v.looseObject({
      stdout: v.string(),
      stderr: text,
      interrupted: v.optional(v.boolean(), false),
      isImage: v.optional(v.boolean(), false),
      persistedOutputPath: v.optional(v.string()),
    }),
  ),
});

type Payload = v.InferOutput<typeof PayloadSchema>;

/** The fields that the wiring asks the host to pass. */
export const PAYLOAD_FIELDS: readonly string[] = Object.keys(PayloadSchema.entries);

export const adapter: HookAdapter = {
  receive(raw, env, projectOf) {
    const parsed = v.safeParse(PayloadSchema, raw);
    if (!parsed.success || parsed.output.tool_response.isImage) return undefined;
    const payload = parsed.output;
    const project = projectOf(payload.cwd);
    const { result, obstacle } = resultOf(payload.tool_response);
    return {
      event: {
        type: 'tool-result',
        origin: {
          host: 'claude',
          session: payload.session_id,
          agent: payload.agent_id || undefined,
          project,
          model: payload.model || undefined,
        },
        call: { id: payload.tool_use_id, name: payload.tool_name, kind: 'shell', subject: payload.tool_input.command },
        result,
        unreachable: obstacle ?? whyNoExpand(payload, env, project),
      },
      reply({ replacement }) {
        if (replacement === undefined) return '';
        // With these two keys the host would show our text as the preview of its saved file.
        const { persistedOutputPath: _path, persistedOutputSize: _size, ...response } = payload.tool_response;
        const updatedToolOutput = { ...response, stdout: replacement };
        return JSON.stringify({ hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } });
      },
    };
  },
};

/** Of large output the hook gets only the start. The whole is in a file that the host has saved. */
function resultOf(response: Payload['tool_response']): { result: ToolResult; obstacle?: string } {
  const { stdout, interrupted: failed, persistedOutputPath: path } = response;
  if (path === undefined) return { result: { text: stdout, failed } };
  const saved = readSaved(path);
  const result = { text: saved ?? stdout, failed, hostBytes: PREVIEW_BYTES };
  return {
    result,
    obstacle: saved === undefined ? 'the saved output is unreadable, too large or not UTF-8' : undefined,
  };
}

function readSaved(path: string): string | undefined {
  try {
    const stat = statSync(path);
    if (basename(dirname(path)) !== 'tool-results' || !stat.isFile() || stat.size > MAX_RESULT_BYTES) return undefined;
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch {
    return undefined;
  }
}

const denialByProject = new Map<string, () => unknown>();

function whyNoExpand(payload: Payload, env: Env, project: string): string | undefined {
  // An agent's definition can narrow its tools, and the payload does not say whether it does.
  if (payload.agent_id || payload.agent_type) return 'this agent may lack the expand tool';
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
