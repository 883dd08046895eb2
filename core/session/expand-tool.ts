import * as v from 'valibot';
import { hosts } from '../../hosts/registry.ts';
import { counted, headOf } from '../kernel/text.ts';
import { expand, noteExpand } from '../store/expand.ts';
import { originalsOf } from '../store/subjects.ts';
import { startWithin } from '../tools/bound.ts';
import { defineTool } from './tool.ts';

/** Hosts cut or divert much longer tool results, so a longer original comes in parts. */
export const PAGE_CHARACTERS = 200_000;

/** For the lines that follow a part. */
const NOTES_ROOM = { bytes: 2000, lines: 5 };

/** A host that cut the answer would also cut the line that says where to go on. */
function pageFor(host: string | undefined, text: string): string {
  const room = hosts[host ?? '']?.capabilities.answerRoom;
  if (!room) return text;
  const lines = startWithin(text, room.bytes - NOTES_ROOM.bytes).split(/(?<=\n)/);
  return lines.slice(0, room.lines - NOTES_ROOM.lines).join('');
}

export const expandTool = defineTool({
  name: 'expand',
  description:
    'Get the original of a result that ends in a [toolkit: ... expand <id>] notice. id may be its command or path.',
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
  async call({ offset = 0, ...request }, { store, project, host }) {
    const [likeliest, ...others] = originalsOf(store(), request.id.trim(), project);
    const id = likeliest?.id ?? request.id.trim();
    const whole = (await expand(store(), { ...request, id, project })).toString();
    const start = headOf(whole, Math.max(0, Math.floor(offset))).length;
    const page = pageFor(host, headOf(whole.slice(start), PAGE_CHARACTERS));
    noteExpand(store(), id, 'tool', Buffer.byteLength(page));
    const end = start + page.length;
    const more = `${counted(whole.length - end, 'character')} more. Call again with offset ${end}`;
    const listed = others.map(
      (other) => `${other.id} (${other.tool}, ${other.reason}, ${counted(other.bytes, 'byte')})`,
    );
    const notes = [
      ...(end < whole.length ? [more] : []),
      ...(others.length > 0 ? [`also archived: ${listed.join(', ')}`] : []),
    ];
    return [whole === '' ? 'No lines match.' : page, ...notes.map((note) => `[toolkit: ${note}]`)].join('\n');
  },
});
