// The archive is searched by reading it, newest first. An index would slow every fold, and keep words of deleted originals.
import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Origin } from '../kernel/events.ts';
import type { Home } from '../system/home.ts';
import { mediaTypeOf } from '../text/media.ts';
import { PassageSearch, type TextMatch } from '../text/passages.ts';
import { expand } from './expand.ts';
import { idsMentionedIn, withNamed } from './mentions.ts';
import type { Store } from './store.ts';

export const SEARCH_LIMITS = { hits: 8, bytes: 256 * 2 ** 20, ms: 3000 };
/** Every answer of a search starts with this. One that was folded has all the words of its query, and no news. */
export const SEARCH_START = '[toolkit: searched ';
/** A passage that scores under this share of the best is noise beside it. */
const WEAKEST = 0.35;
/** A second passage of an original counts for this share, so that other originals get their turn. */
const REPEATED = 0.75;
/** The server also answers hooks, so it pauses this often. */
const PAUSE_EVERY_MS = 20;

export type Searcher = Pick<Origin, 'session' | 'transcript'>;

export interface ArchiveQuery {
  query: string;
  /** Nothing of another project is ever read. */
  project: string;
  /** Only what this conversation archived, or points at. */
  conversation?: Searcher;
  /** Only this original, and those that it names. */
  id?: string;
}

export interface ArchiveHit {
  id: string;
  subject: string;
  /** When it was last archived or fetched, in Unix milliseconds. */
  usedAt: number;
  line: number;
  excerpt: string;
}

export interface SearchResult {
  hits: ArchiveHit[];
  /** How many originals were read, how many of them matched, and how many a limit left unread. */
  searched: number;
  matched: number;
  unread: number;
  /** The words that none of them has. */
  missing: string[];
}

type Described = Pick<ArchiveHit, 'subject' | 'usedAt'>;

export async function searchArchive(
  home: Home,
  store: Store,
  request: ArchiveQuery,
  limits = SEARCH_LIMITS,
): Promise<SearchResult> {
  const { project } = request;
  const describe = store.db.prepare<[string, string], Described>(`
    SELECT max(subject) AS subject, used_at AS usedAt FROM originals JOIN original_owners USING (id)
    WHERE id = ? AND project = ?`);
  const ids = await idsToSearch(home, store, request);
  const search = new PassageSearch(request.query);
  const matches: (Described & { id: string; match: TextMatch })[] = [];
  const started = performance.now();
  let [pausedAt, searched, bytes, unread] = [started, 0, 0, 0];
  for (const { id, content, left } of withNamed(store.archive, ids, project)) {
    const text = mediaTypeOf(content) ? '' : content.toString();
    const about = describe.get(id, project) as Described;
    const match = !text.slice(0, 200).includes(SEARCH_START) && search.read(text, about.subject);
    if (match) matches.push({ ...about, id, match });
    searched++;
    bytes += content.length;
    if (bytes >= limits.bytes || performance.now() - started >= limits.ms) {
      unread = left;
      break;
    }
    if (performance.now() - pausedAt > PAUSE_EVERY_MS) pausedAt = await setImmediate(performance.now());
  }

  // The sort is stable, so the newest of equals comes first.
  const ranked = matches
    .flatMap(({ match, ...about }) =>
      search.best(match).map((passage, at) => ({ ...about, passage, rank: passage.score * REPEATED ** at })),
    )
    .sort((a, b) => b.rank - a.rank)
    .slice(0, 3 * limits.hits);
  const hits = new Map<string, ArchiveHit>();
  for (const { passage, rank: _rank, ...about } of ranked) {
    if (hits.size === limits.hits || passage.score < WEAKEST * (ranked[0]?.rank ?? 0)) continue;
    const content = await expand(store, { id: about.id, project });
    const { line, text } = search.excerpt(mediaTypeOf(content) ? '' : content.toString(), passage);
    // A file that was read twice, or a command that was run again, repeats its passages.
    if (!hits.has(text || about.id)) hits.set(text || about.id, { ...about, line, excerpt: text });
  }
  return { hits: [...hits.values()], searched, matched: matches.length, unread, missing: search.missing };
}

/** Newest first. */
async function idsToSearch(home: Home, store: Store, { project, conversation, id }: ArchiveQuery): Promise<string[]> {
  if (id) {
    // For its error, if there is no such original.
    await expand(store, { id, project });
    return [id];
  }
  // A fork has a session of its own, and its parent's notices.
  const { session, transcript } = conversation ?? {};
  const copied = transcript && existsSync(transcript) ? [...(await idsMentionedIn(home, transcript))] : [];
  return store.db
    .prepare<object, string>(`
      SELECT id FROM originals
      WHERE expired_at IS NULL AND id IN (SELECT id FROM original_owners WHERE project = @project)
        AND (@session IS NULL OR id IN (
          SELECT id FROM original_sessions WHERE session = @session UNION SELECT value FROM json_each(@copied)))
      ORDER BY used_at DESC`)
    .pluck()
    .all({ project, session: session ?? null, copied: JSON.stringify(copied) });
}
