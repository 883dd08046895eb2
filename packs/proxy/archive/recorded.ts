// The policy's question and answer as plain data, for run records.
import * as v from 'valibot';
import { TOOL_KINDS } from '../../../core/kernel/events.ts';
import { validate } from '../../../core/text/validate.ts';
import { doneAge } from '../settings.ts';
import { keyOf } from './cuts.ts';
import { type BatchDecision, type BatchQuestion, decideBatch } from './policy.ts';

const [number, text, flag] = [v.number(), v.string(), v.boolean()];
const firstTask = v.optional(number, 1);

const QuestionSchema = v.object({
  history: v.object({
    uses: v.array(
      v.object({
        call: v.object({ id: text, name: text, kind: v.picklist(TOOL_KINDS), subject: text }),
        ...v.entriesFromList(['turn', 'callAt', 'inputBytes', 'resultAt', 'resultBytes'], number),
        task: firstTask,
        failed: flag,
        holds: v.optional(v.picklist(['media', 'unknown'])),
        expands: v.optional(flag),
        excluded: v.optional(flag),
      }),
    ),
    turns: number,
    task: firstTask,
    bytes: number,
  }),
  settled: number,
  cuts: v.array(
    v.object({ id: text, part: v.picklist(['result', 'input']), bytes: number, left: number, reason: text }),
  ),
  terms: v.object({
    ...v.entriesFromList(['lifetimeMs', 'read', 'write'], number),
    keepsPrefix: flag,
    rules: v.object({
      ...v.entriesFromList(['age', 'staleAge', 'minBytes'], number),
      doneAge: v.optional(number, doneAge.default),
      inputs: flag,
    }),
    window: v.optional(v.object({ tokens: number, bytesPerToken: number })),
  }),
  now: number,
  account: v.optional(
    v.object({
      ...v.entriesFromList(['lastAt', 'lastBytes', 'billed', 'saved'], number),
      expiries: v.optional(number),
    }),
  ),
});

/** It holds no text: the policy only asks whether two subjects are equal, so each becomes a number. */
export function recorded(question: BatchQuestion, answer: BatchDecision): { input: unknown; output: unknown } {
  const { history, inPlace, ...rest } = question;
  const numbers = new Map(history.uses.map(({ call }, at) => [call.subject, call.subject && String(at)]));
  const uses = history.uses.map((use) => ({ ...use, call: { ...use.call, subject: numbers.get(use.call.subject) } }));
  const input = {
    ...rest,
    history: { ...history, uses },
    settled: inPlace.settled,
    cuts: [...inPlace.cuts.values()],
  };
  // The schema leaves out all that it does not name, such as the text of a stub.
  return { input: v.parse(QuestionSchema, input), output: outputOf(answer) };
}

export function rerun(input: unknown): unknown {
  const { settled, cuts, ...rest } = validate(QuestionSchema, input, "A turn's input");
  return outputOf(decideBatch({ ...rest, inPlace: { settled, cuts: new Map(cuts.map((cut) => [keyOf(cut), cut])) } }));
}

function outputOf({ batch, held }: BatchDecision): unknown {
  return { reason: batch?.why ?? held, cuts: batch?.cuts.map((cut) => `${cut.reason} ${keyOf(cut)}`) ?? [] };
}
