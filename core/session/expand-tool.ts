import * as v from 'valibot';
import { UsageError } from '../errors.ts';
import { MEDIA_BYTES } from '../kernel/history.ts';
import { counted, headOf, startWithin } from '../kernel/text.ts';
import { expand, noteExpand } from '../store/expand.ts';
import type { ArchiveQuery } from '../store/search.ts';
import { searcherOf } from '../store/searchers.ts';
import { originalsOf } from '../store/subjects.ts';
import { EXPAND, pageOf } from '../text/expand-page.ts';
import { mediaTypeOf } from '../text/media.ts';
import type { PackContext } from './context.ts';
import { defineTool } from './tool.ts';

/** Hosts cut or divert much longer tool results, so a longer original comes in parts. */
export const PAGE_CHARACTERS = 200_000;

/** For the lines that follow a part. */
const NOTES_ROOM = { bytes: 2000, lines: 5 };

/** A host that cut the answer would also cut the line that says where to go on. */
function startFor(room: PackContext['answerRoom'], whole: string): string {
  const text = headOf(whole, PAGE_CHARACTERS);
  if (!room) return text;
  const lines = startWithin(text, room.bytes - NOTES_ROOM.bytes).split(/(?<=\n)/);
  return lines.slice(0, room.lines - NOTES_ROOM.lines).join('');
}

export const expandTool = defineTool({
  name: EXPAND,
  description:
    'Get what a [toolkit: ... expand <id>] notice left out, by id, command or path. Or search it all by query.',
  readOnly: true,
  alwaysLoad: true,
  // Room for the line that says where the next part starts.
  maxCharacters: PAGE_CHARACTERS + 1000,
  input: v.object({
    id: v.optional(v.string()),
    query: v.optional(v.string()),
    lines: v.optional(v.pipe(v.string(), v.description('e.g. 10-40'))),
    grep: v.optional(v.string()),
    offset: v.optional(v.number()),
  }),
  async call(request, context) {
    const { store, project, answerRoom, session } = context;
    // Some models fill in every field, with an empty string where they mean none.
    const name = request.id?.trim() ?? '';
    const query = request.query?.trim() || (name ? '' : request.grep?.trim());
    const conversation = searcherOf(store(), project, query || name) ?? (session ? { session } : undefined);
    const [likeliest, ...others] = originalsOf(store(), name, project, conversation?.session);
    const id = likeliest?.id ?? name;
    if (query) return search({ query, project, id, conversation }, context);
    if (!id) throw new UsageError('Give an id to get an original, or a query to search for one.');
    const original = await expand(store(), { id, project });
    const mediaType = mediaTypeOf(original);
    if (mediaType) {
      noteExpand(store(), id, 'tool', MEDIA_BYTES);
      return { name: id, mediaType, content: original };
    }
    const selection = { ...request, lines: request.lines || undefined, grep: request.grep || undefined };
    const { part, text } = await pageOf(original.toString(), selection, (rest) => startFor(answerRoom, rest));
    noteExpand(store(), id, 'tool', Buffer.byteLength(part));
    const listed = others.map(
      ({ id, tool, reason, bytes }) => `${id} (${[tool, reason, counted(bytes, 'byte')].filter(Boolean).join(', ')})`,
    );
    const doubt = '[toolkit: this is the latest in this project, and may be from another conversation]';
    return [
      text,
      ...(likeliest && !conversation ? [doubt] : []),
      ...(others.length > 0 ? [`[toolkit: also archived: ${listed.join(', ')}]`] : []),
    ].join('\n');
  },
});

async function search(request: ArchiveQuery, { home, store }: PackContext): Promise<string> {
  const [{ searchArchive }, { searchAnswer }] = await Promise.all([
    import('../store/search.ts'),
    import('./search-answer.ts'),
  ]);
  const result = await searchArchive(home, store(), request);
  const answer = searchAnswer(request, result);
  if (result.hits[0]) noteExpand(store(), result.hits[0].id, 'tool', Buffer.byteLength(answer));
  return answer;
}
