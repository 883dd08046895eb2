// Our JSON scanner, and what is built on it, against JSON.parse.
import { decode } from '@toon-format/toon';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonScanner, scan } from '../../core/text/json-span.ts';
import { replaced, spliced } from '../../core/wires/splice.ts';
import { compact } from '../../packs/hooks/filter/shapes/json/compact.ts';
import { asToon } from '../../packs/proxy/first-sight/toon.ts';
import { accepted, damaged, JSON_PIECES, runs } from './inputs.ts';

const printed = (values) => fc.tuple(values, fc.nat(2)).map(([value, indent]) => JSON.stringify(value, null, indent));
const documents = printed(fc.jsonValue({ maxDepth: 3, stringUnit: 'grapheme' }));

/** The scanner leaves the inside of a string to whoever reads it, unless it breaks the line. */
const withEmptyStrings = (text) => text.replace(/"(?:[^"\\]|\\.)*"/gs, (one) => (one.includes('\n') ? '"\n"' : '""'));

test('the scanner takes exactly the structures that JSON.parse takes, and finds the same values', async () => {
  const rebuilt = (span) => {
    if (span.isList) return span.items.map(rebuilt);
    return span.isObject ? Object.fromEntries(span.children.map((one) => [one.key.text, rebuilt(one)])) : span.value;
  };
  const property = fc.property(damaged(documents, JSON_PIECES), (text) => {
    const root = scan(Buffer.from(text));
    expect(root !== undefined).toBe(accepted(JSON.parse, withEmptyStrings(text)) !== undefined);
    const reference = accepted(JSON.parse, text);
    if (reference) expect(JSON.stringify(rebuilt(root))).toBe(JSON.stringify(reference.value));
  });
  await fc.assert(property, runs(1000));
});

test('splices in any order change their own values and no other byte', async () => {
  const items = fc.array(fc.tuple(documents, fc.option(fc.jsonValue(), { nil: undefined, freq: 2 })));
  const property = fc.property(items, (pairs) => {
    const body = Buffer.from(`[ ${pairs.map(([text]) => text).join(' ,\n')} ]`);
    const splices = scan(body).items.flatMap((span, at) =>
      pairs[at][1] === undefined ? [] : replaced(span, pairs[at][1]),
    );
    const expected = pairs.map(([text, value]) => (value === undefined ? text : JSON.stringify(value)));
    expect(spliced(body, splices.reverse()).toString()).toBe(`[ ${expected.join(' ,\n')} ]`);
  });
  await fc.assert(property, runs(200));
});

test('within a text it takes all JSON and nothing else, and compacting keeps the data', async () => {
  const property = fc.property(damaged(documents, JSON_PIECES), (text) => {
    const scanner = new JsonScanner(text);
    const value = scanner.value();
    const reference = accepted(JSON.parse, text);
    if (value) expect(accepted(JSON.parse, withEmptyStrings(text.slice(0, scanner.at)))).toBeDefined();
    if (!reference) return;
    expect(JSON.parse(compact(value))).toEqual(reference.value);
  });
  await fc.assert(property, runs(1000));
});

test('a table goes to TOON only if it decodes to the same data', async () => {
  const cell = fc.oneof(
    fc.constantFrom('true', '1', '', ' a', 'a,b', '- x', '"', null, 0, 1e21),
    fc.string(),
    fc.double(),
  );
  const tables = printed(fc.array(fc.record({ id: cell, 'a b': cell, name: cell }), { minLength: 3 }));
  let converted = 0;
  const property = fc.property(damaged(tables, JSON_PIECES, 1), (text) => {
    const toon = asToon(text);
    if (toon === undefined) return;
    converted++;
    expect(decode(toon)).toEqual(JSON.parse(text));
  });
  await fc.assert(property, runs(200));
  expect(converted).toBeGreaterThan(20);
});
