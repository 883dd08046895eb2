// Each part is stored by `npm run freeze`, and opened by the test of every fixture that lists it.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { anthropic } from '../harness/model/anthropic.ts';
import { startModel } from '../harness/model/mock.ts';
import { SAVED, SOURCE, TASKS } from './history.ts';

export const HOST_DIR = join(import.meta.dirname, '../hosts/claude');
const CLAUDE = join(HOST_DIR, `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);

export const PARTS = {
  statusline: {
    store: (_, run) => run(['statusline', 'install', '--yes']),
    // The same plan may bring other entries up to date.
    open: async (_, json) => ({
      removed: (await json('statusline', 'remove', '--dry-run')).plan.files.flatMap(({ removed }) => removed),
    }),
    expected: { removed: { length: 2 } },
  },
  record: {
    store: (box, run) => run(['trace', 'export', '--out', join(box.home, SAVED.record)]),
    // A later version's filters may decide otherwise, and still have to read it.
    open: (box, json) => json('trace', 'replay', join(box.home, SAVED.record), '--update'),
    expected: { replayed: 1 },
  },
  trace: {
    store: (_, run) => run(['config', 'set', 'trace.max_days', '36500']),
    open: (_, json) => json('trace', '--all', '--changed'),
    expected: {
      entries: [{ type: 'tool-result', steps: [{}, {}, { feature: 'filter', action: 'replace', bytesAfter: 126 }] }],
    },
  },
  baseline: {
    store(box, run) {
      box.write(SOURCE.path, SOURCE.text);
      return run(['repo', 'baseline', '--no-git', '--out', join(box.home, SAVED.baseline)]);
    },
    async open(box, json) {
      // A fixture holds no grammars.
      await json('plugin', 'install', 'graph', '--host', 'none', '--yes');
      box.write(SOURCE.path, SOURCE.text.replace('n > 9', 'n > 9 && n < 99'));
      const gate = ['repo', 'gate', '--no-git', '--baseline', join(box.home, SAVED.baseline), '--json'];
      return JSON.parse((await box.toolkit(gate)).stdout);
    },
    expected: { findings: [{ metric: 'max_complexity', value: 3, baseline: 2 }] },
  },
  bench: {
    async store(box, run) {
      box.write('../tasks/README.md', 'Mine.\n');
      const bin = join(box.root, 'bin');
      mkdirSync(bin);
      symlinkSync(CLAUDE, join(bin, 'claude'));
      const solve = ({ results }) =>
        results.length ? { text: 'Done.' } : { tool: 'Bash', input: { command: 'touch mark' } };
      const model = await startModel(anthropic, Array(20).fill(solve));
      const env = {
        PATH: `${bin}:/usr/bin:/bin`,
        ANTHROPIC_API_KEY: 'made-up',
        ANTHROPIC_BASE_URL: model.url,
        CLAUDE_CONFIG_DIR: bin,
      };
      await run(['bench', box.write(SAVED.tasks, TASKS), '--out', join(box.home, '.toolkit/data/bench/one'), '--yes'], {
        env,
      });
      model.close();
    },
    open: (box, json) =>
      json('bench', join(box.home, SAVED.tasks), '--out', join(box.home, '.toolkit/data/bench/one'), '--report'),
    expected: {
      arms: [
        { name: 'plain', passed: 1 },
        { name: 'twin', passed: 1 },
      ],
    },
  },
};
