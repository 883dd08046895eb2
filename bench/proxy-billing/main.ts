// npm run bench -- proxy-billing TRANSCRIPTS [--every N]
// Checks `replay` against a bill: every Nth transcript goes through the real proxy to a mock that bills what it gets.
import { parseArgs } from 'node:util';
import { Sources } from '../../cli/measure/sources/find.ts';
import { costOf } from '../../core/prices/usage.ts';
import { wireFor } from '../../core/wires/registry.ts';
import { PrefixCache } from '../../tests/proxy/provider/cache.ts';
import { Provider } from '../../tests/proxy/provider/provider.ts';
import { Rig } from '../../tests/proxy/rig.ts';
import { report } from '../figures.ts';
import { figuresOf, openPricing } from '../proxy-savings/pricing.ts';
import { play } from './conversation.ts';

const DAY_MS = 86_400_000;
const options = { every: { type: 'string', default: '6' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.length === 0) throw new Error('Give the folder that holds the transcripts.');
const sources = await Sources.find(process.env, positionals);
const known = sources.files.filter((file) => ['claude', 'codex'].includes(sources.formatOf(file)));
const files = known.filter((_file, at) => at % Number(values.every) === 0);
const { trialsOf, conversations, calibration, prices } = await openPricing(
  files.map(({ path }) => path),
  ['proxy'],
);
const threads = files.flatMap((file) => {
  const events = [...sources.readers.get(sources.formatOf(file)).read(file.path)];
  return [...Map.groupBy(events, ({ thread }) => thread.agent).values()];
});

/** The dollars for each thread. `turns` are replay's, which has each request once, with its final output. */
async function bill(chosen, turns, { through, bound }) {
  const provider = Object.assign(await new Provider().listen(), { binds: bound });
  const rig = await Rig.start({ upstream: provider.url, now: () => provider.now });
  const uncounted = new Map(turns.filter(({ billed }) => billed).map(({ request }) => [request.id, request]));
  // Each model under a name that the proxy takes for a bound model or for a free one.
  const modelOf = (model) =>
    model.startsWith('claude') ? `claude-${bound ? 'next' : 'opus-4'}-${model.slice(7)}` : model;
  const totals = [];
  for (const [session, events] of chosen.entries()) {
    const first = events.find(({ type }) => type === 'request');
    const offset = provider.now + DAY_MS - (first?.at ?? 0);
    const bytesPerToken = calibration.bytesPerToken(first?.model);
    Object.assign(provider, { cache: new PrefixCache(), bytesPerToken });
    rig.announce(String(session), events[0].thread.host);
    const headers = { 'x-claude-code-session-id': String(session), 'session-id': String(session) };
    let total = 0;
    const send = async ({ id, at }, { route, path }, body) => {
      provider.now = Math.max(provider.now, at + offset);
      const post = () => fetch(rig.url(route) + path, { method: 'POST', headers, body: JSON.stringify(body) });
      const answer = through ? await (await post()).json() : provider.answer(path, body, {}).whole;
      if (answer.error) throw new Error(answer.error.message);
      const reply = {};
      wireFor(path).gather(reply, answer);
      const real = uncounted.get(id);
      uncounted.delete(id);
      const rates = real && prices.ratesFor(real);
      if (rates) total += costOf({ ...reply.usage, output: real.usage.output }, rates);
      return answer;
    };
    await play(events, { bytesPerToken, modelOf, send });
    totals.push(total);
  }
  const troubles = [
    ...provider.rejected,
    ...rig.logged,
    ...rig.records.trials.all().flatMap(({ reason }) => reason ?? []),
  ];
  await rig.dispose();
  provider.close();
  return { totals, troubles };
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const allTurns = conversations.flatMap(({ turns }) => turns);
const direct = (await bill(threads, allTurns, { through: false, bound: false })).totals;
console.log(`${files.length} of ${known.length} transcripts, ${allTurns.length} requests`);

for (const bound of [true, false]) {
  // Only Anthropic binds a history, or can be asked to clear one.
  const counts = ({ host }) => !bound || host === 'claude';
  const chosen = threads.filter(([{ thread }]) => counts(thread));
  const before = direct.filter((_total, at) => counts(threads[at][0].thread));
  const trials = trialsOf(bound).filter(({ thread }) => counts(thread));
  const { totals, troubles } = await bill(chosen, allTurns, { through: true, bound });
  const title = bound ? 'bound' : 'unbound';
  const [billed, replayed] = [100 * (1 - sum(totals) / sum(before)), figuresOf(trials).cost];
  report(`${title}: mock's direct bill`, sum(before), '$');
  report(`${title}: real bill`, sum(trials.map(({ before }) => before.costUsd)), '$');
  report(`${title}: saved, by the mock's bill`, billed, '%');
  report(`${title}: saved, by replay`, replayed, '%');
  report(`${title}: difference`, Math.abs(billed - replayed), 'points', { atMost: 3 });
  report(
    `${title}: dearest conversation`,
    100 * Math.max(...totals.map((total, at) => total / before[at] - 1 || 0)),
    '% more',
    { atMost: 10 },
  );
  report(`${title}: rejections, faults and stopped trials`, troubles.length, '', { atMost: 0 });
  for (const trouble of new Set(troubles)) console.log(`  ${trouble}`);
}
