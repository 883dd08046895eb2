import type { Origin } from '../../../core/kernel/events.ts';
import type { Step } from '../../../core/kernel/step.ts';
import type { Usage } from '../../../core/prices/usage.ts';
import type { PackContext } from '../../../core/session/context.ts';
import { traceRulesOf } from '../../../core/store/trace-rules.ts';
import { recorded } from '../archive/recorded.ts';
import { PACK } from '../name.ts';
import type { SpendHold } from '../spend/budgets.ts';
import type { Archiver } from './archiver.ts';

/** What is noted while a request is under way. */
export interface TurnNotes {
  /** The prompt's size as the client sent it. */
  bytes?: number;
  micros?: number;
  /** A spend limit kept it from the upstream. */
  refused?: boolean;
  /** Our edit failed or was turned down, so the request went as it came. */
  failed?: boolean;
  bill?: { id?: string; usage: Usage; costUsd?: number };
}

interface EndedTurn extends TurnNotes {
  origin: Origin;
  handling: string;
  archiver?: Archiver;
  hold?: SpendHold;
}

/** Written after the answer has been relayed and the reservations are closed, so it never delays the client. */
export function traceTurn({ config, store }: PackContext, turn: EndedTurn): void {
  const { keep } = traceRulesOf(config);
  if (keep === 'nothing') return;
  const { origin, hold, bill, archiver } = turn;
  const steps = turn.refused ? [spendStep(turn)] : [spendStep(turn), archiveStep(turn)];
  const asked = keep === 'inputs' ? archiver?.asked : undefined;
  const billed = { callId: bill?.id ?? '', usage: bill?.usage, costUsd: bill?.costUsd };
  store().trace.add(
    { ...origin, ...billed, type: 'turn', steps, reservations: hold?.records() ?? [] },
    asked && { whole: true, policies: { [`${PACK}/archive`]: recorded(asked.question, asked.decision) } },
  );
}

function spendStep({ hold, refused, bytes = 0 }: EndedTurn): Step {
  const step = { pack: PACK, feature: 'spend', bytesBefore: bytes, bytesAfter: bytes, micros: 0 };
  if (!hold && !refused) return { ...step, action: 'silent', reason: '' };
  const reason = hold?.excess ?? (refused ? 'a limit cannot be checked' : 'within the limits');
  return { ...step, action: refused ? 'refuse' : 'continue', reason };
}

function archiveStep({ handling, archiver, failed, bytes = 0, micros = 0 }: EndedTurn): Step {
  const { batch, held } = archiver?.asked?.decision ?? {};
  const removed = failed ? 0 : (archiver?.removedBytes ?? 0);
  const cuts = batch?.cuts.map(({ id, part, reason }) => ({ id, reason: `${reason} ${part}` }));
  const why = batch ? `${removed > 0 ? 'a new batch' : 'a batch was due'} (${batch.why})` : held;
  return {
    pack: PACK,
    feature: 'archive',
    action: failed ? 'error' : removed > 0 ? 'replace' : 'continue',
    reason: why ? `${handling}; ${why}` : handling,
    bytesBefore: bytes,
    bytesAfter: bytes - removed,
    omitted: removed > 0 ? cuts : undefined,
    micros,
  };
}
