import * as v from 'valibot';
import { counted, headOf, startWithin } from '../kernel/text.ts';
import { expand, noteExpand } from '../store/expand.ts';
import { originalsOf } from '../store/subjects.ts';
import { EXPAND, EXPAND_DESCRIPTION, pageOf } from '../text/expand-page.ts';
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
  description: `${EXPAND_DESCRIPTION} id may be its command or path.`,
  readOnly: true,
  alwaysLoad: true,
  // Room for the line that says where the next part starts.
  maxCharacters: PAGE_CHARACTERS + 1000,
  input: v.object({
    id: v.string(),
    lines: v.optional(v.pipe(v.string(), v.description('e.g. 10-40'))),
    grep: v.optional(v.string()),
    offset: v.optional(v.number()),
  }),
  async call(request, { store, project, answerRoom }) {
    const [likeliest, ...others] = originalsOf(store(), request.id.trim(), project);
    const id = likeliest?.id ?? request.id.trim();
    const original = await expand(store(), { id, project });
    const { part, text } = await pageOf(original.toString(), request, (rest) => startFor(answerRoom, rest));
    noteExpand(store(), id, 'tool', Buffer.byteLength(part));
    const listed = others.map(
      (other) => `${other.id} (${other.tool}, ${other.reason}, ${counted(other.bytes, 'byte')})`,
    );
    return others.length > 0 ? `${text}\n[toolkit: also archived: ${listed.join(', ')}]` : text;
  },
});
