// `replay`'s own engine, with the transcripts read once for any number of policies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import { readHistory } from '../../cli/measure/context/history.ts';
import { weigher } from '../../cli/measure/context/weights.ts';
import { Contenders } from '../../cli/measure/replay/contenders.ts';
import { Playback } from '../../cli/measure/replay/playback.ts';
import { savingOf } from '../../cli/measure/replay/saving.ts';
import { trialsOn } from '../../cli/measure/replay/trials.ts';
import { openScope } from '../../cli/measure/sources/scope.ts';
import { Config } from '../../core/config/config.ts';
import { Home } from '../../core/installation/home.ts';
import { archivePolicy } from '../../packs/proxy/archive/replay.ts';
import { rulesOf } from '../../packs/proxy/settings.ts';
import { packLoaders } from '../../packs/registry.ts';

export const defaults = rulesOf(new Config());

export async function openPricing(paths, packNames) {
  const progress = { start() {}, reach() {}, stop() {} };
  const context = { home: Home.locate(), project: ROOT, env: process.env, config: () => new Config(), progress };
  const scope = await openScope(context, { path: paths });
  const packs = [];
  for (const name of packNames) {
    const manifest = JSON.parse(readFileSync(join(ROOT, 'packs', name, 'plugin.json'), 'utf8'));
    packs.push({ manifest, code: await packLoaders[name]() });
  }
  const { lane, standingBytes } = (await Contenders.of(context, packs)).together;
  const playback = new Playback([lane]);
  const { conversations, requests, calibration, open } = await readHistory(scope, {
    watch: (...args) => playback.watch(...args),
  });
  const meter = { calibration, weigh: weigher(scope.prices, requests) };
  const opened = conversations.map((outline) => trialsOn(open(outline), playback, meter));

  /** One trial for each conversation. */
  const trialsOf = (bound, rules = {}) => {
    const policies = [archivePolicy('archive', { ...defaults, ...rules }, bound)];
    return opened.map((trialOf) => trialOf({ lane, policies, standingBytes }));
  };
  return { trialsOf, conversations, calibration, prices: scope.prices };
}

export function figuresOf(trials) {
  const saving = savingOf(trials);
  const dearest = Math.max(...trials.map(({ before, after }) => (before.cost ? after.cost / before.cost - 1 : 0)));
  return {
    cost: 100 * saving.costShare,
    input: 100 * saving.inputShare,
    atTen: 100 * saving.atFetchBack.find(({ rate }) => rate === 0.1).costShare,
    likelyRate: 100 * saving.likelyFetchBack.rate,
    atLikely: 100 * saving.likelyFetchBack.costShare,
    dearest: 100 * dearest,
    interval: saving.interval,
    omissions: saving.omissions,
    rewrites: saving.cacheRewrites,
  };
}
