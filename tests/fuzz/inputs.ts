import * as fc from 'fast-check';
import { sized } from '../stress/scale.ts';

/** The long form tries a hundred times as many. */
export const runs = (quick) => ({ numRuns: sized(quick, quick * 100) });

export const textFrom = (pieces, maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));

export const JSON_PIECES = [
  ...'{}[]",:\\ \n\t\r01-.eé',
  'null',
  'true',
  '\\"',
  '\\u00',
  '//',
  '/*',
  '🙂',
  '"a":1',
  '\0',
];

/** A text after a few cuts, insertions and repeats: nearly right, which is where parsers go wrong. */
export function damaged(texts, pieces, most = 3) {
  const change = fc.record({ at: fc.nat(), cut: fc.nat(3), put: fc.constantFrom('', ...pieces), repeat: fc.nat(24) });
  return fc.tuple(texts, fc.array(change, { maxLength: most })).map(([text, changes]) =>
    changes
      .reduce((now, { at, cut, put, repeat }) => {
        const place = at % (now.length + 1);
        return now.slice(0, place) + (put || now.slice(place, place + repeat)) + now.slice(place + cut);
      }, text)
      .toWellFormed(),
  );
}

/** A value with one of its parts, at any depth, replaced by other JSON or left out. */
export function misshapen(values) {
  const places = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])])
      : [];
  const other = fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined });
  return fc.tuple(values, fc.array(fc.tuple(fc.nat(), other), { maxLength: 2 })).map(([value, changes]) => {
    const copy = structuredClone(value);
    for (const [at, replacement] of changes) {
      const all = places(copy);
      const [holder, key] = all[at % all.length] ?? [{}, ''];
      holder[key] = structuredClone(replacement);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

/** What a reference parser makes of a text, or `undefined` if it refuses it. */
export function accepted(parse, text) {
  try {
    return { value: parse(text) };
  } catch {
    return undefined;
  }
}
