// The one way in which old results leave a history. The daemon, `replay` and the library differ only in what they remember.
import { editHistory, type HistoryPorts } from '../../../core/kernel/edit-history.ts';
import type { ToolUse } from '../../../core/kernel/history.ts';
import type { HistoryDecision, HistoryEvent, Stub } from '../../../core/kernel/history-policy.ts';
import { counted, grouped, headOf } from '../../../core/kernel/text.ts';
import { PACK } from '../name.ts';
import { type StoredBatch, sentCuts } from './batches.ts';
import { type CutCandidate, keyOf, removedBy } from './cuts.ts';
import { type BatchDecision, type BatchQuestion, decideBatch, type RunningAccount } from './policy.ts';
import { afterRereads } from './rereads.ts';

export const FEATURE = 'archive';
const SUBJECT_LENGTH = 48;
const NO_STORE: HistoryPorts = { idOf: () => '', recall: () => undefined, archive: () => {} };

interface Options {
  /** Without them the edit is only worked out: nothing is stored, and its sizes stay estimates. */
  ports?: HistoryPorts;
  /** Whether to archive again what earlier batches left out. */
  renews?: boolean;
  /** How much the agent has just read again of what was left out. */
  rereadBytes?: number;
}

/** Returns the account and the batch to remember for the next request. Throws, and changes nothing, if the archive fails. */
export function archiveOldResults(
  event: HistoryEvent,
  question: BatchQuestion,
  { ports, renews, rereadBytes }: Options = {},
): { decision: BatchDecision; account: RunningAccount; batch?: StoredBatch } {
  const { history, inPlace, terms } = question;
  let decision!: BatchDecision;
  const decide = (): HistoryDecision | undefined => {
    decision = decideBatch(question);
    if (!decision.batch && !renews) return undefined;
    const renew = (renews ? sentCuts(history, inPlace) : []).map(({ use, part }) => ({
      content: event.original(use, part),
      subject: use.call.subject,
      calls: [use.call.id],
    }));
    return { reason: decision.batch?.why ?? 'renewal', stubs: decision.batch?.cuts.map(stubOf), renew };
  };
  const outcome = editHistory(event, { pack: PACK, name: FEATURE, decide }, ports ?? NO_STORE);
  if ('error' in outcome) throw outcome.error;

  const sentBytes = history.bytes - removedBy(inPlace.cuts.values());
  const account = rereadBytes === undefined ? decision.account : afterRereads(decision, rereadBytes, sentBytes, terms);
  if (!decision.batch && !decision.restore) return { decision, account };
  const cuts = (decision.batch?.cuts ?? []).map(({ use: _use, overdue: _overdue, ...cut }, at) => {
    const stub = ports && outcome.stubs[at];
    return stub ? { ...cut, left: stub.bytesAfter, text: stub.text, archiveId: stub.archiveId } : cut;
  });
  const since = (history.uses.at(-1) as ToolUse).call.id;
  const batch = { since, settled: decision.batch?.settled ?? 0, cuts, restored: decision.restore?.map(keyOf) };
  return { decision, account, batch };
}

/** Says what was there. The call stands beside it, so a hint at its subject is enough. */
function stubOf({ use, part, reason, left }: CutCandidate): Stub {
  const { call, failed } = use;
  const stub = { use, part, reason: `${reason} ${call.kind === 'edit' ? `edit ${part}` : part}` };
  // An input keeps its short values, such as its path.
  if (part === 'input')
    return { ...stub, bytes: left, omitted: ({ length }) => `this old input, ${grouped(length)} characters` };
  const subject = call.subject.replaceAll(/\s+/g, ' ');
  const end = call.kind === 'read' ? subject.split(/[/\\]/).at(-1) : subject;
  const what = `${reason} ${failed ? 'error' : 'result'} of ${headOf(end || call.name, SUBJECT_LENGTH)}`;
  return { ...stub, omitted: (original) => `${what}, ${counted(original.trimEnd().split('\n').length, 'line')}` };
}
