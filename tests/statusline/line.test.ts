import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawStatusLine } from '../../cli/statusline/draw.ts';
import { drawLine } from '../../cli/statusline/line.ts';
import { statusLine } from '../../hosts/claude/status-line.ts';
import { ourLine, usersPart } from '../../hosts/claude/status-line-command.ts';
import { scratchFolder } from '../measure/transcripts.ts';

const NOW = 1_800_000_000;
const payload = {
  cost: { total_cost_usd: 1.839 },
  context_window: { used_percentage: 38 },
  rate_limits: {
    five_hour: { used_percentage: 26, resets_at: NOW + 7500 },
    seven_day: { used_percentage: 93.4, resets_at: NOW + 200_000 },
  },
  prompt_cache: { warm: true, expires_at: NOW + 290, recache_tokens_if_cold: 76_000 },
};
const saved = { costUsd: 0.314, tokenTurns: 90_000 };
const line = (data, saving, { later = 0, ...options } = {}) =>
  drawLine(statusLine.read(data), saving, { now: (NOW + later) * 1000, columns: 200, coloured: false, ...options });

test('the line has each figure, and shortens to fit the terminal', () => {
  expect([200, 90, 80].map((columns) => line(payload, saved, { columns }))).toEqual([
    'context ███░░░░░ 38% · $1.84 · 5h 26% (resets 2h05m) · 7d 93% (resets 2d7h) · cache 4m left · saved ~$0.31',
    'context 38% · $1.84 · 5h 26% (2h05m) · 7d 93% (2d7h) · cache 4m · saved ~$0.31',
    'ctx 38% · $1.84 · 5h 26% · 7d 93% · cache 4m · saved ~$0.31',
  ]);
  expect(line(payload, saved, { coloured: true })).toContain('\x1b[31m7d 93%');
});

test('the cache runs out while the payload stays the same, and a limit that has reset is dropped', () => {
  expect(line(payload, undefined, { later: 250 })).toMatch(/cache <1m left$/);
  expect(line(payload, undefined, { later: 8000 })).toMatch(/\$1\.84 · 7d 93% .* cache cold \(76\.0K\)$/);
});

test('a loss is called a loss, and what is unmeasured or unpriced is not shown as zero dollars', () => {
  const savings = [{ costUsd: -0.02, tokenTurns: -900 }, { costUsd: 0, tokenTurns: 12_000 }, 'unmeasured', 'off'];
  expect(savings.map((saving) => line({}, saving))).toEqual([
    'lost ~$0.02',
    'saved ~12.0K tokens',
    'saving unmeasured',
    'toolkit off',
  ]);
});

test('fields that are null or of another type are left out, and a name cannot reach the terminal as an escape', () => {
  const odd = {
    cost: { total_cost_usd: 'much' },
    context_window: { used_percentage: null, context_window_size: 1000, current_usage: { input_tokens: 250 } },
    rate_limits: { five_hour: null, 'new\x1b]0;x\x07\n': { used_percentage: 5 } },
    prompt_cache: { caching_observed: false, warm: false },
  };
  expect(line(odd)).toBe('context ██░░░░░░ 25% · new�]0;x�  5%');
});

test.skipIf(process.platform === 'win32')("the user's own line gets the payload, and survives ours", async () => {
  const { home } = scratchFolder();
  const draw = async (input, own) =>
    (await drawStatusLine(Buffer.from(input), home, { PATH: '/usr/bin:/bin', TOOLKIT_YOUR_LINE: own })).text;
  const input = '{"cost":{"total_cost_usd":2}}';
  expect(await draw(input, 'cat; echo "$TOOLKIT_YOUR_LINE"')).toBe(`${input}\n$2.00`);
  expect(await draw('not json', 'echo mine')).toBe('mine');
  expect(await draw(input, 'echo half; exit 1')).toBe('$2.00');
});

test("the user's command can be read back from ours, in both shells", async () => {
  const commands = fc.string({ unit: fc.constantFrom(...`a '"\\$;\n’`), minLength: 1 });
  await fc.assert(
    fc.property(commands, fc.boolean(), (kept, inPowerShell) => {
      expect(usersPart(ourLine("/o'dd dir/bin/toolkit", kept, inPowerShell))).toBe(kept);
      expect(usersPart(ourLine("/o'dd dir/bin/toolkit", undefined, inPowerShell))).toBeUndefined();
    }),
  );
  expect(usersPart('date; toolkit statusline')).toBe('date; toolkit statusline');
});
