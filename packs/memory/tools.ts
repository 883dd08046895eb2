import * as v from 'valibot';
import { defineTool, type PackTool } from '../../core/session/tool.ts';
import { MAX_TEXT_BYTES } from './notes/note.ts';

/** The listing is paid for on every request, so its words are few. The work is loaded on the first call. */
const answers = () => import('./answers.ts');

const SaveSchema = v.object({
  text: v.string(),
  title: v.optional(v.string()),
  kind: v.optional(v.string()),
  tags: v.optional(v.array(v.string())),
  supersedes: v.optional(v.string()),
  global: v.optional(v.boolean()),
});

export type SaveInput = v.InferOutput<typeof SaveSchema>;

export const tools: PackTool[] = [
  defineTool({
    name: 'memory_save',
    description: 'Keep a lasting fact or decision for later sessions.',
    readOnly: false,
    input: SaveSchema,
    call: async (input, context) => (await answers()).saveAnswer(input, context),
  }),
  defineTool({
    name: 'memory_search',
    description: 'Search notes and past tasks.',
    readOnly: true,
    input: v.object({ query: v.string() }),
    call: async ({ query }, context) => (await answers()).searchAnswer(query, context),
  }),
  defineTool({
    name: 'memory_get',
    description: 'Read a note.',
    readOnly: true,
    maxCharacters: MAX_TEXT_BYTES + 50_000,
    input: v.object({ id: v.string() }),
    call: async ({ id }, context) => (await answers()).getAnswer(id, context),
  }),
];
