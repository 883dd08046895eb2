import { contextOf } from '../../core/prices/usage.ts';
import { HOUR_MS } from '../../core/time.ts';
import type { RequestEvent } from '../../core/transcripts/events.ts';
import { count, type Fields, fields, list } from '../../core/transcripts/fields.ts';
import { isRandomId } from '../../core/transcripts/identity.ts';

interface Reply {
  request: RequestEvent;
  /** Its latest row was logged before the stream had ended. */
  isOpen: boolean;
  userRows: number;
}

/** Plain JSON, since a later reading goes on with it. */
export interface RepliesState {
  /** The latest reply of each thread, by its agent. */
  latest: Record<string, Reply | undefined>;
  userRows: number;
}

/** Each block of a reply has a row. Behind a gateway the id alone may not say which rows belong together. */
export class Replies {
  private readonly state: RepliesState;

  constructor(state: RepliesState) {
    this.state = state;
  }

  noteUserRow(): void {
    this.state.userRows += 1;
  }

  end(agent: string | undefined): void {
    this.state.latest[`@${agent ?? ''}`] = undefined;
  }

  /** Gives a request the time of its reply's first row. */
  date(request: RequestEvent, row: Fields): void {
    const { latest, userRows } = this.state;
    const key = `@${request.thread.agent ?? ''}`;
    const reply = {
      request,
      isOpen: fields(row.message).stop_reason === null,
      userRows,
    };
    const before = latest[key];
    if (before && continues(before, reply)) {
      request.at = before.request.at;
      request.webSearches ??= before.request.webSearches;
    }
    latest[key] = reply;
  }

  /** The WebSearch tool makes a request of its own, which has no row. Its searches go to the reply that called it. */
  withSearches(agent: string | undefined, { searchCount, query, results }: Fields): RequestEvent[] {
    const reply = this.state.latest[`@${agent ?? ''}`];
    if (!reply || query === undefined) return [];
    const searches = count(searchCount ?? list(results).filter((result) => fields(result).tool_use_id).length);
    if (searches === 0) return [];
    reply.request = { ...reply.request, webSearches: (reply.request.webSearches ?? 0) + searches };
    return [reply.request];
  }
}

function continues(before: Reply, next: Reply): boolean {
  const [a, b] = [before.request, next.request];
  if (a.id !== b.id || Math.abs(b.at - a.at) >= HOUR_MS) return false;
  if (a.requestId && b.requestId) {
    if (a.requestId !== b.requestId) return false;
    if (isRandomId(a.id)) return true;
  }
  const read = contextOf(a.usage);
  if (read > 0 && read === contextOf(b.usage)) return true;
  // A gateway may start a stream with no count, or with an estimate. A new request follows a prompt or a result.
  return before.userRows === next.userRows && (read === 0 || before.isOpen || isRandomId(a.id));
}
