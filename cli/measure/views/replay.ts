import { counted } from '../../../core/kernel/text.ts';
import { paint, sentence, sizeText, wrap } from '../../views/text.ts';
import type { Replay } from '../replay/replay.ts';
import type { Saving } from '../replay/saving.ts';
import type { Unmeasured } from '../replay/unmeasured.ts';
import { MIN_SESSIONS } from '../statistics.ts';
import { dollars, percent, range, tokens } from './figures.ts';
import { unpricedLines } from './sources.ts';
import { table } from './table.ts';

/** A cache model that is further off than this does not fit the transcripts. */
const TRUSTED_ERROR = 0.03;

/** Unmeasured packs stand among the features too, with no share, so that none is taken for zero. */
export function replayJson(report: Replay): object {
  const packs = report.unmeasured.filter(({ addedCostShare }) => addedCostShare !== undefined);
  const unmeasured = packs.map(({ name, verdict, reason }) => ({
    name,
    pack: name,
    costShare: null,
    inputShare: null,
    verdict,
    reason,
  }));
  return { ...report, features: [...report.features, ...unmeasured] };
}

export function billLine({ billed }: Replay): string {
  const cost =
    billed.costUsd > 0 ? `, ${dollars(billed.costUsd)}${billed.subscription ? ' (API-equivalent)' : ''}` : '';
  return `${counted(billed.sessions, 'session')}: ${counted(billed.requests, 'request')}, ${tokens(billed.input)} input tokens${cost}`;
}

export function replayLines(report: Replay): string[] {
  const { saved, packs, features } = report;
  const idle = features.filter(({ omissions, costShare }) => omissions === 0 && costShare === 0);
  const rows = packs.flatMap((pack) => [
    savingRow(pack.name, pack),
    ...features
      .filter((own) => own.pack === pack.name && !idle.includes(own))
      .map((own) => savingRow(`  ${own.name}${own.whatIf ? '*' : ''}`, own)),
  ]);
  const amount = report.billed.costUsd > 0 ? ` (${dollars(saved.costUsd)})` : '';
  return [
    ...wrap(`Replayed ${billLine(report)}.`),
    '',
    paint('bold', `With no fetch-back, the packs would have saved ${percent(saved.costShare)} of the bill${amount}.`),
    '',
    ...table([
      ['', 'Input', 'Bill', 'At 5%', 'At 10%', 'Even at', 'Likely', 'Bill then'],
      ...rows,
      savingRow('together', saved),
    ]),
    '',
    ...wrap(
      'Input and Bill are the shares saved, net of cache rewrites, stubs, our tool schemas and injected text. The next columns are the bill saved if 5% or 10% of what is left out is fetched back, the rate at which nothing is saved, the likely rate (later calls quote what was left out) and the bill saved at that rate.',
    ),
    ...(idle.length > 0 ? wrap(`These changed nothing: ${idle.map(({ name }) => name).join(', ')}.`) : []),
    ...(features.some(({ whatIf }) => whatIf) ? ['* For comparison: no part of its pack’s figure.'] : []),
    '',
    ...packs.flatMap(({ name, verdict, interval, killNumber }) => {
      const basis = interval ? `95% interval ${range(interval)}` : `an interval takes ${MIN_SESSIONS} sessions`;
      return wrap(`${verdict} against its kill number of ${percent(killNumber)} (${basis})`, `${name}: `);
    }),
    ...(report.unmeasured.length > 0 ? ['', 'Unmeasured:', ...report.unmeasured.flatMap(unmeasuredLines)] : []),
    '',
    ...wrap(
      `This is a simulation: it takes the agent to act as it did, and says nothing about the quality of its work. ${modelCheckText(report)}`,
    ),
    ...unpricedLines(
      report.unpricedModels,
      'Shares weigh those requests at the usual proportions, and dollars leave them out.',
    ),
    ...Object.entries(report.faults).flatMap(([fault, count]) =>
      wrap(`A feature failed ${counted(count, 'time')}: ${fault}`),
    ),
  ];
}

export function modelCheckText({ modelCheck: { error, savedWithFeaturesOff } }: Replay): string {
  const fit = Math.abs(error) > TRUSTED_ERROR ? ' That is too far off: treat these figures as rough.' : '';
  return `With every feature off, the cache model saves ${percent(savedWithFeaturesOff)} and differs from the billed cost by ${percent(error)}.${fit}`;
}

function savingRow(name: string, saving: Saving): string[] {
  const { inputShare, atFetchBack, breakEvenRate: even, likelyFetchBack: likely, omissions } = saving;
  return [
    name,
    percent(inputShare),
    ...atFetchBack.map(({ costShare }) => percent(costShare)),
    even === null ? '-' : percent(even),
    ...(omissions === 0 ? ['-', '-'] : [percent(likely.rate), percent(likely.costShare)]),
  ];
}

function unmeasuredLines({ name, reason, results, bytes, inputShare, addedCostShare }: Unmeasured): string[] {
  if (results !== undefined)
    return wrap(
      `${counted(results, 'result')} (${sizeText(bytes)}, ${percent(inputShare)} of input): ${reason}.`,
      '  - ',
    );
  return wrap(
    `${name}: ${reason.replace(/\.?$/, '.')} ${sentence(`its tools would add at most ${percent(addedCostShare ?? 0)} to the bill`)}`,
    '  - ',
  );
}
