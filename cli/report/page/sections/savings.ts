import { counted, grouped } from '../../../../core/kernel/text.ts';
import type { Replay } from '../../../measure/replay/replay.ts';
import type { Saving } from '../../../measure/replay/saving.ts';
import { type Interval, MIN_SESSIONS, sum } from '../../../measure/statistics.ts';
import type { PackSaving } from '../../../measure/stats/pack-saving.ts';
import { dollars, percent, range } from '../../../measure/views/figures.ts';
import { modelCheckText } from '../../../measure/views/replay.ts';
import type { Facts } from '../../facts/facts.ts';
import { card, chart, estimatedCost, folded, note, type Section, table } from '../blocks.ts';
import { needsTranscripts } from '../coverage.ts';
import { type Content, html } from '../html.ts';

const intervalText = (interval: Interval | null): string =>
  interval ? range(interval) : `needs ${MIN_SESSIONS} sessions`;

function measuredRow({ name, estimated, expandRate, unmeasured }: PackSaving): Content[] {
  if (!estimated) {
    const why =
      unmeasured.decisions > 0
        ? `no transcript is left for its ${counted(unmeasured.decisions, 'change')}`
        : 'it has recorded nothing in these sessions';
    return [name, `Unmeasured: ${why}.`];
  }
  const { net, interval, sessions } = estimated;
  const fetched = expandRate === null ? 'nothing left out' : percent(expandRate);
  return [name, percent(net.costShare), intervalText(interval), estimatedCost(net), grouped(sessions), fetched];
}

function measuredCard(packs: readonly PackSaving[]): Content {
  const bars = packs.flatMap(({ name, estimated }) =>
    estimated ? { label: name, value: estimated.net.costShare, interval: estimated.interval } : [],
  );
  const lost = packs.filter(({ estimated, unmeasured }) => estimated && unmeasured.decisions > 0);
  return card(
    'What the packs saved',
    'measured',
    note(
      'From each pack’s own record of what it did, priced in the transcripts, less its tool schemas, injected text and fetch-backs. Shares are of the sessions in which it ran.',
    ),
    bars.length > 0 &&
      chart(
        { kind: 'bars', unit: 'share', colour: 'measured', bars },
        'Each pack’s measured share of the bill, with its interval',
      ),
    bars.length > 0 || packs.some(({ unmeasured }) => unmeasured.decisions > 0)
      ? table(['Pack', 'Net saving', '95% interval', 'Dollars', 'Sessions', 'Fetched back'], packs.map(measuredRow))
      : html`<p>Unmeasured: no pack has recorded anything in these sessions.</p>`,
    lost.map(({ name, unmeasured }) =>
      note(`Unmeasured: ${counted(unmeasured.decisions, 'change')} by ${name}, with no transcript to price them in.`),
    ),
  );
}

function replayedCard(replay: Replay): Content {
  const { packs, saved, features, unmeasured, billed, faults } = replay;
  const row = (name: string, saving: Saving, verdict = ''): Content[] => [
    name,
    percent(saving.costShare),
    intervalText(saving.interval),
    billed.costUsd > 0 ? dollars(saving.costUsd) : 'unpriced',
    saving.omissions === 0
      ? 'nothing left out'
      : `${percent(saving.likelyFetchBack.costShare)} at ${percent(saving.likelyFetchBack.rate)}`,
    verdict,
  ];
  const headings = ['Net saving', '95% interval', 'Dollars', 'With likely fetch-backs', 'Verdict'];
  const all = [...packs, { ...saved, name: 'together' }];
  const bars = all.map(({ name, costShare, interval }) => ({ label: name, value: costShare, interval }));
  const apart = unmeasured.flatMap(({ name, addedCostShare }) =>
    addedCostShare === undefined
      ? []
      : [
          [
            name,
            `Unmeasured: it changes what the agent does. Its tools add at most ${percent(addedCostShare)} to the bill.`,
          ],
        ],
  );
  const unreached = unmeasured.filter(({ results }) => results !== undefined);
  const failures = sum(Object.values(faults), (count) => count);
  return card(
    'What the packs would save',
    'replayed',
    note(
      'A simulation: the packs’ own code, run over these transcripts, with the agent taken to act as it did. Net of cache rewrites, stubs and tool schemas, with nothing fetched back. It is no addition to the measured figure.',
    ),
    chart(
      { kind: 'bars', unit: 'share', colour: 'replayed', bars },
      'Each pack’s replayed share of the bill, with its interval',
    ),
    table(
      ['Pack', ...headings],
      [
        ...packs.map((pack) => row(pack.name, pack, `${pack.verdict} (needs ${percent(pack.killNumber)})`)),
        row('together', saved),
        ...apart,
      ],
    ),
    unreached.length > 0 &&
      note(
        `Unmeasured too: ${counted(
          sum(unreached, ({ results = 0 }) => results),
          'tool result',
        )} that no hook could replace, with ${percent(sum(unreached, ({ inputShare }) => inputShare))} of the input.`,
      ),
    note(
      modelCheckText(replay),
      failures > 0 && ` A feature failed ${counted(failures, 'time')}, and those results count as unchanged.`,
    ),
    folded(
      'By feature',
      table(
        ['Feature', ...headings],
        features.filter(({ whatIf }) => !whatIf).map((own) => row(`${own.pack}: ${own.name}`, own, own.verdict)),
      ),
    ),
  );
}

export function savingsSection(facts: Facts): Section {
  const body = facts.detail
    ? [measuredCard(facts.measured), replayedCard(facts.detail.replay)]
    : needsTranscripts(facts, 'what a pack saved or would save');
  return { id: 'savings', title: 'Savings by pack', body };
}
