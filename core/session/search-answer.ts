import { counted, headOf } from '../kernel/text.ts';
import { type ArchiveHit, type ArchiveQuery, SEARCH_START, type SearchResult } from '../store/search.ts';

/** What the `expand` tool and command say of a search. It always tells where it looked. */
export function searchAnswer(
  request: ArchiveQuery,
  { hits, searched, matched, unread, missing }: SearchResult,
): string {
  const { id, conversation } = request;
  const place = id ? `in and under ${id}` : `archived in this ${conversation ? 'conversation' : 'project'}`;
  const notes = [
    `${SEARCH_START}${counted(searched, 'original')} ${place}: ${matched || 'none'} matched.`,
    ...(unread > 0 ? [`It stopped at its limit, with ${counted(unread, 'older original')} unread.`] : []),
    ...(matched > 0 && missing.length > 0 ? [`Not found at all: ${headOf(missing.join(', '), 200)}.`] : []),
    ...(matched > 0 && !id && !conversation ? ['They may be from other conversations.'] : []),
    ...(matched === 0
      ? ['Only what toolkit has archived is searched, so this does not show that it never happened.']
      : []),
  ];
  return [`${notes.join(' ')}]`, ...hits.map((hit) => hitText(hit, !id && !conversation))].join('\n\n');
}

function hitText({ id, subject, usedAt, line, excerpt }: ArchiveHit, isDated: boolean): string {
  const title = headOf(subject, 100).replace(/\s+/g, ' ').trim();
  const date = isDated && `last used ${new Date(usedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return `[${[`expand ${id}`, `line ${line}`, date, title].filter(Boolean).join(', ')}]\n${excerpt}`.trimEnd();
}
