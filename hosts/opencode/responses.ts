import { basename, dirname } from 'node:path';
import * as v from 'valibot';
import { byteLength } from '../../core/kernel/text.ts';
import { type HookResult, NOT_TEXT, readMcpResult } from '../common/mcp-result.ts';
import { readSavedOutput } from '../common/saved-output.ts';

/** OpenCode cuts an MCP result to this after the hook. It has cut its own tools' results before. */
const HOST_LIMIT = { bytes: 50 * 1024, lines: 2000 };

/** What OpenCode adds to a command that timed out or was stopped. */
const SHELL_NOTE = /\n\n<shell_metadata>\n[^<]*\n<\/shell_metadata>$/;

const OutputSchema = v.object({
  output: v.string(),
  metadata: v.optional(v.object({ exit: v.nullish(v.number()), outputPath: v.optional(v.string()) }), {}),
  attachments: v.optional(v.strictTuple([])),
});

export interface OpenCodeResponse extends HookResult {
  room?: typeof HOST_LIMIT;
  /** The fields to set on the plugin's `output`. */
  patch(replacement: string | undefined, hint: string | undefined): object | undefined;
}

export function responseOf(raw: Record<string, unknown>, isShell: boolean): OpenCodeResponse {
  if (Array.isArray(raw.content)) return mcpResponse(raw, raw.content);
  const parsed = v.safeParse(OutputSchema, raw);
  if (!parsed.success) return { ...NOT_TEXT, patch: () => undefined };
  const { output, metadata } = parsed.output;
  const failed = isShell && metadata.exit !== 0;
  const note = isShell ? (SHELL_NOTE.exec(output)?.[0] ?? '') : '';
  // OpenCode does not tell the model the exit code, and what is left out may be all that showed the failure.
  const header = failed && metadata.exit ? `Exit code ${metadata.exit}\n` : '';
  const patch: OpenCodeResponse['patch'] = (replacement, hint) => ({
    output: [replacement === undefined ? output : header + replacement + note, ...(hint ? [hint] : [])].join('\n'),
  });
  const path = metadata.outputPath;
  if (path === undefined) return { result: { text: output.slice(0, output.length - note.length), failed }, patch };
  const saved = isShell && basename(dirname(path)) === 'tool-output' ? readSavedOutput(path) : undefined;
  if (saved === undefined) {
    return { result: { text: output, failed }, unreachable: 'the host has put the result in a file', patch };
  }
  const hostBytes = byteLength(output);
  return { result: { text: saved, failed, hostBytes }, room: { ...HOST_LIMIT, bytes: hostBytes }, patch };
}

function mcpResponse(raw: unknown, blocks: unknown[]): OpenCodeResponse {
  const reading = readMcpResult(raw, 'text');
  const block = (text: string | undefined): object[] => (text === undefined ? [] : [{ type: 'text', text }]);
  const hostBytes = byteLength(reading.result.text) > HOST_LIMIT.bytes ? HOST_LIMIT.bytes : undefined;
  return {
    ...reading,
    result: { ...reading.result, hostBytes },
    room: HOST_LIMIT,
    patch: (replacement, hint) => ({
      content: [...(replacement === undefined ? blocks : block(replacement)), ...block(hint)],
    }),
  };
}
