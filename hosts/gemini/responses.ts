import * as v from 'valibot';
import { type HookResult, NOT_TEXT } from '../common/mcp-result.ts';

/** The host cuts longer output of a command or an MCP tool, after the hook. */
const HOST_LIMIT = 40_000;

const PartSchema = v.strictObject({ text: v.string() });
const ResponseSchema = v.object({
  llmContent: v.union([v.string(), v.tupleWithRest([PartSchema], PartSchema)]),
  error: v.optional(v.unknown()),
});

const UNTRUSTED = /^(<untrusted_context[^>\n]*>\n)(.*)(\n<\/untrusted_context>)$/s;
const STATUS_LINE = /^\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): [\w, -]+$/;

/** `head` and `tail` are the host's frame, with the exit code and its mark of untrusted text. A replacement keeps it. */
export type GeminiResponse = HookResult & { head?: string; tail?: string };

export function responseOf(raw: unknown, kind: string): GeminiResponse {
  const parsed = v.safeParse(ResponseSchema, raw);
  if (!parsed.success) return NOT_TEXT;
  const { llmContent, error } = parsed.output;
  const parts = typeof llmContent === 'string' ? [llmContent] : llmContent.map(({ text }) => text);
  if (error) {
    return {
      result: { text: parts.join('\n'), failed: true },
      unreachable: 'a replacement would not read as an error',
    };
  }
  const frames = parts.map((part) => UNTRUSTED.exec(part));
  const [, head = '', , tail = ''] = frames.find(Boolean) ?? [];
  const text = parts.map((part, at) => frames[at]?.[2] ?? part).join('\n');
  const hostBytes = text.length > HOST_LIMIT && (kind === 'shell' || kind === 'mcp') ? HOST_LIMIT : undefined;
  if (kind !== 'shell') return { result: { text, failed: false, hostBytes }, head, tail };
  if (!text.startsWith('Output: '))
    return { result: { text, failed: false }, unreachable: 'the command did not finish' };
  const status = text.slice(statusStart(text));
  const output = text.slice('Output: '.length, text.length - status.length);
  const failed = /^(?:Exit Code|Signal): /m.test(status);
  return { result: { text: output, failed, hostBytes }, head: `${head}Output: `, tail: status + tail };
}

/** The host writes each of its four status lines at most once. */
function statusStart(text: string): number {
  let start = text.length;
  for (let count = 0; count < 4; count++) {
    const before = text.lastIndexOf('\n', start - 1);
    if (before === -1 || !STATUS_LINE.test(text.slice(before, start))) break;
    start = before;
  }
  return start;
}
