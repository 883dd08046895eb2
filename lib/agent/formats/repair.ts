import { ToolkitError } from '../../../core/errors.ts';
import type { WireItem } from '../../../core/wires/items.ts';
import type { Answered, Repaired } from './format.ts';

const INTERRUPTED = 'This call was interrupted, and has no result. It may or may not have run.';

/** How one API's history holds calls and results. */
export interface Pairing {
  /** What a message consists of. A result's `part` is what has to be moved to move it. */
  read(message: object): { part: object; item: WireItem }[];
  /** Whether messages of the model that follow one another are one answer. */
  joinsAnswers: boolean;
  /** `undefined` if nothing is left of it. */
  without(message: object, parts: ReadonlySet<object>): object | undefined;
  resultFor(answered: Answered, call: object): object;
  /** The messages that put these results before `next`, which they include. */
  place(results: object[], next: object | undefined): object[];
}

interface Turn {
  /** The index of its last message. */
  end: number;
  open: { id: string; part: object }[];
  results: { part: object; at: number }[];
  isBroken: boolean;
}

/** Gives each call one result, right after its answer. The model's own messages stay as they are, since they may be signed. */
export function repair<Message>(history: readonly object[], pairing: Pairing): Repaired<Message> {
  if (!Array.isArray(history)) throw new ToolkitError('Expected the history as an array.');
  const { turns, orphans, moved } = pair(history, pairing);
  const broken = turns.filter(({ open, isBroken }) => isBroken || open.length > 0);
  const leaving = Map.groupBy([...orphans, ...broken.flatMap(({ results }) => results)], ({ at }) => at);
  const byEnd = new Map(broken.map((turn) => [turn.end, turn]));
  const repaired: object[] = [];
  let due: object[] = [];
  for (const [at, message] of history.entries()) {
    const parts = leaving.get(at)?.map(({ part }) => part);
    const rest = parts ? pairing.without(message, new Set(parts)) : message;
    if (rest) repaired.push(...(due.length > 0 ? pairing.place(due, rest) : [rest]));
    if (rest) due = [];
    const turn = byEnd.get(at);
    if (!turn) continue;
    const missing = turn.open.map(({ id, part }) =>
      pairing.resultFor({ callId: id, status: 'error', text: INTERRUPTED }, part),
    );
    due = [...turn.results.map(({ part }) => part), ...missing];
  }
  if (due.length > 0) repaired.push(...pairing.place(due, undefined));
  const added = broken.flatMap(({ open }) => open.map(({ id }) => id));
  return { history: repaired as Message[], added, moved, removed: orphans.map(({ part }) => part) };
}

function pair(history: readonly object[], pairing: Pairing) {
  const turns: Turn[] = [];
  const orphans: Turn['results'] = [];
  const moved: string[] = [];
  /** The answer whose results may stand here. */
  let current: Turn | undefined;
  for (const [at, message] of history.entries()) {
    const parts = pairing.read(message);
    if (parts.some(({ item }) => item.is === 'call' || (item.is === 'other' && item.byModel))) {
      if (!pairing.joinsAnswers || current?.end !== at - 1)
        turns.push({ end: at, open: [], results: [], isBroken: false });
      current = turns.at(-1) as Turn;
      current.end = at;
      for (const { part, item } of parts) if (item.is === 'call') current.open.push({ id: item.id ?? '', part });
      continue;
    }
    for (const { part, item } of parts) {
      if (item.is !== 'result') {
        current = undefined;
        continue;
      }
      // Some models number their calls from 0 in each answer, so the latest call with the id is the one that is meant.
      const turn = turns.findLast(({ open }) => open.some(({ id }) => id === item.id));
      (turn?.results ?? orphans).push({ part, at });
      turn?.open.splice(
        turn.open.findIndex(({ id }) => id === item.id),
        1,
      );
      if (!turn || turn === current) continue;
      turn.isBroken = true;
      moved.push(item.id ?? '');
    }
  }
  return { turns, orphans, moved };
}
