import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { editHostFile } from '../../core/edits/host-file.ts';
import { reconcile } from '../../core/edits/reconcile.ts';

const base = { file: 'settings.json', format: 'json', label: 'ours' };
const server = {
  ...base,
  op: 'set',
  path: ['servers', 'toolkit'],
  value: { command: '/a b/é', args: ['mcp'] },
  identity: { args: ['mcp'] },
};
const rule = { ...base, op: 'append', path: ['permissions', 'allow'], value: 'our-rule' };
const group = { key: 'hooks', fields: { matcher: 'Bash' } };
const hook = {
  ...base,
  op: 'append',
  path: ['hooks', 'After'],
  group,
  value: { id: 'ours', timeout: 5 },
  identity: { id: 'ours' },
};
const EDITS = [server, rule, hook];

const goal = (edits, format = 'json') => ({ path: 'settings.json', format, edits });
const apply = (text, format) => reconcile(text, goal(EDITS, format));
const undo = (text, record) => reconcile(text, goal([], record.format), record).content;

/** Settings as people keep them, written out with the gaps that `next` deals. */
const settings = fc.record(
  {
    model: fc.string(),
    servers: fc.dictionary(fc.constantFrom('a', 'b'), fc.jsonValue({ maxDepth: 1 })),
    permissions: fc.record(
      { allow: fc.array(fc.constantFrom('Read', 'our-rule')), deny: fc.constant([]) },
      { requiredKeys: [] },
    ),
    hooks: fc.record(
      { After: fc.array(fc.constant({ matcher: 'Bash', hooks: [{ id: 'theirs' }] })) },
      { requiredKeys: [] },
    ),
  },
  { requiredKeys: [] },
);

function written(value, gap, trailingComma) {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const member = ([key, child]) =>
    gap() + (Array.isArray(value) ? '' : `${JSON.stringify(key)}:${gap()}`) + written(child, gap, trailingComma);
  const members = Object.entries(value).map(member);
  const body = members.join(`${gap()},`) + (trailingComma && members.length > 0 ? ',' : '') + gap();
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

const SPACES = ['', ' ', '\n', '\n  ', '\r\n\t', '\n\n    '];

test.each([
  ['json', SPACES],
  ['jsonc', [...SPACES, ' // a, "b" }\n', '/* , */', ' /* x */ // y\r\n  ']],
])('any %s file gets the entries, once, and its bytes back', async (format, gaps) => {
  const layout = fc.array(fc.constantFrom(...gaps), { minLength: 1, maxLength: 12 });
  const property = fc.property(
    settings,
    layout,
    fc.boolean(),
    fc.constantFrom('', '\uFEFF'),
    (data, spacing, comma, bom) => {
      let n = 0;
      const text = `${bom}${written(data, () => spacing[n++ % spacing.length], comma && format === 'jsonc')}\n`;
      const { content, record } = apply(text, format);
      const errors = [];
      const result = parse(content.slice(bom.length), errors, { allowTrailingComma: format === 'jsonc' });
      expect(errors).toEqual([]);
      expect(result.servers.toolkit).toEqual(server.value);
      expect(result.permissions.allow).toContain('our-rule');
      expect(result.hooks.After.at(-1)).toEqual({ matcher: 'Bash', hooks: [hook.value] });
      expect(reconcile(content, goal(EDITS, format), record).content).toBe(content);
      expect(undo(content, record)).toBe(text);
    },
  );
  await fc.assert(property, { numRuns: 1000 });
});

test.each([undefined, '', ' \n', '\uFEFF'])('a file that was %j is so again', (text) => {
  const { content, record } = apply(text);
  expect(undo(content, record)).toBe(text);
});

test('a file of ours that the host has since written to stays, with only its part', () => {
  const { content, record } = apply(undefined);
  const rewritten = JSON.stringify({ first: 1, ...JSON.parse(content), last: 2 }, null, 4);
  expect(undo(rewritten, record)).toBe(JSON.stringify({ first: 1, last: 2 }, null, 4));
});

test('our hook is found after the user has changed and moved it', () => {
  const { record } = apply('{}');
  const moved = { hooks: { After: [{ matcher: '*', hooks: [{ id: 'ours', timeout: 60 }, { id: 'theirs' }] }] } };
  expect(JSON.parse(undo(JSON.stringify(moved), record))).toEqual({
    hooks: { After: [{ matcher: '*', hooks: [{ id: 'theirs' }] }] },
  });
});

test("another machine's entry for toolkit is replaced, and put back", () => {
  const text = '{"servers": {"toolkit": {"command": "/elsewhere", "args": ["mcp"]}}}';
  const { content, record } = apply(text);
  expect(content).not.toContain('/elsewhere');
  expect(undo(content, record)).toBe(text);
});

test.each([
  ['{\n"servers": {"toolkit": {"command": "other"}}}', 'settings.json:2: servers.toolkit is already in use'],
  ['{\n\n"hooks": []}', 'settings.json:3: hooks should be an object'],
  ['{"a": 1,\n}', 'settings.json:2: not valid JSON'],
  ['[]', 'settings.json:1: the top level should be an object'],
])('%j is refused by line', (text, message) => {
  expect(() => apply(text)).toThrow(message);
});

function editWhileHostWrites(times) {
  const dir = mkdtempSync(join(tmpdir(), 'edit-'));
  const path = join(dir, 'settings.json');
  writeFileSync(path, '{\n"runs": 0\n}');
  let runs = 0;
  // The ledger is saved between our read and our rename, which is when the host gets its write in.
  const hostWrites = () => runs < times && writeFileSync(path, `{\n"runs": ${++runs}\n}`);
  return { dir, path, edit: () => editHostFile({ ...goal([rule]), path }, undefined, hostWrites) };
}

test('a write by the host during our edit is kept, and the edit is made again on top of it', () => {
  const { path, edit } = editWhileHostWrites(1);
  edit();
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ runs: 1, permissions: { allow: ['our-rule'] } });
});

test('a file that keeps changing stops the edit, and is not overwritten', () => {
  const { dir, path, edit } = editWhileHostWrites(3);
  expect(edit).toThrow(`${path}:2: another program keeps changing this file`);
  expect(readFileSync(path, 'utf8')).toBe('{\n"runs": 3\n}');
  expect(readdirSync(dir)).toEqual(['settings.json']);
});

test('a hook that keeps positions leaves an empty group only while another follows it', () => {
  const group = { key: 'hooks', fields: {} };
  const base = { file: 'f', format: 'json', op: 'append', path: ['Start'], group, keepsPositions: true };
  const [first, second] = ['a', 'b'].map((command) => ({ ...base, label: command, value: { command } }));
  const step = (from, edits) => reconcile(from.content, { path: 'f', format: 'json', edits }, from.record);
  const without = step(step({ content: '{"own": 1}' }, [first, second]), [second]);
  expect(JSON.parse(without.content).Start).toEqual([{ hooks: [] }, { hooks: [{ command: 'b' }] }]);
  expect(step(without, []).content).toBe('{"own": 1}');
});
