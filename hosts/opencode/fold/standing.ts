import { createHash } from 'node:crypto';
import type { StandingFolds } from '../../../core/store/standing-folds.ts';
import { fields } from '../../../core/transcripts/fields.ts';
import type { PartEdits, StoredMessage } from './messages.ts';

export interface StandingFold {
  edits: PartEdits;
  /** How many messages it covers. */
  length: number;
  /** Set if the provider refused a later fold: how many answers it has given since, with that fold taken back. */
  answersSinceRefusal?: number;
}

/** For each message, a digest of the conversation up to and with it. It holds only what a fork copies as it is. */
export function digestsOf(messages: readonly StoredMessage[]): string[] {
  const hash = createHash('sha256');
  return messages.map(({ info, parts }) => {
    hash.update(JSON.stringify([info.role, fields(info.time).created, parts.flatMap(({ callID }) => callID ?? [])]));
    return hash.copy().digest('hex');
  });
}

/** The latest fold of this history that the provider has not refused. */
export function standingFoldOf(messages: readonly StoredMessage[], folds: StandingFolds): StandingFold {
  const digests = digestsOf(messages);
  const known = folds.among(digests);
  let answersSinceRefusal: number | undefined;
  for (const [at, digest] of [...digests.entries()].reverse()) {
    if (!known.has(digest)) continue;
    const answers = messages.slice(at + 1).filter(({ info }) => info.role === 'assistant');
    if (!answers.find((answer) => isRefusal(answer) || !answer.info.error)?.info.error)
      return { edits: JSON.parse(folds.use(digest) ?? '{}'), length: at + 1, answersSinceRefusal };
    answersSinceRefusal ??= answers.filter(({ info }) => !info.error).length;
  }
  return { edits: {}, length: 0, answersSinceRefusal };
}

function isRefusal({ info }: StoredMessage): boolean {
  return fields(fields(info.error).data).statusCode === 400;
}
