import { fieldsOf } from './fields.ts';

/** A repeating pattern is looked for in this many lines, so that output without one costs little. */
const SAMPLE = 400;
const FEWEST_RECORDS = 8;
const LONGEST = 20;

const formOf = (line = ''): string => fieldsOf(line.slice(0, 200)).form;

/** How far apart the places are, if that is the same in nine of ten cases. */
function strideOf(places: readonly number[]): number {
  const steps = places.slice(1).map((place, n) => place - (places[n] ?? 0));
  const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1] ?? 0;
  return steps.filter((step) => step === usual).length >= steps.length * 0.9 ? usual : 0;
}

/**
 * Where records start that have no label and no blank line between them, such as a name and then its value.
 * They show in a form of line that comes back at a fixed distance.
 */
export function startsByRepetition(lines: readonly string[]): Set<number> | undefined {
  if (lines.length < FEWEST_RECORDS * 2) return undefined;
  const forms = lines.slice(0, SAMPLE).map(formOf);
  for (const [form, places] of Map.groupBy(forms.keys(), (at) => forms[at])) {
    const stride = places.length < FEWEST_RECORDS ? 0 : strideOf(places);
    if (stride < 2 || stride > LONGEST || places.length * stride < forms.length * 0.8) continue;
    const first = places[0] ?? 0;
    // With nothing before the first record, what stands above the recurring line is a part of it.
    let above = first < stride && lines.length % stride === 0 ? first : 0;
    while (above < Math.min(first, stride - 1) && forms[first - above - 1] === forms[first - above - 1 + stride])
      above++;
    return new Set(lines.flatMap((line, at) => (formOf(line) === form ? at - above : [])));
  }
  return undefined;
}
