import * as v from 'valibot';
import type { Outcome } from '../../core/kernel/dispatch.ts';
import { isMeasurement } from '../../core/kernel/step.ts';
import { headOf } from '../../core/kernel/text.ts';
import { type Expected, ExpectedSchema } from './record.ts';

const EXCERPT = 160;

export interface Mismatch {
  /** A feature, `reservations`, or a text with the first line that differs. */
  what: string;
  recorded: string;
  replayed: string;
}

export function expectedOf({ steps = [], reservations = [], ...texts }: Omit<Outcome, 'rows'>): Expected {
  return v.parse(ExpectedSchema, { ...texts, steps: steps.filter(isMeasurement), reservations });
}

export function mismatches(recorded: Expected, replayed: Expected): Mismatch[] {
  const [before, after] = [stepsByFeature(recorded), stepsByFeature(replayed)];
  const features = [...new Set([...before.keys(), ...after.keys()])];
  const steps = features.flatMap((name) => valueMismatch(name, before.get(name), after.get(name)));
  return [
    ...(steps.length > 0 ? steps : valueMismatch('order', [...before.keys()], [...after.keys()])),
    ...valueMismatch('reservations', recorded.reservations, replayed.reservations),
    ...(['replacement', 'context', 'refusal'] as const).flatMap((part) =>
      textMismatch(part, recorded[part], replayed[part]),
    ),
  ];
}

export function valueMismatch(what: string, recorded: unknown, replayed: unknown): Mismatch[] {
  const [before, after] = [JSON.stringify(recorded) ?? 'nothing', JSON.stringify(replayed) ?? 'nothing'];
  return before === after ? [] : [{ what, recorded: before, replayed: after }];
}

function stepsByFeature({ steps }: Expected): Map<string, unknown> {
  return new Map(steps.map(({ pack, feature, ...decided }) => [`${pack}/${feature}`, decided]));
}

function textMismatch(part: string, recorded: string | undefined, replayed: string | undefined): Mismatch[] {
  if (recorded === replayed) return [];
  const [before, after] = [recorded?.split('\n') ?? [], replayed?.split('\n') ?? []];
  const line = sharedLength(before, after);
  const from = Math.max(0, sharedLength(before[line] ?? '', after[line] ?? '') - EXCERPT / 4);
  const excerpt = (text: string | undefined): string =>
    text === undefined ? 'nothing' : JSON.stringify(headOf(text.slice(from), EXCERPT));
  return [{ what: `${part}, line ${line + 1}`, recorded: excerpt(before[line]), replayed: excerpt(after[line]) }];
}

function sharedLength(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
