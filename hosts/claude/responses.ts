import { basename, dirname } from 'node:path';
import * as v from 'valibot';
import type { ToolResult } from '../../core/kernel/events.ts';
import { readSavedOutput } from '../common/saved-output.ts';
import { embedded } from './payload.ts';

/** What the model gets for output that the host saved to a file: a 2 KB preview and a few lines around it. */
const PREVIEW_BYTES = 2300;

const SAVED_MCP_RESULT = /^(?:Error: result \([^)\n]*\) exceeds maximum allowed tokens|<persisted-output>)/;

/** A tool's response as text, and the way back. The host drops a replacement that lacks the tool's own shape. */
export interface Response {
  result: ToolResult;
  obstacle?: string;
  withText(text: string): unknown;
}

type Reader = (raw: unknown) => Response | undefined;

function reader<S extends v.GenericSchema>(
  schema: S,
  read: (response: v.InferOutput<S>) => Response | undefined,
): Reader {
  const either = embedded(schema);
  return (raw) => {
    const parsed = v.safeParse(either, raw);
    return parsed.success ? read(parsed.output) : undefined;
  };
}

const succeeded = (text: string, withText: Response['withText']): Response => ({
  result: { text, failed: false },
  withText,
});

const shell = reader(
  v.looseObject({
    stdout: v.string(),
    stderr: v.optional(v.string(), ''),
    interrupted: v.optional(v.boolean(), false),
    isImage: v.optional(v.literal(false)),
    persistedOutputPath: v.optional(v.string()),
  }),
  // With the two `persisted` keys the host would show our text as the preview of its saved file.
  ({ persistedOutputPath: path, persistedOutputSize: _size, ...response }) => {
    const { stdout, interrupted: failed } = response;
    const withText = (text: string): unknown => ({ ...response, stdout: text });
    if (path === undefined) return { result: { text: stdout, failed }, withText };
    // Of large output the hook gets only the start.
    const saved = basename(dirname(path)) === 'tool-results' ? readSavedOutput(path) : undefined;
    const obstacle = saved === undefined ? 'the saved output is unreadable, too large or not UTF-8' : undefined;
    return { result: { text: saved ?? stdout, failed, hostBytes: PREVIEW_BYTES }, obstacle, withText };
  },
);

const read = reader(
  v.looseObject({ type: v.literal('text'), file: v.looseObject({ content: v.string() }) }),
  (response) => succeeded(response.file.content, (content) => ({ ...response, file: { ...response.file, content } })),
);

const search = reader(v.looseObject({ filenames: v.array(v.string()), content: v.optional(v.string()) }), (response) =>
  response.content === undefined
    ? succeeded(response.filenames.join('\n'), (text) => ({ ...response, filenames: [text] }))
    : succeeded(response.content, (content) => ({ ...response, content })),
);

const webFetch = reader(v.looseObject({ result: v.string() }), (response) =>
  succeeded(response.result, (result) => ({ ...response, result })),
);

const webSearch = reader(
  v.looseObject({ results: v.array(v.union([v.string(), v.looseObject({ content: v.array(v.unknown()) })])) }),
  (response) => {
    const parts = response.results.map((part) =>
      typeof part === 'string' ? part : `Links: ${JSON.stringify(part.content)}`,
    );
    return succeeded(parts.join('\n\n'), (text) => ({ ...response, results: [text] }));
  },
);

const BlocksSchema = embedded(
  v.pipe(
    v.array(
      v.variant('type', [
        v.object({ type: v.literal('text'), text: v.string() }),
        v.object({ type: v.picklist(['image', 'document', 'tool_reference']) }),
      ]),
    ),
    v.nonEmpty(),
  ),
);

/** Content blocks, or structured content as one string. A result with more than text in it is left alone. */
const mcp: Reader = (raw) => {
  const blocks = v.safeParse(BlocksSchema, raw);
  const parts = blocks.success ? blocks.output.map((block) => ('text' in block ? block.text : undefined)) : [raw];
  if (!parts.every((part) => typeof part === 'string')) return undefined;
  const text = parts.join('\n');
  const obstacle = SAVED_MCP_RESULT.test(text) ? 'the host has put the result in a file' : undefined;
  return { ...succeeded(text, (replacement) => [{ type: 'text', text: replacement }]), obstacle };
};

const READERS = new Map<string, Reader>([
  ['Bash', shell],
  ['PowerShell', shell],
  ['Read', read],
  ['Grep', search],
  ['Glob', search],
  ['WebFetch', webFetch],
  ['WebSearch', webSearch],
]);

/** `undefined` for a response that is not text, or whose shape we do not know. */
export function responseOf(tool: string, raw: unknown): Response | undefined {
  return (tool.startsWith('mcp__') ? mcp : READERS.get(tool))?.(raw);
}

/** Only our mod can replace a failed call's output. The line with the exit code always stays. */
export function failureOf(error: string, hasMod: boolean): Response {
  const head = /^Exit code \d+\n/.exec(error)?.[0] ?? '';
  return {
    result: { text: error, failed: true },
    obstacle: hasMod ? undefined : 'the host lets no hook replace a failed call',
    withText: (text) => (text.startsWith(head) ? text : head + text),
  };
}
