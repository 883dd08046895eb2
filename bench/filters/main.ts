// `npm run bench -- filters DIR`: what the filters remove from the Claude Code transcripts under DIR, and how fast.

import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Config } from '../../core/config/config.ts';
import { dispatch } from '../../core/kernel/dispatch.ts';
import { byteLength, grouped } from '../../core/kernel/text.ts';
import { openStore } from '../../core/store/store.ts';
import { sum } from '../../core/sum.ts';
import { Home } from '../../core/system/home.ts';
import { limitedTo } from '../../hosts/capabilities.ts';
import { hosts } from '../../hosts/registry.ts';
import { filterFeature } from '../../packs/hooks/filter/feature.ts';
import { shorten } from '../../packs/hooks/filter/shorten.ts';
import { maxBytes } from '../../packs/hooks/settings.ts';
import { median, report } from '../figures.ts';
import { wordsOf } from '../quotes.ts';
import { resultsIn } from './corpus.ts';
import { shapes } from './shapes.ts';

const [dir] = process.argv.slice(2);
if (!dir || !existsSync(dir)) {
  console.error("Usage: npm run bench -- filters DIR\nDIR holds Claude Code's transcripts.");
  process.exit(2);
}

const project = mkdtempSync(join(tmpdir(), 'filters-'));
const home = new Home(join(project, 'home'));
const config = new Config();
const store = openStore(home, config);
const features = [filterFeature({ home, project, config, store: () => store })];
const ports = {
  elapsed: () => performance.now(),
  archive: (text) => createHash('sha256').update(text).digest('hex').slice(0, 10),
  record() {},
  deadlineMs: 60_000,
};

/** What the model would read. The text is what `filter --command` gets on stdin. */
async function deliver({ call, delivered, failed = false, thread, unreachable }) {
  const origin = { host: 'claude', session: '', agent: thread?.agent, project };
  const event = { type: 'tool-result', origin, call, result: { text: delivered, failed }, unreachable };
  const { replacement, rows } = await dispatch(limitedTo(hosts.claude.capabilities, event), features, ports);
  if (rows[0]?.action === 'error') throw new Error(`A filter threw: ${rows[0].reason}`);
  return { text: replacement ?? delivered, filter: replacement && rows[0].reason.split(',')[0] };
}

const sizeOf = (results) => sum(results, ({ delivered }) => byteLength(delivered));
const removedFrom = (results) => sizeOf(results) - sum(results, ({ text }) => byteLength(text));

function reportShare(name, results, targets = {}) {
  if (results.length === 0) return;
  const quotes = sum(results, (result) => result.quotes.size);
  const kept = sum(results, (result) => result.quotes.intersection(wordsOf(result.text)).size);
  console.log(
    `${name}: ${grouped(results.length)} results, ${grouped(sizeOf(results))} bytes, ${grouped(quotes)} quotes`,
  );
  report('  removed', (100 * removedFrom(results)) / sizeOf(results), '%', targets.removed);
  if (quotes > 0) report('  retention', (100 * kept) / quotes, '%', targets.retention);
}

async function cpuSeconds(work) {
  const samples = [];
  for (let round = 0; round < 5; round++) {
    const start = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(start);
    samples.push((user + system) / 1e6);
  }
  return median(samples);
}

/** Returns the Bash results alone, so that the rest is not there for the collector to walk while speed is measured. */
async function reportSavings() {
  const results = [];
  for (const result of await resultsIn(dir))
    results.push({ ...result, ...(await deliver({ ...result, failed: result.result.failed })) });
  const bash = results.filter(({ call }) => call.name === 'Bash');
  reportShare('Bash', bash, { removed: { atLeast: 18 }, retention: { atLeast: 99 } });
  reportShare(
    'Bash, tuning half',
    bash.filter(({ heldOut }) => !heldOut),
  );
  reportShare(
    'Bash, held-out half',
    bash.filter(({ heldOut }) => heldOut),
  );
  for (const kind of ['search', 'web', 'mcp'])
    reportShare(
      kind,
      results.filter(({ call }) => call.kind === kind),
    );

  console.log('Share of Bash bytes, by the filter that removed most of a result:');
  const byFilter = [
    ...Map.groupBy(
      bash.filter(({ filter }) => filter),
      ({ filter }) => filter,
    ),
  ];
  for (const [name, own] of byFilter.sort((a, b) => removedFrom(b[1]) - removedFrom(a[1]))) {
    report(`  ${name} (${own.length})`, (100 * removedFrom(own)) / sizeOf(bash), '%');
  }
  return bash.map(({ call, delivered, result, thread }) => ({ call, delivered, failed: result.failed, thread }));
}

const bash = await reportSavings();
async function speedOf(work) {
  const everyResult = async () => {
    for (const result of bash) await work(result);
  };
  // The server that answers hooks lives as long as its session, so the code is measured once it is compiled.
  for (let round = 0; round < 10; round++) await everyResult();
  return sizeOf(bash) / 1e6 / (await cpuSeconds(everyResult));
}
const policy = { maxBytes: config.get(maxBytes), losslessOnly: false };
const alone = ({ call, delivered }) => shorten(call, { text: delivered, failed: false }, policy);
report('Speed on the Bash results, through dispatch', await speedOf(deliver), 'MB/s', { atLeast: 20 });
report('Speed on the Bash results, filters alone', await speedOf(alone), 'MB/s', { atLeast: 20 });

console.log('Speed at 4 MB, and the time for 1 MB at once over that for 8 times 128 KB (1 is linear, 8 quadratic):');
for (const [name, make] of Object.entries(shapes)) {
  const call = { id: '', name: 'Bash', kind: 'shell', subject: name.startsWith('grep') ? 'grep -rn x .' : 'make' };
  const secondsFor = (bytes, times = 1) => {
    const delivered = make(bytes);
    return cpuSeconds(async () => {
      for (let n = 0; n < times; n++) await deliver({ call, delivered });
    });
  };
  report(`  ${name}`, 4 / (await secondsFor(4e6)), 'MB/s');
  // Both are too long for headings alone to do, so both are cut.
  report('    growth', (await secondsFor(1_024_000)) / (await secondsFor(128_000, 8)), 'x', { atMost: 3 });
}
