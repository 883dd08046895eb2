// Edits of damaged and odd files: refused with a reason, or right by an independent parser and undone byte for byte.
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { writeSettings } from '../../core/config/write.ts';
import { reconcile } from '../../core/edits/reconcile.ts';
import { ToolkitError } from '../../core/errors.ts';
import { scratchFolder } from '../measure/transcripts.ts';
import { accepted, damaged, JSON_PIECES, runs } from './inputs.ts';

const JSON_FILES = [
  '{"model": "é", "servers": {"a": {"args": [1, 2]}}, "env": {"URL": "mine"}}',
  '{\n  "servers": {},\n  "allow": [\n    "Read"\n  ],\n  "env": {\n  }\n}\n',
  '{\r\n\t"allow": [],\r\n\t"servers": {"a": 1},\r\n\t"servers": {"b": 2, "b": 3},\r\n\t"\\u0065nv": {}\r\n}',
  '{}',
];
const JSONC_FILES = [
  ...JSON_FILES,
  '// top\n{ /* a */ "allow": ["x", /* https://b.test */], // c\n  "env": { // d\n  },\n}\n',
];
const TOML_FILES = [
  '# é\nmodel = "m"\n\n[servers.a]\ncommand = "x" # why\nargs = [\n  "1",\n]\n\n[env]\nURL = \'mine\'\n',
  'env.A = 1\r\nservers = { a = { b = 1 } }\r\ntext = """\r\n[env]\r\n"""',
  '[env.deep]\nx = 1979-05-27\n[[list]]\nn = 0x10\n["servers"]\n  a.b = 1.0\n',
  '# only a comment',
  'read_by_one_parser_only = 1979-05- 7',
];
const TOML_PIECES = [
  ...'[]{}"\'=.,# \n\t',
  '\r\n',
  '"""',
  'env',
  '\n[env]\n',
  '\n[servers]\n',
  '\nURL = 2\n',
  '\n# x\n',
];

const plain = (value) => JSON.parse(JSON.stringify(value));

function withValue(root, path, change) {
  const parent = path.slice(0, -1).reduce((at, key) => Object.assign(at, { [key]: at[key] ?? {} })[key], root);
  parent[path.at(-1)] = change(parent[path.at(-1)]);
}

function lenientJson(text) {
  const errors = [];
  const value = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new Error('not JSONC');
  return value;
}

/** `undefined` if it was refused as users are to see it. */
function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ToolkitError && error.next)) throw error;
  }
}

test.each([
  ['json', JSON_FILES, JSON_PIECES, JSON.parse],
  ['jsonc', JSONC_FILES, [...JSON_PIECES, '*/', '// x\n', '/* , */'], lenientJson],
  ['toml', TOML_FILES, TOML_PIECES, parseToml],
])("a host's %s file", async (format, files, pieces, parse) => {
  const edit = (op, path, value) => ({ file: '/f', format, label: 'ours', op, path, value });
  const edits = [
    edit('set', ['servers', 'toolkit'], { command: '/a b/é', args: ['mcp'] }),
    edit('set', ['env', 'URL'], 'ours'),
    ...(format === 'toml' ? [] : [edit('append', ['allow'], 'rule')]),
  ];
  let edited = 0;
  const property = fc.property(damaged(fc.constantFrom(...files), pieces, 2), (text) => {
    fc.pre(text.trim() !== '');
    const before = accepted(parse, text);
    const installed = unlessRefused(() => reconcile(text, { path: '/f', format, edits }));
    if (!installed) return;
    edited++;
    const expected = plain(before.value);
    for (const { op, path, value } of edits)
      withValue(expected, path, (old) => (op === 'set' ? value : [...(old ?? []), value]));
    expect(plain(parse(installed.content))).toEqual(expected);
    expect(reconcile(installed.content, { path: '/f', format, edits: [] }, installed.record).content).toBe(text);
  });
  await fc.assert(property, runs(400));
  expect(edited).toBeGreaterThan(100);
});

test('config set changes its key and no other, or refuses and leaves the file', async () => {
  const { write } = scratchFolder();
  const key = fc.constantFrom('env.URL', 'env.deep.y', 'servers.a.b', 'fresh.table.key');
  const value = fc.constantFrom(7, 0.5, true, 'a "b" \\ é', [], ['x', 'y'], { 'gpt-5.5': { input: 1 } });
  let written = 0;
  const property = fc.property(
    damaged(fc.constantFrom(...TOML_FILES), TOML_PIECES, 2),
    key,
    value,
    (text, name, to) => {
      const path = write('config.toml', text);
      const isWritten = unlessRefused(() => writeSettings(path, { [name]: to }) ?? true);
      const now = readFileSync(path, 'utf8');
      if (!isWritten) return void expect(now).toBe(text);
      written++;
      const expected = plain(parseToml(text));
      withValue(expected, name.split('.'), () => to);
      expect(plain(parseToml(now))).toEqual(expected);
    },
  );
  await fc.assert(property, runs(150));
  expect(written).toBeGreaterThan(40);
});
